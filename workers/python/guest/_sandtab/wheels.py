"""Asks the page for packages. It resolves and checks them, and the worker puts their files in place."""

import sys
from collections.abc import Awaitable
from contextvars import ContextVar
from importlib.machinery import PathFinder
from json import dumps, loads
from pathlib import Path
from typing import Any, TypedDict

import _sandtab_js as js

from . import host

folder = ContextVar("folder", default=".")
"""Where an install's relative paths start. A child's pip runs here, and must leave our working directory alone."""


class PackageError(Exception):
    """Says which package could not be had, why, and what to do."""

    __module__ = "builtins"


class Added(TypedDict):
    name: str
    version: str
    replacedModules: list[str]


class Report(TypedDict):
    added: list[Added]
    notes: list[str]


async def install(lines: list[str]) -> Report:
    """Takes the lines of a requirements file."""
    report: Report = await _ask(js.installLines(dumps(lines), folder.get()))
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


async def _ask(request: Awaitable[str]) -> Any:
    host.flush()
    try:
        answer = await host.ask(request)
    except RuntimeError as error:
        raise PackageError(str(error)) from None
    notice_changes()
    return answer
