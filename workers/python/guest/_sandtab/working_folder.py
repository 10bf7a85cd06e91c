"""The folder that a run names as its working directory."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from . import host

# Both are part of a checkpoint, so the code's own `chdir` outlives a reload.
_last_named = ""
_left_in = host.WORKSPACE


@contextmanager
def entered(folder: str | None) -> Iterator[None]:
    """Changes to the folder, unless it was named before and the working directory is still where the last run left it.

    The worker falls back to the workspace when the page moves or deletes the working directory.
    """
    global _last_named, _left_in
    if folder is not None and (folder != _last_named or _current() != _left_in):
        path = os.path.normpath(os.path.join(host.WORKSPACE, folder))
        os.makedirs(path, exist_ok=True)
        os.chdir(path)
        os.environ["PWD"] = path
        _last_named = folder
    try:
        yield
    finally:
        _left_in = _current()


def _current() -> str:
    with suppress(FileNotFoundError):
        return os.getcwd()
    return ""
