"""The guest's end of `Context.send`. Listeners live in the heap, so they outlive sleep and a reload."""

import asyncio
from collections.abc import Awaitable, Callable
from contextvars import Context, copy_context
from dataclasses import dataclass
from inspect import isawaitable
from json import loads
from typing import Any

import _sandtab_js as js

from . import errors, parents
from .event_loop import loop

type Listener = Callable[[Any, list[bytes]], object]


@dataclass(eq=False)
class _Subscription:
    listener: Listener
    context: Context
    """Of the code that subscribed, which makes that run the parent of what the listener prints."""


_subscriptions: dict[str, list[_Subscription]] = {}


def subscribe(topic: str, listener: Listener) -> Callable[[], None]:
    subscription = _Subscription(listener, copy_context())
    _subscriptions.setdefault(topic, []).append(subscription)

    def unsubscribe() -> None:
        if subscription in _subscriptions[topic]:
            _subscriptions[topic].remove(subscription)

    return unsubscribe


def notify(topic: str, data_json: str, buffers: list[bytes]) -> list[asyncio.Task[None]]:
    """Calls each listener, and returns the tasks of the async ones that have not finished."""
    tasks = []
    for subscription in list(_subscriptions.get(topic, ())):
        context = subscription.context.copy()
        parents.switch_to(context.get(parents.run_id))
        try:
            result = context.run(subscription.listener, loads(data_json), list(buffers))
            if isawaitable(result):
                tasks.append(asyncio.Task(_finish(result), loop=loop, context=context, name=topic, eager_start=True))
        except BaseException as error:
            _report(error)
        if js.stopReason():
            break
    return [task for task in tasks if not task.done()]


async def _finish(rest: Awaitable[object]) -> None:
    try:
        await rest
    except (Exception, KeyboardInterrupt, SystemExit) as error:
        _report(error)


def _report(error: BaseException) -> None:
    reason = js.stopReason()
    if reason and isinstance(error, KeyboardInterrupt | asyncio.CancelledError):
        errors.print_stop(reason, error)
    else:
        errors.print_exception(error)
