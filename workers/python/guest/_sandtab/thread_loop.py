"""An asyncio loop for a thread other than the main one, which shares the browser's."""

import asyncio
import threading
from collections.abc import Awaitable
from typing import Any

from pyodide.webloop import PyodideFuture

from . import scheduler

_mine = threading.local()


class ThreadLoop(asyncio.BaseEventLoop):
    """asyncio's own, with a wait for its next callback in place of a wait for sockets."""

    def __init__(self) -> None:
        super().__init__()
        self._selector = self
        self._waiter: scheduler.Waiter | None = None

    def select(self, timeout: float | None) -> None:
        self._waiter = scheduler.Waiter()
        self._waiter.wait(timeout)

    def _process_events(self, _events: None) -> None:
        pass

    def _write_to_self(self) -> None:
        if self._waiter:
            self._waiter.wake()

    def _call_soon(self, *args: Any) -> Any:
        # JavaScript settles a future from outside the thread, and knows nothing of `call_soon_threadsafe`.
        self._write_to_self()
        return super()._call_soon(*args)  # type: ignore[misc]

    def create_future(self) -> Any:
        return PyodideFuture(loop=self)


def get() -> asyncio.AbstractEventLoop:
    """The current thread's loop. It is made on first use, since any call that gives a promise asks for it."""
    loop: asyncio.AbstractEventLoop | None = getattr(_mine, "loop", None)
    if loop is None or loop.is_closed():
        loop = _mine.loop = ThreadLoop()
    return loop


def choose(loop: asyncio.AbstractEventLoop | None) -> None:
    _mine.loop = loop


def run_until_complete[T](awaitable: Awaitable[T]) -> T:
    """Also works from inside one of the loop's callbacks, as an import or `input()` may need to."""
    loop: Any = asyncio._get_running_loop()
    if loop is None:
        return get().run_until_complete(awaitable)
    future = asyncio.ensure_future(awaitable, loop=loop)
    future.add_done_callback(lambda _: None)  # So that its end wakes the loop.
    swap_task = vars(asyncio.tasks)["_swap_current_task"]
    # The turn that is under way has counted the callbacks that it will run.
    counted = [loop._ready.popleft() for _ in range(len(loop._ready) - isinstance(future, asyncio.Task))]
    task = swap_task(loop, None)
    try:
        while not future.done():
            loop._run_once()
    finally:
        swap_task(loop, task)
        loop._ready.extendleft(reversed(counted))
    return future.result()
