"""Fetches a package when something imports it."""

import ast
import dis
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import decode_source
from itertools import accumulate, takewhile
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any, cast

import _sandtab_js as js

from . import edited_modules, frames, hooks, host, libraries, path_files, wheels, widgets
from .event_loop import can_block

# These import whatever their caller names.
_GO_BETWEENS = (
    frames.OURS,
    "<frozen importlib.",
    "<frozen runpy>",
    *(frames.STANDARD_LIBRARY + name for name in ("importlib/", "pickle.py", "pkgutil.py", "pydoc.py", "runpy.py")),
)
# The parts of the standard library that Pyodide keeps in packages.
_STANDARD_PACKAGES = ("pydoc_data", "tzdata")
_STANDARD_MODULES = sys.stdlib_module_names.difference(_STANDARD_PACKAGES, ["turtle"])
_NO_TKINTER = (
    "Tk needs a desktop's windows, which a browser tab cannot open. To draw or to make a game, use turtle. "
    "For buttons and sliders, use ipywidgets, and to ask a question, input()."
)
# pandas settles what it can do with pyarrow as it is imported, so a cell that will need it gets it first.
_NEEDS_PYARROW = frozenset({"read_feather", "read_orc", "read_parquet", "to_feather", "to_orc", "to_parquet"})
# These modules fail without another, which their package does not list as a dependency.
_ALSO_NEEDS = {"plotly.express": "numpy", "plotly.figure_factory": "numpy", "tqdm.notebook": "ipywidgets"}

# What the page said in this run about each module: why it could not be fetched, or nothing.
_answers: dict[str, str | None] = {}

on_scan: list[Callable[[list[str]], object]] = []
"""Each is told the modules that a cell or a script imports, before it runs."""


def install() -> None:
    sys.meta_path.insert(sys.meta_path.index(PathFinder), _FolderGuard)
    sys.meta_path.append(_Fetcher)
    # An editable install's finder must be asked before a package of the same name is fetched.
    path_files.after_change.append(lambda: sys.meta_path.sort(key=lambda finder: finder is _Fetcher))
    edited_modules.install()
    libraries.install()
    widgets.install()


def stop_fetching() -> None:
    """For a process that must have only the packages that it asked for."""
    sys.meta_path[:] = [finder for finder in sys.meta_path if finder not in (_Fetcher, _FolderGuard)]


def forget_answers() -> None:
    _answers.clear()


async def prefetch(tree: ast.AST) -> None:
    """Fetches in one go what the code and the workspace modules under it import. A failure is left to the import."""
    for listener in on_scan:
        listener(list(imported_by(tree)))
    if names := missing_from(tree):
        await _fetch(names)
        if len(names) > 1 and _answers[names[0]]:  # Find out which of them failed.
            for name in names:
                await _fetch([name])


def missing_from(tree: ast.AST) -> list[str]:
    missing = set(_missing_from(tree, set()))
    if _is_pyarrow_due(tree, missing):
        missing.add("pyarrow")
    return sorted(missing)


async def prefetch_source(source: str) -> None:
    """Code that does not parse is left for whoever runs it to report."""
    with suppress(SyntaxError, ValueError):
        await prefetch(ast.parse(source))


async def _fetch(names: list[str]) -> None:
    try:
        if "turtle" in names:
            await wheels.install_part("turtles")
        if packaged := [name for name in names if name != "turtle"]:
            await wheels.install_modules(packaged)
        _answers.update(dict.fromkeys(names))
    except wheels.PackageError as error:
        _answers.update(dict.fromkeys(names, str(error)))


def _is_pyarrow_due(tree: ast.AST, missing: set[str]) -> bool:
    if "pandas" in sys.modules or not ("pandas" in missing or "pandas" in imported_by(tree)):
        return False
    uses_it = any(isinstance(node, ast.Attribute) and node.attr in _NEEDS_PYARROW for node in ast.walk(tree))
    return uses_it and not _is_installed("pyarrow")


def _missing_from(tree: ast.AST, seen: set[str]) -> Iterator[str]:
    modules = list(imported_by(tree))
    modules += [_ALSO_NEEDS[start] for module in modules for start in _starts_of(module) if start in _ALSO_NEEDS]
    # A folder without __init__.py is the user's own package where the code takes a module from it.
    own = {module.partition(".")[0] for module in modules if any(_workspace_sources(module))}
    for module in modules:
        name = module.partition(".")[0]
        if module in seen or module in sys.modules or name in _STANDARD_MODULES or name in _answers:
            continue
        seen.add(module)
        if name not in sys.modules and name not in own and not _is_installed(name):
            yield name
        for path in _workspace_sources(module):
            with suppress(OSError, SyntaxError, ValueError):
                yield from _missing_from(ast.parse(decode_source(path.read_bytes())), seen)


def imported_by(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
        yield from (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
    elif not isinstance(node, ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from imported_by(child)


def _starts_of(module: str) -> Iterator[str]:
    """Gives `a`, `a.b` and `a.b.c` for the last of these."""
    return accumulate(module.split("."), "{}.{}".format)


def _is_installed(name: str) -> bool:
    finders = (finder for finder in sys.meta_path if finder not in (_Fetcher, _FolderGuard, hooks.Watcher))
    return any((spec := finder.find_spec(name, None)) and not _is_bare_folder(spec) for finder in finders)


def _is_bare_folder(spec: ModuleSpec) -> bool:
    """Whether it is only a workspace folder with no __init__.py, over which an installed package would win."""
    places = spec.submodule_search_locations
    return spec.loader is None and bool(places) and all(place.startswith(host.WORKSPACE) for place in places or ())


def _workspace_sources(module: str) -> Iterator[Path]:
    for place in (Path(), Path(host.WORKSPACE)):
        for part in module.split("."):
            place /= part
            yield from (path.absolute() for path in (place / "__init__.py", place.with_suffix(".py")) if path.is_file())


class _FolderGuard:
    """Keeps a folder of data, such as `pandas/`, from hiding the package of that name before it has been fetched."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if path is not None or not (os.path.isdir(name) or os.path.isdir(f"{host.WORKSPACE}/{name}")):
            return None
        spec = PathFinder.find_spec(name)
        if not spec or not _is_bare_folder(spec) or name in _answers or not can_block():
            return None
        if not any(any(Path(place).rglob("*.py")) for place in spec.submodule_search_locations or ()):
            host.block_on(_fetch([name]))
        return None


class _Fetcher:
    """The last finder, for the imports that no scan of a cell can see."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name == "tkinter" and not _is_probe(list(frames.outward(sys._getframe(1)))):
            # With a `name`, Pyodide would add a note of its own.
            raise ModuleNotFoundError(f"No module named 'tkinter'. {_NO_TKINTER}")
        if path is not None or name in _STANDARD_MODULES:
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
        if name == "turtle" and not failure:
            return cast(ModuleSpec, import_module("_sandtab.parts.turtles").spec())
        return PathFinder.find_spec(name)


def _is_wanted(name: str, stack: list[FrameType]) -> bool:
    """False for the optional imports of the standard library, and of a library that is itself being imported."""
    importers = [frame for frame in stack if not frame.f_code.co_filename.startswith(_GO_BETWEENS)]
    if not importers:
        return True
    if frames.is_standard(importers[0].f_code.co_filename):
        return name in _STANDARD_PACKAGES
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
