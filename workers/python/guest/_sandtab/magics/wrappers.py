"""Owns the wrapping magics, such as %%time, that are open round the running cell, and closes them when it ends."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from functools import cache

from _sandtab import hooks

_open = ExitStack()


def enter(wrapper: AbstractContextManager[None]) -> None:
    """Keeps `wrapper` open until the cell ends, whether or not the cell fails."""
    _close_after_each_cell()
    _open.enter_context(wrapper)


@contextmanager
def nested_cell() -> Iterator[None]:
    """Surrounds a cell that runs inside another, so that its wrappers end with it and the outer cell's stay open."""
    global _open
    outer, _open = _open, ExitStack()
    try:
        with _open:
            yield
    finally:
        _open = outer


@cache
def _close_after_each_cell() -> None:
    # Added on first use, this hook runs after the one that shows figures, so %%capture catches those too.
    hooks.after_cell(lambda: _open.close())
