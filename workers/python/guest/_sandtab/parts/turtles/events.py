"""Keys, clicks and timers. As in Tk, their handlers are called only while the code pauses, updates or is in `done()`.

Once the cell has ended, a task calls them.
"""

import asyncio
import heapq
import os
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from contextvars import Context
from itertools import count
from typing import Any

from _sandtab import errors
from _sandtab.event_loop import block_on, can_block, is_main_thread, loop

type Call = Callable[[], object]

_MOST_NESTED = 8
_MOST_WAITING = 100


def is_instant() -> bool:
    """Whether only the finished drawing is wanted, as when an answer is checked."""
    return os.environ.get("SANDTAB_TURTLE") == "instant"


class Events:
    def __init__(self, on_idle: Call, ending: type[Exception]) -> None:
        """`on_idle` is called before each wait for an event. `ending` is raised in code that outlives the window."""
        self.handlers: dict[tuple[Any, ...], list[Callable[..., object]]] = {}
        """By `("press", key)`, `("release", key)`, or the kind of click, its button and the item or None."""
        self.timers: list[tuple[float, int, Call]] = []
        self.is_served = False
        """Whether the task is in charge, as no cell is."""
        self._on_idle, self._ending = on_idle, ending
        self._waiting: deque[Call] = deque(maxlen=_MOST_WAITING)
        self._order = count()
        self._depth = 0
        self._arrival = asyncio.Event()
        self._task: asyncio.Task[None] | None = None

    @property
    def is_live(self) -> bool:
        return bool(self.handlers or self.timers)

    def bind(self, event: tuple[Any, ...], handler: Callable[..., object] | None, add: object = False) -> None:
        if handler is None:
            self.handlers.pop(event, None)
        else:
            self.handlers[event] = [*(self.handlers.get(event, ()) if add else ()), handler]

    def after(self, seconds: float, call: Call) -> None:
        heapq.heappush(self.timers, (time.monotonic() + seconds, next(self._order), call))
        self._arrival.set()

    def post(self, call: Call) -> None:
        self._waiting.append(call)
        self._arrival.set()

    def clear(self) -> None:
        self.handlers.clear()
        self.timers.clear()
        self._waiting.clear()
        self._arrival.set()

    def pause(self, seconds: float) -> None:
        """Only a wait that suspends the code lets the page's messages in."""
        if self.handlers and can_block() and is_main_thread():
            block_on(asyncio.sleep(seconds))
        elif seconds:
            time.sleep(seconds)
        self._dispatch()

    def run(self) -> None:
        """Lasts while anything can still happen. Where code cannot be suspended, the task takes over instead."""
        while self.is_live and can_block() and not is_instant():
            block_on(self._next())
            self._dispatch()

    def serve(self, context: Context) -> None:
        """The task ends when it has nothing to wait for but the page, so that the context can sleep."""
        if self.is_served and (self.timers or self._waiting) and not (self._task and not self._task.done()):
            self._task = loop.create_task(self._serve(), context=context.copy(), name="turtle")

    async def _serve(self) -> None:
        try:
            while self.timers or self._waiting:
                await self._next()
                self._dispatch()
        except asyncio.CancelledError, KeyboardInterrupt, SystemExit:
            self.clear()
        finally:
            self._on_idle()

    async def _next(self) -> None:
        self._on_idle()
        self._arrival.clear()
        seconds = 0 if self._waiting else self.timers[0][0] - time.monotonic() if self.timers else None
        if seconds is not None and seconds <= 0:
            return await asyncio.sleep(0)
        with suppress(TimeoutError):
            await asyncio.wait_for(self._arrival.wait(), seconds)

    def _dispatch(self) -> None:
        """A handler may itself pause, as one that holds a game's loop does."""
        if self._depth >= _MOST_NESTED:
            return
        now = time.monotonic()
        self._depth += 1
        try:
            while self._waiting or (self.timers and self.timers[0][0] < now):
                call = self._waiting.popleft() if self._waiting else heapq.heappop(self.timers)[2]
                try:
                    call()
                except self._ending:
                    pass
                except Exception as error:
                    errors.print_exception(error)
        finally:
            self._depth -= 1
