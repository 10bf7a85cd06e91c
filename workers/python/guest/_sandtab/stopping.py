"""Ends code that was interrupted or is out of time, and keeps its variables.

While the stop flag is up, running code gets a signal about once a millisecond, and awaiting code gets `cancel_job`.
Code is first stopped as on a desktop: once, so that it can clean up. If it is still going after the grace, every line
that it reaches raises, which no `except:` outlasts.

Threads end with the run that started them or was joining them, in the same two steps. A daemon that is waiting does
not: it is likely to be a library's, which would never start another.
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

from . import frames, host, scheduler
from .event_loop import can_block, loop

_GRACE_SECONDS = 0.12
_HOG_SECONDS = 0.05
"""A background step is stopped only after it has run for this long: a shorter one is a bystander."""
_BACKGROUND_SECONDS = 5
_MONITORING_TOOL = 4

type _Task = asyncio.Future[Any] | None

_job: _Task = None
_job_run: int | None = None
_struck_at: dict[_Task, float] = {}
_first_interrupt: KeyboardInterrupt | None = None
_insisting = False
_ending: dict[scheduler.Thread, float | None] = {}
"""The threads that are being stopped, and when each got its first exception."""
stopped_runs: set[int | None] = set()


def install() -> None:
    signal.signal(signal.SIGXCPU, lambda _number, frame: _on_stop_signal(frame))
    scheduler.checks.append(_check)
    sys.monitoring.use_tool_id(_MONITORING_TOOL, "sandtab")
    sys.monitoring.register_callback(_MONITORING_TOOL, sys.monitoring.events.LINE, _on_line)
    time.sleep = _sleep


def begin_job(run_id: int | None) -> None:
    global _job, _job_run
    _job_run = run_id
    stopped_runs.discard(run_id)  # Runs that are not counted, such as a session's steps, can share an id.
    _job = task = asyncio.current_task()
    # Code that cancels or awaits `all_tasks()` would otherwise wait for the cell that is waiting for it.
    assert task is not None
    asyncio._unregister_task(task)


def end_job() -> tuple[str | None, KeyboardInterrupt | None]:
    """Why the job was stopped, if it was, and the first exception that was raised for that."""
    global _job
    stopped = (js.stopReason() if _struck_at or _first_interrupt else None), _first_interrupt
    _job = None
    _reset()
    loop.step_started = time.monotonic() + _GRACE_SECONDS  # Time to show what the job left.
    return stopped


def end_step() -> bool:
    """Whether the step that just ran was a background one, and was stopped."""
    if _job is not None or not _struck_at:
        return False
    _reset()
    if js.stopReason():
        js.rearm()
    return True


def cancel_job() -> None:
    """With no job, it is a listener that is being stopped, and that can only be in a synchronous wait."""
    _end_threads()
    scheduler.main.poke()
    if _job is None:
        for future in loop.blocked_on:
            future.cancel()
        return
    if scheduler.is_main_busy():  # It will see the stop in its next turn.
        return
    for task in (*loop.blocked_on, _job):
        if task not in _struck_at or _is_past_grace(task):
            _struck_at.setdefault(task, time.monotonic())
            task.cancel()
    if _is_past_grace(_job):
        _insist()


def is_ending(thread: scheduler.Thread) -> bool:
    return thread in _ending


def spare(thread: scheduler.Thread) -> None:
    """Call it when a thread has ended, or has left the work that a stop could be meant for."""
    _ending.pop(thread, None)
    _relent()


def poke_ending_threads() -> bool:
    """Whether any are left."""
    for thread in _ending:
        thread.poke()
    return bool(_ending)


def _end_threads() -> None:
    if _job is not None and _job_run is not None and _job_run not in stopped_runs:
        stopped_runs.add(_job_run)
        for thread in scheduler.threads.values():
            is_bystander = thread.is_idle or (thread.is_daemon and thread.waiters)
            if scheduler.main in thread.joiners or (thread.run_id == _job_run and not is_bystander):
                _ending[thread] = None
    poke_ending_threads()


def _on_stop_signal(frame: FrameType | None) -> None:
    if not frames.is_interruptible(frame):
        return
    if scheduler.current is not scheduler.main and not can_block():  # It cannot be pre-empted, so it is in the way.
        _ending.setdefault(scheduler.current, None)
    _check()


def _check() -> None:
    """Raises if the running code should stop."""
    global _first_interrupt
    thread = scheduler.current
    if js.stopReason():
        _end_threads()
        if thread is scheduler.main:
            _strike()
    elif thread is scheduler.main and _is_overdue():
        _strike()
    if thread in _ending:
        struck_at = _ending[thread]
        if struck_at is None:
            _ending[thread] = time.monotonic()
            interrupt = KeyboardInterrupt()
            _first_interrupt = _first_interrupt or (interrupt if _job else None)
            raise interrupt
        if time.monotonic() - struck_at >= _GRACE_SECONDS:
            _insist()
            raise KeyboardInterrupt


def _is_overdue() -> bool:
    """Pre-emption lets the worker's timers fire, so its own deadline for a step between runs never comes."""
    is_long = _job is None and time.monotonic() - loop.step_started > _BACKGROUND_SECONDS
    return is_long and asyncio.current_task(loop) is not None


def _strike() -> None:
    global _first_interrupt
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
    if scheduler.current is scheduler.main:
        is_struck = asyncio.current_task(loop) in _struck_at
    else:
        struck_at = _ending.get(scheduler.current)
        is_struck = struck_at is not None and time.monotonic() - struck_at >= _GRACE_SECONDS
    # Our own lines are spared, as an exception in place of the one that is leaving would lose where the code was.
    if is_struck and frames.is_users(frame := sys._getframe(1)) and frames.is_interruptible(frame):
        raise KeyboardInterrupt


def _reset() -> None:
    global _first_interrupt
    _struck_at.clear()
    _first_interrupt = None
    _relent()


def _relent() -> None:
    global _insisting
    if _insisting and not _struck_at and not _ending:
        _insisting = False
        sys.monitoring.set_events(_MONITORING_TOOL, 0)


@functools.wraps(time.sleep, assigned=("__name__", "__qualname__", "__doc__"))
def _sleep(seconds: Any, /) -> None:
    duration = seconds if isinstance(seconds, float) else operator.index(seconds)
    if not duration >= 0:
        raise ValueError("sleep length must be non-negative")
    deadline = time.monotonic() + duration
    host.flush()
    if scheduler.threads and can_block():
        if duration:
            scheduler.Waiter().wait(duration)
        else:
            scheduler.give_way(sys._getframe(1))
        return
    while (left := deadline - time.monotonic()) > 0:
        if js.pause(min(left, scheduler.PAUSE_SECONDS) * 1000):
            _on_stop_signal(sys._getframe().f_back)
        scheduler.attend(sys._getframe().f_back)
