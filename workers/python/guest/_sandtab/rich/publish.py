"""Sends displays to the page, with the signatures that IPython gives these functions."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol

from _sandtab import host

from .bundles import Bundle, bundle_of, encode

_captures: list[list[Bundle]] = []


class Screen(Protocol):
    """Where displays go: the `host` module, or an Output widget."""

    def display(self, data: host.Bundle, metadata: host.Bundle) -> None: ...
    def update_display(self, display_id: str, data: host.Bundle, metadata: host.Bundle) -> None: ...
    def clear_output(self, wait: bool) -> None: ...


diversion: ContextVar[Any] = ContextVar("diversion", default=None)
"""A `Screen` that takes the page's place while it `is_open`, and then gives way to its `outer` one."""

on_the_way_out: list[Callable[[Bundle, bool], None]] = []
"""Each may add to a bundle that is going to the page, and is told whether that is a cell's result."""


def screen() -> Screen:
    found = diversion.get() or host
    while not getattr(found, "is_open", True):
        found = found.outer
    return found


def _prepared(bundle: Bundle, is_result: bool = False) -> Bundle:
    if screen() is host:
        for prepare in on_the_way_out:
            prepare(bundle, is_result)
    return bundle


class DisplayHandle:
    """Names a display, so that it can be changed in place."""

    def __init__(self, display_id: str | None = None) -> None:
        self.display_id = os.urandom(16).hex() if display_id is None else display_id

    def display(self, obj: object, **options: Any) -> None:
        display(obj, display_id=self.display_id, **options)

    def update(self, obj: object, **options: Any) -> None:
        update_display(obj, display_id=self.display_id, **options)

    def __repr__(self) -> str:
        return f"<DisplayHandle display_id={self.display_id}>"


def display(
    *objs: Any,
    include: Collection[str] | None = None,
    exclude: Collection[str] | None = None,
    metadata: Mapping[str, Any] | None = None,
    transient: Mapping[str, Any] | None = None,
    display_id: str | bool | None = None,
    raw: bool = False,
    clear: bool = False,
    update: bool = False,
) -> DisplayHandle | None:
    """Shows each object in the richest forms that it has.

    With `raw`, each is a dict of data by MIME type. With `display_id`, a name or True, this returns a handle whose
    `update` replaces what was shown.
    """
    handle = DisplayHandle(None if display_id is True else str(display_id)) if display_id else None
    if handle:
        transient = {"display_id": handle.display_id}
    if clear:
        clear_output(wait=True)
    for obj in objs:
        bundle = encode(obj) if raw else bundle_of(obj)
        if bundle is None:
            continue
        data = {
            mime_type: value
            for mime_type, value in bundle[0].items()
            if (not include or mime_type in include) and mime_type not in (exclude or ())
        }
        publish_display_data(data, {**bundle[1], **(metadata or {})}, transient=transient, update=update)
    return handle


def update_display(obj: object, *, display_id: str, **options: Any) -> None:
    """Replaces what was shown under that id."""
    display(obj, display_id=display_id, update=True, **options)


def publish_display_data(
    data: Mapping[str, Any],
    metadata: Mapping[str, Any] | None = None,
    *,
    transient: Mapping[str, Any] | None = None,
    update: bool = False,
) -> None:
    """Shows a dict of data by MIME type."""
    data, metadata = encode(data, metadata)
    display_id = (transient or {}).get("display_id")
    if display_id is not None:
        metadata["display_id"] = str(display_id)
    elif update:
        raise TypeError("Updating a display takes its display_id")
    if _captures:
        _captures[-1].append((data, metadata))
    elif update:
        screen().update_display(str(display_id), *_prepared((data, metadata)))
    else:
        screen().display(*_prepared((data, metadata)))


def clear_output(wait: bool = False) -> None:
    """Removes the cell's output so far. With `wait`, only once there is new output to take its place."""
    if _captures:
        _captures[-1].clear()
    else:
        screen().clear_output(wait)


def format_result(value: object) -> Bundle | None:
    """The bundle of a cell's last expression, or None when it has been shown or captured instead."""
    if _captures:
        display(value)
        return None
    bundle = bundle_of(value)
    return bundle and _prepared(bundle, is_result=True)


@contextmanager
def capture_displays(bundles: list[Bundle]) -> Iterator[None]:
    _captures.append(bundles)
    try:
        yield
    finally:
        _captures.pop()
