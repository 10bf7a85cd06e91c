"""Closes the pools whose workers a stop or a restore has ended, so that none starts more or is waited for in vain."""

import functools
from types import ModuleType
from typing import Any
from weakref import WeakSet

from . import children

_ENDED = "The pool's processes were ended when the context was stopped or restored"


def patch_pool(module: ModuleType) -> None:
    pools = _track(module.Pool)

    def close_all(is_restored: bool) -> None:
        for pool in [it for it in pools if is_restored or not isinstance(it, module.ThreadPool)]:
            pool._state = module.TERMINATE
            for name in ("_worker_handler", "_task_handler", "_result_handler"):
                if thread := getattr(pool, name, None):
                    thread._state = module.TERMINATE
            if is_restored and hasattr(pool, "_terminate"):
                pool._terminate.cancel()
            while getattr(pool, "_cache", None):
                _fail(pool._cache.popitem()[1])

    children.on_all_ended.append(close_all)


def _fail(result: Any) -> None:
    error = RuntimeError(_ENDED)
    if hasattr(result, "_event"):
        result._success, result._value = False, error
        result._event.set()
    else:  # It is the iterator of `imap`.
        result._items.append((False, error))
        result._length = result._index


def patch_executor(module: ModuleType) -> None:
    executors = _track(module.ProcessPoolExecutor)

    def break_all(is_restored: bool) -> None:
        """After a stop, an executor's own thread does this."""
        for executor in executors if is_restored else ():
            executor._broken = _ENDED
            if wakeup := getattr(executor, "_executor_manager_thread_wakeup", None):
                wakeup._closed = True
            for item in getattr(executor, "_pending_work_items", {}).values():
                if not item.future.done():
                    item.future.set_exception(module.BrokenProcessPool(_ENDED))

    children.on_all_ended.append(break_all)


def _track(kind: Any) -> WeakSet[Any]:
    instances: WeakSet[Any] = WeakSet()
    initialize = kind.__init__

    @functools.wraps(initialize)
    def initialize_and_track(self: object, *args: object, **options: object) -> None:
        instances.add(self)
        initialize(self, *args, **options)

    kind.__init__ = initialize_and_track
    return instances
