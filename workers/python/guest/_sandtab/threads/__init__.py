"""Replaces what `_thread` does through the operating system, so that `threading` and all above it run unchanged."""

import _imp
import _thread
import asyncio
import functools
import math
import signal
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from types import ModuleType
from typing import Any

from .. import hooks, parents, scheduler, stopping
from . import lifecycle, locks, pools

_SHORT_SECONDS = 0.5
"""How long the end of a cell waits for threads that look as if they will finish."""
_POLL_SECONDS = 0.001

_NativeRLock = _thread.RLock

run = lifecycle.run


def install() -> None:
    get_ident = functools.wraps(_thread.get_ident)(lambda: scheduler.current.ident)
    _replace_everywhere(
        LockType=locks.lock,
        allocate_lock=locks.lock,
        allocate=locks.lock,
        RLock=locks.RLock,
        get_ident=get_ident,
        start_new_thread=lifecycle.start_new_thread,
        start_new=lifecycle.start_new_thread,
        start_joinable_thread=lifecycle.start_joinable_thread,
        _ThreadHandle=lifecycle.Handle,
        _make_thread_handle=lifecycle.make_handle,
        _excepthook=lifecycle.excepthook,
        _shutdown=lifecycle.join_all,
        _count=lambda: len(scheduler.threads),
        interrupt_main=_interrupt_main,
    )
    vars(threading)["get_native_id"] = get_ident  # Emscripten has none, and scipy.fft calls it.
    lifecycle.excepthook.__module__ = "_thread"
    vars(threading.main_thread())["_os_thread_handle"] = lifecycle.make_handle(scheduler.main.ident)
    signal.signal(signal.SIGVTALRM, scheduler.on_turn_over)
    set_interval = sys.setswitchinterval

    @functools.wraps(set_interval)
    def setswitchinterval(interval: float, /) -> None:
        set_interval(interval)
        lifecycle.update_slice()

    sys.setswitchinterval = setswitchinterval
    vars(sys).update(_settraceallthreads=_in_all(sys.settrace), _setprofileallthreads=_in_all(sys.setprofile))
    _replace_simple_queue()
    hooks.after_import("concurrent.futures.thread", pools.patch)
    hooks.after_import("numpy.random.bit_generator", _keep_native_lock)


def _replace_everywhere(**replacements: object) -> None:
    """Modules that are loaded already have their own names for these, and locks of the native kinds."""
    by_id = {id(getattr(_thread, name)): new for name, new in replacements.items() if hasattr(_thread, name)}
    new_kinds = {_thread.LockType: locks.lock, _thread.RLock: locks.RLock}
    for module in [it for it in sys.modules.values() if type(it) is ModuleType and it.__name__ != __name__]:
        for name, value in vars(module).items():
            if id(value) in by_id:
                setattr(module, name, by_id[id(value)])
            elif type(value) in new_kinds:
                setattr(module, name, new_kinds[type(value)]())


def _replace_simple_queue() -> None:
    """In each copy of `_queue`, since one that is imported afresh would have CPython's own again."""
    exec_builtin = _imp.exec_builtin

    def exec_and_replace(module: Any) -> int:
        status = exec_builtin(module)
        if module.__name__ == "_queue":
            members = {"__module__": "_queue", "_empty": module.Empty}
            module.SimpleQueue = type("SimpleQueue", (locks.SimpleQueue,), members)
        return status

    assert "_queue" not in sys.modules
    vars(_imp).update(exec_builtin=exec_and_replace)


def _in_all(set_hook: Callable[[Any], None]) -> Callable[[object], None]:
    def set_in_all(hook: object, /) -> None:
        set_hook(hook)
        for thread in {scheduler.main, *scheduler.threads.values()} - {scheduler.current}:
            thread.send(lambda _frame: set_hook(hook))

    return set_in_all


def _keep_native_lock(module: ModuleType) -> None:
    """numpy locks round every draw, where no thread is pre-empted. A lock in Python would double the cost of one."""
    vars(module).update(Lock=_NativeRLock, RLock=_NativeRLock)


def _interrupt_main(number: int = signal.SIGINT, /) -> None:
    handler = signal.getsignal(number)
    if callable(handler):
        scheduler.main.send(lambda frame: handler(number, frame))
        if scheduler.current is scheduler.main:
            scheduler.attend(sys._getframe(1))


def at_work() -> list[scheduler.Thread]:
    """A pool's idle worker is not, and nor is a daemon that can do nothing until other code wakes it."""
    return [it for it in scheduler.threads.values() if not (it.is_idle or (it.is_daemon and locks.is_parked(it)))]


async def let_short_ones_finish() -> None:
    """Ends a cell. What its threads print within a moment is then part of its result, as it is of a script's."""
    until = time.monotonic() + _SHORT_SECONDS
    while time.monotonic() < until and min(map(_next_work_at, scheduler.threads.values()), default=math.inf) < until:
        await asyncio.sleep(_POLL_SECONDS)


def _next_work_at(thread: scheduler.Thread) -> float:
    is_ours = thread.is_idle or (thread.run_id == parents.latest and not thread.is_daemon)
    return thread.wakes_at() if is_ours else math.inf


async def let_stopped_ones_end() -> None:
    """Ends a cell that was stopped, once the threads that are stopped with it have cleaned up."""
    until = time.monotonic() + _SHORT_SECONDS
    while stopping.poke_ending_threads() and time.monotonic() < until:
        if stopping.is_thread_importing():  # A checkpoint that was taken now would hold half a library.
            until = time.monotonic() + _SHORT_SECONDS
        with suppress(asyncio.CancelledError):
            await asyncio.sleep(_POLL_SECONDS)


def forget_all() -> list[str]:
    """For a copy of the heap, in which they have no stacks. Returns the names of the threads that had work."""
    names = lifecycle.forget_all()
    pools.forget_workers()
    return names
