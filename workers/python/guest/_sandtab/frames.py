"""Whose code a frame is running."""

import os
from collections.abc import Iterator
from types import FrameType

OURS = os.path.dirname(__file__) + "/"
SITE_PACKAGES = os.path.dirname(OURS[:-1]) + "/"
STANDARD_LIBRARY = os.path.dirname(os.__file__) + "/"

_PYODIDE = (f"{STANDARD_LIBRARY}pyodide/", f"{STANDARD_LIBRARY}_pyodide/")
_JAVASCRIPT = ("blob:", "wasm:", "???.js", "[native code]")
_PLUMBING = ("<frozen importlib.", f"{STANDARD_LIBRARY}asyncio/events.py")
_HIDDEN = (OURS, f"{SITE_PACKAGES}sandtab/", *_PYODIDE, *_JAVASCRIPT, *_PLUMBING)
# An exception from nowhere would leave these with a task that never wakes, or a job that never reports.
_CRITICAL = (
    *(f"{OURS}{name}.py" for name in ("errors", "event_loop", "frames", "jobs", "kernel", "runners", "stopping")),
    *(
        f"{OURS}{name}.py"
        for name in ("alarms", "listeners", "parents", "processes/system", "scheduler", "thread_loop")
    ),
    f"{STANDARD_LIBRARY}asyncio/",
    *_PYODIDE,
)
_THREADS = f"{OURS}threads/"
# In that package, these call the user's function, which may itself be the standard library's.
_CALLERS_OF_WORK = ("body", "work", "_call_at_once")


def outward(frame: FrameType | None) -> Iterator[FrameType]:
    while frame:
        yield frame
        frame = frame.f_back


def is_hidden(filename: str) -> bool:
    """Whether tracebacks leave the file out."""
    return filename.startswith(_HIDDEN)


def is_users(frame: FrameType | None) -> bool:
    """The standard library is as much the user's as whatever called it."""
    for each in outward(frame):
        filename = each.f_code.co_filename
        if is_hidden(filename) or not is_standard(filename):
            return not is_hidden(filename)
    return False


def is_standard(filename: str) -> bool:
    return filename.startswith((STANDARD_LIBRARY, "<frozen "))


def is_interruptible(frame: FrameType | None) -> bool:
    """The standard library is as interruptible as whatever called it."""
    for each in outward(frame):
        filename = each.f_code.co_filename
        if filename.startswith(_CRITICAL):
            return False
        if filename.startswith(_THREADS):
            return each is not frame and each.f_code.co_name in _CALLERS_OF_WORK
        is_generated = filename == "<string>" and each.f_code.co_name == "__init__"  # As for a dataclass.
        if not is_standard(filename) and not is_generated:
            return True
    return False
