"""Threads without concurrency: each runs to its end, once something waits for it or its cell is over.

That is one of the orders in which real threads could run, so code that works this way gets a right answer. Code that
needs two threads to take turns gets an error, and never a silent hang.
"""

import threading
import time
from collections import deque
from concurrent.futures import Future
from types import ModuleType
from typing import Any

from . import hooks

_NO_THREADS = "a browser tab runs Python on one thread"

_waiting: deque[threading.Thread] = deque()
_running: list[threading.Thread] = []


def install() -> None:
    thread: Any = threading.Thread
    thread.start, thread.join, thread.is_alive = _start, _join, _is_alive
    threading.Condition.wait = _wait  # type: ignore[method-assign]
    hooks.after_cell(_run_all)
    hooks.after_import("concurrent.futures.thread", _patch_executor)


def _start(self: Any) -> None:
    if self._started.is_set():
        raise RuntimeError("threads can only be started once")
    if self.daemon:
        raise RuntimeError(f"can't start a daemon thread: {_NO_THREADS}. Use asyncio.create_task instead.")
    self._started.set()
    _waiting.append(self)


def _join(self: Any, timeout: float | None = None) -> None:
    if not self._started.is_set():
        raise RuntimeError("cannot join thread before it is started")
    if self in _running or self is threading.main_thread():
        raise RuntimeError(f"cannot join a thread that is waiting for this one: {_NO_THREADS}")
    while self in _waiting:
        _run_next()


def _is_alive(self: Any) -> bool:
    """Asking counts as waiting, or a loop that polls would never end."""
    while self in _waiting:
        _run_next()
    return self in _running or self is threading.main_thread()


def _wait(self: Any, timeout: float | None = None) -> bool:
    """Events, queues, semaphores and futures all wait here."""
    if not self._is_owned():
        raise RuntimeError("cannot wait on un-acquired lock")
    waiter = threading.Lock()
    waiter.acquire()
    self._waiters.append(waiter)
    state = self._release_save()
    try:
        while _waiting and waiter.locked():
            _run_next()
        if waiter.locked():
            if timeout is None:
                raise RuntimeError(f"this would wait for ever, as no other thread can end the wait: {_NO_THREADS}")
            time.sleep(max(timeout, 0))
        return not waiter.locked()
    finally:
        self._acquire_restore(state)
        if waiter in self._waiters:
            self._waiters.remove(waiter)


def _run_all() -> None:
    try:
        while _waiting:
            _run_next()
    finally:
        _waiting.clear()


def _run_next() -> None:
    thread = _waiting.popleft()
    _running.append(thread)
    try:
        thread.run()
    except SystemExit:
        pass
    except Exception as error:
        inner = error.__traceback__ and error.__traceback__.tb_next
        threading.excepthook(threading.ExceptHookArgs((type(error), error.with_traceback(inner), inner, thread)))
    finally:
        _running.pop()


def _patch_executor(module: ModuleType) -> None:
    def submit(self: Any, function: Any, /, *args: Any, **kwargs: Any) -> Future[Any]:
        if self._shutdown:
            raise RuntimeError("cannot schedule new futures after shutdown")
        if not hasattr(self, "_worker_context"):
            self._worker_context = self._create_worker_context()
            self._worker_context.initialize()
        future: Future[Any] = Future()
        try:
            future.set_result(function(*args, **kwargs))
        except Exception as error:
            future.set_exception(error)
        return future

    module.ThreadPoolExecutor.submit = submit
