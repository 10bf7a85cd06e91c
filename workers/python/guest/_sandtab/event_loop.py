"""asyncio's loop. It keeps its queue in Python, where a stop cannot lose a callback and an image holds no proxy."""

import asyncio
import heapq
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable, Coroutine
from contextvars import Context
from typing import Any

import _sandtab_js as js
import pyodide.ffi
from pyodide.ffi import can_run_sync, run_sync
from pyodide.webloop import PyodideFuture, PyodideTask, WebLoop

from . import parents


class Loop(WebLoop):  # type: ignore[misc]
    """Always running: the browser calls `turn` when it is asked to."""

    def __init__(self) -> None:
        super().__init__()
        self.step_started = 0.0
        self.blocked_on: set[asyncio.Future[Any]] = set()
        self._ready: deque[asyncio.Handle] = deque()
        self._timers: list[asyncio.TimerHandle] = []
        self._cancelled_timers = 0
        self._turn_requested = False
        self._stopped = asyncio.Event()

    def call_soon(self, callback: Callable[..., object], *args: Any, context: Context | None = None) -> asyncio.Handle:
        handle = asyncio.Handle(callback, args, self, context)
        self._ready.append(handle)
        self._request_turn()
        return handle

    def call_later(
        self, delay: float, callback: Callable[..., object], *args: Any, context: Context | None = None
    ) -> asyncio.TimerHandle:
        return self.call_at(self.time() + delay, callback, *args, context=context)

    def call_at(
        self, when: float, callback: Callable[..., object], *args: Any, context: Context | None = None
    ) -> asyncio.TimerHandle:
        timer = asyncio.TimerHandle(when, callback, args, self, context)
        heapq.heappush(self._timers, timer)
        if self._timers[0] is timer:
            self._request_timer()
        return timer

    # WebLoop's own two report a task's exception as unhandled before anything has had the chance to await it.
    def create_future(self) -> Any:
        return PyodideFuture(loop=self)

    def create_task(self, coro: Coroutine[Any, Any, Any], **options: Any) -> Any:
        factory = self.get_task_factory()
        return factory(self, coro, **options) if factory else PyodideTask(coro, loop=self, **options)

    def run_until_complete[T](self, future: Awaitable[T]) -> T:
        return block_on(future, "run_until_complete()")

    def run_forever(self) -> None:
        block_on(self._stopped.wait(), "run_forever()")
        self._stopped.clear()

    def stop(self) -> None:
        self._stopped.set()

    def enter(self) -> None:
        """Called on the way in from JavaScript: after a suspension, that is on a thread state that has no loop."""
        asyncio._set_running_loop(self)
        js.guardStack()
        self.step_started = time.monotonic()

    def turn(self, run_step: Callable[[asyncio.Handle], None]) -> None:
        self.enter()
        self._turn_requested = False
        now = self.time()
        while self._timers and self._timers[0].when() <= now:
            self._ready.append(heapq.heappop(self._timers))
        self._request_timer()
        for _ in range(len(self._ready)):
            if not self._ready:  # Another turn took the rest while a step of this one was suspended.
                break
            handle = self._ready.popleft()
            if self._ready:
                self._request_turn()
            if not handle.cancelled():
                self.step_started = time.monotonic()
                parents.switch_to(handle.get_context().get(parents.run_id))
                run_step(handle)

    def forget_timers(self) -> int:
        """For a restored copy, whose browser knows of no request. Returns how many were waiting."""
        waiting = sum(not timer.cancelled() for timer in self._timers)
        self._timers.clear()
        self._turn_requested = False
        self._request_turn()
        return waiting

    def _request_turn(self) -> None:
        if not self._turn_requested:
            self._turn_requested = True
            js.wake(0)

    def _request_timer(self) -> None:
        if self._timers and self._timers[0].when() != math.inf:
            js.wake((self._timers[0].when() - self.time()) * 1000)

    def _timer_handle_cancelled(self, handle: asyncio.TimerHandle) -> None:
        self._cancelled_timers += 1
        if self._cancelled_timers > 100 + len(self._timers) // 2:
            self._timers = sorted(timer for timer in self._timers if not timer.cancelled())
            self._cancelled_timers = 0


loop = Loop()


def install() -> None:
    """Makes `loop` the only one, whatever asks for a new loop."""
    policy: Any = asyncio.events._get_event_loop_policy()
    policy.new_event_loop = policy.get_event_loop = lambda: loop
    pyodide.ffi.run_sync = block_on  # So that a stop can end the wait.
    loop.enter()


def can_block() -> bool:
    return bool(can_run_sync())


def require_blocking(awaitable: object, doing: str) -> None:
    if not can_block():
        if asyncio.iscoroutine(awaitable):
            awaitable.close()
        if js.canSuspend():
            raise RuntimeError(f"{doing} cannot block inside a function that JavaScript called. Use await instead.")
        raise RuntimeError(f"{doing} needs JavaScript Promise Integration (JSPI), which this browser lacks.")


def block_on[T](awaitable: Awaitable[T], doing: str = "Waiting for a result") -> T:
    """Waits from synchronous code, while other tasks run. `doing` names the wait in the error where that cannot be."""
    require_blocking(awaitable, doing)
    future = asyncio.ensure_future(awaitable, loop=loop)
    # The outcome stays on this side: through JavaScript, an exception would be converted twice.
    done = loop.create_future()
    future.add_done_callback(lambda _: done.set_result(None))
    loop.blocked_on.add(future)
    parents.switch_to(None)
    try:
        run_sync(done)
    finally:
        loop.blocked_on.discard(future)
        loop.enter()
        parents.switch_to(parents.run_id.get())
    return future.result()
