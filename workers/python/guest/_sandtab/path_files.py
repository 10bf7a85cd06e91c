"""Heeds the `.pth` files in site-packages, which arrive after the start of Python. Editable installs need them."""

import os
import site
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .frames import SITE_PACKAGES

after_change: list[Callable[[], object]] = []

# By each file's name and inode, since a project that is installed again has a new file with the same text.
_undo: dict[tuple[str, int], Callable[[], None]] = {}
_listed_at: int | None = None


def refresh_if_changed() -> None:
    with suppress(OSError):
        if os.stat(SITE_PACKAGES).st_mtime_ns != _listed_at:
            refresh()


def refresh() -> None:
    global _listed_at
    _listed_at = os.stat(SITE_PACKAGES).st_mtime_ns
    names = [name for name in os.listdir(SITE_PACKAGES) if name.endswith(".pth") and not name.startswith(".")]
    present = {(name, os.stat(SITE_PACKAGES + name).st_ino) for name in names}
    for gone in _undo.keys() - present:
        _undo.pop(gone)()
    for file in sorted(present - _undo.keys()):
        _undo[file] = _heed(file[0])


def _heed(name: str) -> Callable[[], None]:
    """Gives the function that takes back what the file added."""
    entries, modules = [list(each) for each in _import_lists()], set(sys.modules)
    site.addpackage(SITE_PACKAGES, name, None)
    added = [[it for it in now if it not in before] for now, before in zip(_import_lists(), entries, strict=True)]
    finders = [module for module in sys.modules.keys() - modules if "editable" in module]
    for callback in after_change:
        callback()

    def undo() -> None:
        for now, own in zip(_import_lists(), added, strict=True):
            now[:] = [it for it in now if it not in own]
        for module in finders:
            sys.modules.pop(module, None)
        sys.path_importer_cache.clear()

    return undo


def _import_lists() -> list[list[Any]]:
    return [sys.path, sys.meta_path, sys.path_hooks]
