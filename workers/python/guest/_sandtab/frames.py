"""Whose code a frame is running."""

import os
from collections.abc import Iterator
from types import FrameType

OURS = os.path.dirname(__file__) + "/"
SITE_PACKAGES = os.path.dirname(OURS[:-1]) + "/"
STANDARD_LIBRARY = os.path.dirname(os.__file__) + "/"

_PYODIDE = (f"{STANDARD_LIBRARY}pyodide/", f"{STANDARD_LIBRARY}_pyodide/")
_JAVASCRIPT = ("blob:", "wasm:", "???.js")
_PLUMBING = ("<frozen importlib.", f"{STANDARD_LIBRARY}asyncio/events.py")
_HIDDEN = (OURS, f"{SITE_PACKAGES}sandtab/", *_PYODIDE, *_JAVASCRIPT, *_PLUMBING)
# An exception from nowhere would leave these with a task that never wakes, or a job that never reports.
_CRITICAL = (
    *(f"{OURS}{name}.py" for name in ("errors", "event_loop", "frames", "jobs", "kernel", "runners", "stopping")),
    *(f"{OURS}{name}.py" for name in ("listeners", "parents")),
    f"{STANDARD_LIBRARY}asyncio/",
    *_PYODIDE,
)


def outward(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def is_hidden(filename: str) -> bool:
    """Whether tracebacks leave the file out."""
    return filename.startswith(_HIDDEN)


def is_standard(filename: str) -> bool:
    return filename.startswith((STANDARD_LIBRARY, "<frozen "))


def is_interruptible(frame: FrameType | None) -> bool:
    """The standard library is as interruptible as whatever called it."""
    for each in outward(frame):
        filename = each.f_code.co_filename
        if filename.startswith(_CRITICAL):
            return False
        if not is_standard(filename):
            return True
    return False
