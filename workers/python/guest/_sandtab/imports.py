"""Fetches a package when something imports it."""

import ast
import dis
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source
from itertools import takewhile
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

import _sandtab_js as js

from . import frames, hooks, host, wheels
from .event_loop import can_block

# These import whatever their caller names.
_GO_BETWEENS = (
    frames.OURS,
    "<frozen importlib.",
    "<frozen runpy>",
    *(frames.STANDARD_LIBRARY + name for name in ("importlib/", "pickle.py", "pkgutil.py", "pydoc.py", "runpy.py")),
)
# The one package that the standard library cannot do without.
_TIME_ZONES = "tzdata"

# What the page said in this run about each module: why it could not be fetched, or nothing.
_answers: dict[str, str | None] = {}


def install() -> None:
    sys.meta_path.append(_Fetcher)
    hooks.after_import("micropip", _route_micropip)


def forget_answers() -> None:
    _answers.clear()


async def prefetch(tree: ast.AST) -> None:
    """Fetches in one go what the code and the workspace modules under it import. A failure is left to the import."""
    if names := sorted(set(_missing_from(tree, set()))):
        await _fetch(names)
        if len(names) > 1 and _answers[names[0]]:  # Find out which of them failed.
            for name in names:
                await _fetch([name])


async def prefetch_source(source: str) -> None:
    """Code that does not parse is left for whoever runs it to report."""
    with suppress(SyntaxError, ValueError):
        await prefetch(ast.parse(source))


async def _fetch(names: list[str]) -> None:
    try:
        await wheels.fetch("modules", names)
        _answers.update(dict.fromkeys(names))
    except wheels.PackageError as error:
        _answers.update(dict.fromkeys(names, str(error)))


def _missing_from(tree: ast.AST, seen: set[str]) -> Iterator[str]:
    for module in _imported_by(tree):
        name = module.partition(".")[0]
        if module in seen or module in sys.modules or name in sys.stdlib_module_names or name in _answers:
            continue
        seen.add(module)
        if name not in sys.modules and not _is_installed(name):
            yield name
        for path in _workspace_sources(module):
            with suppress(OSError, SyntaxError, ValueError):
                yield from _missing_from(ast.parse(decode_source(path.read_bytes())), seen)


def _imported_by(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        yield node.module
    elif not isinstance(node, ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _imported_by(child)


def _is_installed(name: str) -> bool:
    return any(finder.find_spec(name, None) for finder in sys.meta_path if finder not in (_Fetcher, hooks.Watcher))


def _workspace_sources(module: str) -> Iterator[Path]:
    place = Path(host.WORKSPACE)
    for part in module.split("."):
        place /= part
        yield from (path for path in (place / "__init__.py", place.with_suffix(".py")) if path.is_file())


class _Fetcher:
    """The last finder, for the imports that no scan of a cell can see."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if path is not None or name in sys.stdlib_module_names:
            return None
        stack = list(frames.outward(sys._getframe(1)))
        if not _is_wanted(name, stack):
            return None
        if name not in _answers:
            if can_block():
                host.block_on(_fetch([name]))
            else:
                cause = "a function that JavaScript called" if js.canSuspend() else "a browser without JSPI"
                _answers[name] = (
                    f"If it is a package, import it at the top of the cell: {cause} cannot fetch one in mid-run."
                )
        if (failure := _answers[name]) and not _is_probe(stack):
            raise ModuleNotFoundError(f"No module named {name!r}. {failure}", name=name)
        return PathFinder.find_spec(name)


def _is_wanted(name: str, stack: list[FrameType]) -> bool:
    """False for the optional imports of the standard library, and of a library that is itself being imported."""
    importers = [frame for frame in stack if not frame.f_code.co_filename.startswith(_GO_BETWEENS)]
    if not importers:
        return True
    if frames.is_standard(importers[0].f_code.co_filename):
        return name == _TIME_ZONES
    below_user = takewhile(lambda frame: not frame.f_code.co_filename.startswith(("<cell ", host.WORKSPACE)), importers)
    library = [frame for frame in below_user if frame.f_code.co_filename.startswith(frames.SITE_PACKAGES)]
    if not library or library[-1].f_code.co_name != "<module>":
        return True
    # What it needs came with it. Even so, an import statement with no `try` round it is taken at its word.
    return _is_bare_import(library[0], name)


def _is_bare_import(frame: FrameType, name: str) -> bool:
    code = frame.f_code
    if code.co_name != "<module>" or not any(each.partition(".")[0] == name for each in code.co_names):
        return False
    bytecode: Any = dis.Bytecode(code)
    if any(handler.start <= frame.f_lasti < handler.end for handler in bytecode.exception_entries):
        return False
    current = next(instruction for instruction in bytecode if instruction.offset >= frame.f_lasti)
    return bool(current.opname == "IMPORT_NAME" and current.argval.partition(".")[0] == name)


def _is_probe(stack: list[FrameType]) -> bool:
    """Whether this is importlib.util.find_spec, and not an import."""
    names = [frame.f_code.co_name for frame in stack[:3] if not frame.f_code.co_filename.startswith(frames.OURS)]
    return names[:2] != ["_find_spec", "_find_and_load_unlocked"]


def _route_micropip(micropip: ModuleType) -> None:
    from . import packages

    packages.route_through_us(micropip)
