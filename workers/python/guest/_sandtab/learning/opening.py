"""A context's opening: its cells up to the first library. Until that is over, it can move to a worker that has it."""

import ast
import io
import linecache
import os
import re
import sys
import warnings
from _blake2 import blake2b
from _pickle import Pickler
from contextlib import chdir, suppress
from itertools import accumulate
from json import dumps
from types import FunctionType, ModuleType, SimpleNamespace
from typing import Any

import _sandtab_js as js

from _sandtab import history, host, imports, magics, shell, working_folder

from .inert import Judge, is_local

_SLOW_MODULES = 150
"""An import that loads this many is worth an image of its own."""
_INLINE_FIGURES = re.compile(r"%matplotlib( +inline)? *")
# What these leave lies in the workspace and the pins, which a new worker gets. Braces and dollars would run Python.
_COMMAND = re.compile(r"(![^!]|%pip +install )[^{$]*(?<!\\)")


def survey(code: str, folder: str | None, sought: list[str], cells: list[dict[str, Any]]) -> dict[str, Any] | None:
    """Returns the guest's part of a `Survey`."""
    place = os.getcwd() if folder is None else f"{host.WORKSPACE}/{folder}"
    places = [host.WORKSPACE, os.getcwd(), place]
    judge = Judge(places)
    earlier = (_parse(_without(cell["code"], _INLINE_FIGURES, _COMMAND)) for cell in cells)
    if not all(judge.libraries_of(statement) == [] for tree in earlier for statement in tree.body):
        return None
    tree = _parse(_without(code, _INLINE_FIGURES))
    with chdir(place if os.path.isdir(place) else "."):
        missing = imports.missing_from(tree)
    return {
        "modules": [start for module in _leading(tree, judge) for start in _starts_of(module)],
        "missing": missing,
        "local": [name for name in sought if is_local(name, places)],
        "digest": _digest(),
        "exitCode": shell.namespace.get("_exit_code", 0),
    }


async def replay(cells: list[dict[str, Any]], exit_code: int) -> str:
    """Commands are not run again. All that they leave in Python is the last one's exit code."""
    for cell in cells:
        code, count = cell["code"], cell["executionCount"]
        with working_folder.entered(cell.get("folder")):
            await shell.run_cell(_without(code, _COMMAND, instead=f"_exit_code = {exit_code}"), count)
        history.record_input(count, code)
        size, time, _, name = linecache.cache[f"<cell {count}>"]  # type: ignore[misc]
        linecache.cache[name] = size, time, [f"{line}\n" for line in code.split("\n")], name
    return _digest()


def report(loaded: list[str]) -> None:
    """Tells the host what the last cell was slow to import. `loaded` is in the order in which the modules finished."""
    with suppress(SyntaxError, ValueError, RecursionError, OSError):
        tree = _parse(_without(history.inputs[-1], _INLINE_FIGURES))
        places = [host.WORKSPACE, os.getcwd()]
        named = {module for module in imports.imported_by(tree) if not is_local(module.partition(".")[0], places)}
        opening = [module for module in dict.fromkeys(_leading(tree, Judge(places))) if _is_module(module)]
        js.noteImports(dumps({"slow": _slow_among(named, loaded), "opening": opening}))


def _slow_among(named: set[str], loaded: list[str]) -> list[str]:
    """Where most of the time went on a module's parent, it gives that, which more cells will ask for."""
    ends = {module: place for place, module in enumerate(loaded, 1)}
    slow, begin = [], 0
    for module in sorted(named & ends.keys(), key=ends.__getitem__):
        count = ends[module] - begin
        if count >= _SLOW_MODULES:
            slow.append(next(it for it in _starts_of(module) if ends.get(it, 0) - begin >= count * 2 / 3))
        begin = ends[module]
    return slow


def _is_module(name: str) -> bool:
    return isinstance(sys.modules.get(name), ModuleType)


def _leading(tree: ast.Module, judge: Judge) -> list[str]:
    modules = []
    for statement in tree.body:
        if (libraries := judge.libraries_of(statement)) is None:
            break
        modules += libraries
    return modules


def _starts_of(module: str) -> list[str]:
    return [*accumulate(module.split("."), "{}.{}".format)]


def _without(code: str, *patterns: re.Pattern[str], instead: str = "pass") -> str:
    """Blanks the magics that match. The same text inside a string is no magic, and stays."""
    lines = zip(code.split("\n"), magics.transform(code).split("\n"), strict=True)
    return "\n".join(
        instead if typed != run and any(it.fullmatch(typed) for it in patterns) else typed for typed, run in lines
    )


def _parse(code: str) -> ast.Module:
    with warnings.catch_warnings(action="ignore"):  # The cell gives them as it runs.
        return ast.parse(magics.transform(code))


class _Describer(Pickler):
    def __init__(self, file: Any) -> None:
        super().__init__(file)
        self._functions: dict[FunctionType, int] = {}

    def persistent_id(self, value: object) -> object:
        if isinstance(value, ModuleType):
            return f"module {value.__name__}"
        if isinstance(value, FunctionType):
            return self._describe(value)
        return f"closed {value.name}" if isinstance(value, io.TextIOWrapper) and value.closed else None

    def _describe(self, function: FunctionType) -> object:
        """Where it was written, and all the values that it carries. One that was met before is only its number."""
        if function in self._functions:
            return self._functions[function]
        self._functions[function] = len(self._functions)
        code = function.__code__
        place = f"{code.co_filename} {code.co_qualname} {[*code.co_positions()]}"
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        return place, function.__defaults__, function.__kwdefaults__, enclosed, vars(function)


def _digest() -> str:
    """Cells that were run again count only if they left the same. It raises for a value that cannot be compared."""
    digest = blake2b()
    variables = {name: value for name, value in shell.namespace.items() if not name.startswith("__")}
    describer = _Describer(SimpleNamespace(write=digest.update))
    describer.dump((variables, dict(history.results), history.inputs, os.getcwd()))
    return digest.hexdigest()
