"""Asks the page for packages. It resolves and checks them, and the worker puts their files in place."""

import sys
from collections.abc import Awaitable, Mapping
from contextvars import ContextVar
from importlib.machinery import PathFinder
from json import dumps, loads
from pathlib import Path
from typing import Any, NamedTuple, NotRequired, TypedDict

import _sandtab_js as js

from . import host, path_files


class Caller(NamedTuple):
    """Who an install is for. A shell's pip runs here, and must leave our working directory and variables alone."""

    folder: str = "."
    env: Mapping[str, str] | None = None
    pid: int | None = None


_OURSELVES = Caller()
caller = ContextVar("caller", default=_OURSELVES)


class PackageError(Exception):
    """Says which package could not be had, why, and what to do."""

    __module__ = "builtins"


class Added(TypedDict):
    name: str
    version: str
    replacedModules: list[str]


class Project(TypedDict):
    """A line that names sources, as src/protocol/pip.ts reads it."""

    line: str
    location: str
    extras: str
    isEditable: bool


class Report(TypedDict):
    added: list[Added]
    notes: list[str]
    unbuilt: NotRequired[list[Project]]


async def install(lines: list[str], built: Mapping[str, str] | None = None, is_pinned: bool = True) -> Report:
    """Takes the lines of a requirements file, and in `built` a wheel's line for each that names a project.

    If any project has none, nothing is installed, and the report lists those.
    """
    options = {"folder": caller.get().folder, "built": [*(built or {}).items()], "isPinned": is_pinned}
    report: Report = await _ask(js.installLines(dumps(lines), dumps(options)))
    return report


async def install_modules(names: list[str]) -> None:
    """Installs whichever packages are known to provide these top-level modules."""
    await _ask(js.installModules(dumps(names)))


async def install_part(name: str) -> None:
    """Fetches one of our own packages in `parts`, unless it is there."""
    folder = Path(__file__).parent / "parts" / name
    if not folder.is_dir():
        files = loads(await _ask(js.fetchPart(name)))
        folder.mkdir(exist_ok=True)
        for file_name, source in files.items():
            (folder / file_name).write_text(source, encoding="utf-8")


async def uninstall(names: list[str]) -> list[str]:
    """Returns the normalized names of those that were installed."""
    removed: list[str] = await _ask(js.uninstall(dumps(names)))
    return removed


def installed() -> dict[str, str]:
    """Versions, by normalized name."""
    return dict(sorted(loads(js.installedVersions()).items()))


def notice_changes() -> None:
    # Not importlib.invalidate_caches(), which imports importlib.metadata and rereads the standard library's index.
    for finder in sys.meta_path:
        if finder is not PathFinder and hasattr(finder, "invalidate_caches"):
            finder.invalidate_caches()
    path_files.refresh()


async def _ask(request: Awaitable[str]) -> Any:
    host.flush()
    try:
        answer = await host.ask(request)
    except RuntimeError as error:
        raise PackageError(str(error)) from None
    notice_changes()
    return answer
