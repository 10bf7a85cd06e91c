"""`asyncio.run` and `asyncio.Runner` on the shared loop, which is already running and outlives them."""

import asyncio
import functools
from collections.abc import Awaitable
from contextvars import Context, ContextVar, copy_context
from typing import Any, Self

from .event_loop import block_on, can_block, is_main_thread, loop, require_blocking

_owner: ContextVar[Runner] = ContextVar("runner")


class Runner:
    """Closing it cancels the tasks that were started under it, and no others."""

    def __new__(cls, **options: Any) -> Any:
        """Another thread has a loop of its own, and so can have asyncio's own runner."""
        return super().__new__(cls) if is_main_thread() or not can_block() else asyncio.runners.Runner(**options)

    def __init__(self, *, debug: bool | None = None, loop_factory: object = None) -> None:
        self._context = copy_context()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def get_loop(self) -> Any:
        return loop

    def run[T](self, coro: Awaitable[T], *, context: Context | None = None) -> T:
        if not asyncio.iscoroutine(coro):
            return block_on(coro, "asyncio.run()")
        require_blocking(coro, "asyncio.run()")
        context = self._context if context is None else context
        context.run(_owner.set, self)
        result: T = block_on(loop.create_task(coro, context=context))
        return result

    def close(self) -> None:
        if left := [task for task in asyncio.all_tasks(loop) if task.get_context().get(_owner) is self]:
            for task in left:
                task.cancel()
            block_on(asyncio.gather(*left, return_exceptions=True))


def install() -> None:
    @functools.wraps(asyncio.runners.run)
    def run(main: Any, *, debug: bool | None = None, loop_factory: object = None) -> Any:
        with Runner(debug=debug, loop_factory=loop_factory) as runner:
            return runner.run(main)

    vars(asyncio).update(run=run, Runner=Runner)
