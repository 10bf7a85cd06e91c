"""Gets wheels from the page, which knows the lock file and checks their hashes."""

import sys
from importlib.machinery import PathFinder
from json import dumps
from typing import Literal, TypedDict

import _sandtab_js as js

from . import host


class PackageError(Exception):
    """Says which package could not be had, why, and what to do."""

    __module__ = "builtins"


class Mounted(TypedDict):
    name: str
    version: str
    imports: list[str]
    """Empty unless it is from the lock file."""


versions: dict[str, str] = {}
"""Of what is installed, by normalized name."""


async def fetch(kind: Literal["packages", "modules"], names: list[str]) -> None:
    """Installs lock packages by name, or those that provide the top-level modules, with all that they depend on."""
    host.flush()
    try:
        record(await host.ask(js.fetchWheels(dumps({"kind": kind, "names": names, "installed": [*versions]}))))
    except RuntimeError as error:
        raise PackageError(str(error)) from None


def record(mounted: list[Mounted]) -> None:
    if mounted:
        versions.update({wheel["name"]: wheel["version"] for wheel in mounted})
        # Not importlib.invalidate_caches(), which imports importlib.metadata and rereads the standard library's index.
        for finder in sys.meta_path:
            if finder is not PathFinder and hasattr(finder, "invalidate_caches"):
                finder.invalidate_caches()
