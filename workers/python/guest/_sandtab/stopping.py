"""Ends code that was interrupted or is out of time, and keeps its variables.

While the stop flag is up, running code gets a signal about once a millisecond, and awaiting code gets `cancel_job`.
Code is first stopped as on a desktop: once, so that it can clean up. If it is still going after the grace, every line
that it reaches raises, which no `except:` outlasts.
"""

import asyncio
import functools
import operator
import signal
import sys
import time
from types import FrameType
from typing import Any

import _sandtab_js as js

from . import frames, host
from .event_loop import loop

_GRACE_SECONDS = 0.12
_HOG_SECONDS = 0.05
"""A background step is stopped only after it has run for this long: a shorter one is a bystander."""
_SLEEP_SLICE_SECONDS = 0.02
_MONITORING_TOOL = 4

type _Task = asyncio.Future[Any] | None

_job: _Task = None
_struck_at: dict[_Task, float] = {}
_first_interrupt: KeyboardInterrupt | None = None
_insisting = False


def install() -> None:
    signal.signal(signal.SIGXCPU, lambda _number, frame: _strike(frame))
    sys.monitoring.use_tool_id(_MONITORING_TOOL, "sandtab")
    sys.monitoring.register_callback(_MONITORING_TOOL, sys.monitoring.events.LINE, _on_line)
    time.sleep = _sleep


def begin_job() -> None:
    global _job
    _job = task = asyncio.current_task()
    # Code that cancels or awaits `all_tasks()` would otherwise wait for the cell that is waiting for it.
    assert task is not None
    asyncio._unregister_task(task)


def end_job() -> tuple[str | None, KeyboardInterrupt | None]:
    """Why the job was stopped, if it was, and the first exception that was raised for that."""
    global _job
    stopped = (js.stopReason() if _struck_at else None), _first_interrupt
    _job = None
    _reset()
    loop.step_started = time.monotonic() + _GRACE_SECONDS  # Time to show what the job left.
    return stopped


def end_step() -> bool:
    """Whether the step that just ran was a background one, and was stopped."""
    if _job is not None or not _struck_at:
        return False
    _reset()
    js.rearm()
    return True


def cancel_job() -> None:
    """With no job, it is a listener that is being stopped, and that can only be in a synchronous wait."""
    if _job is None:
        for future in loop.blocked_on:
            future.cancel()
        return
    for task in (*loop.blocked_on, _job):
        if task not in _struck_at or _is_past_grace(task):
            _struck_at.setdefault(task, time.monotonic())
            task.cancel()
    if _is_past_grace(_job):
        _insist()


def _strike(frame: FrameType | None) -> None:
    global _first_interrupt
    if not frames.is_interruptible(frame):
        return
    task = asyncio.current_task(loop)
    if task not in _struck_at:
        if (task is None or task is not _job) and time.monotonic() - loop.step_started < _HOG_SECONDS:
            return
        _struck_at[task] = time.monotonic()
        interrupt = KeyboardInterrupt()
        _first_interrupt = _first_interrupt or interrupt
        raise interrupt
    if _is_past_grace(task):
        _insist()
        raise KeyboardInterrupt


def _is_past_grace(task: _Task) -> bool:
    return time.monotonic() - _struck_at[task] >= _GRACE_SECONDS


def _insist() -> None:
    global _insisting
    _insisting = True
    sys.monitoring.set_events(_MONITORING_TOOL, sys.monitoring.events.LINE)


def _on_line(_code: object, _line: int) -> None:
    if asyncio.current_task(loop) in _struck_at and frames.is_interruptible(sys._getframe(1)):
        raise KeyboardInterrupt


def _reset() -> None:
    global _first_interrupt, _insisting
    if _insisting:
        sys.monitoring.set_events(_MONITORING_TOOL, 0)
    _struck_at.clear()
    _first_interrupt, _insisting = None, False


@functools.wraps(time.sleep, assigned=("__name__", "__qualname__", "__doc__"))
def _sleep(seconds: Any, /) -> None:
    duration = seconds if isinstance(seconds, float) else operator.index(seconds)
    if not duration >= 0:
        raise ValueError("sleep length must be non-negative")
    deadline = time.monotonic() + duration
    host.flush()
    while (left := deadline - time.monotonic()) > 0:
        if js.pause(min(left, _SLEEP_SLICE_SECONDS) * 1000):
            _strike(sys._getframe().f_back)
