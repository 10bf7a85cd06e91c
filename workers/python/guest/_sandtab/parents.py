"""Tells the worker which run's code is printing, so that a task's output stays with the cell that started it."""

import sys
from contextlib import suppress
from contextvars import ContextVar

import _sandtab_js as js

run_id: ContextVar[int | None] = ContextVar("run_id", default=None)
"""Tasks and callbacks inherit it from the cell that made them."""

_latest: int | None = None
# The worker takes None for the latest run, so nothing is switched while only that run has work.
_printing_for: int | None = None


def begin_run(new_id: int | None) -> None:
    global _latest
    _latest = new_id
    run_id.set(new_id)


def switch_to(parent: int | None) -> None:
    """Call it whenever the interpreter turns from one piece of work to another."""
    global _printing_for
    if parent == _latest:
        parent = None
    if parent != _printing_for:
        flush()
        _printing_for = parent
        js.setParent(parent)


def flush() -> None:
    """Sends on what the standard streams hold, so that what follows comes after it."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):  # User code may have closed or replaced either.
            stream.flush()
    js.flush()
