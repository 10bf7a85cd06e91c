"""Tells the worker which run's code is printing, so that a task's output stays with the cell that started it."""

import io
import sys
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar

import _sandtab_js as js

run_id: ContextVar[int | None] = ContextVar("run_id", default=None)
"""Tasks and callbacks inherit it from the cell that made them."""

latest: int | None = None
before_flush: list[Callable[[], object]] = []
"""For whatever else holds output back."""
# The worker takes None for the latest run, so nothing is switched while only that run has work.
_printing_for: tuple[int | None, bool] = (None, False)


def begin_run(new_id: int | None) -> None:
    global latest
    latest = new_id
    run_id.set(new_id)


def switch_to(parent: int | None, *, is_aside: bool = False) -> None:
    """Call it whenever the interpreter turns from one piece of work to another.

    A later run's `stdout` has what earlier runs print during it, unless that `is_aside`.
    """
    global _printing_for
    new = (None, False) if parent is None or parent == latest else (parent, is_aside)
    if new != _printing_for:
        flush_native()
        _printing_for = new
        js.setParent(*new)


def flush() -> None:
    """Sends on what the standard streams hold, so that what follows comes after it."""
    for send in before_flush:
        send()
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):  # User code may have closed or replaced either.
            stream.flush()
    js.flush()


def flush_native() -> None:
    """Leaves out a stream that is written in Python, which might wait for a lock in the middle of a switch."""
    for stream in {id(it): it for it in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__)}.values():
        if type(stream) is io.TextIOWrapper:
            with suppress(Exception):
                stream.flush()
    js.flush()
