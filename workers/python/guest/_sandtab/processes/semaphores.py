"""`_multiprocessing.SemLock`, on which every lock, queue and event of `multiprocessing` is built."""

import os
import threading

from . import system

_RECURSIVE_MUTEX = 0


class SemLock:
    SEM_VALUE_MAX = 2**31 - 1

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        if value < 0:
            raise ValueError("A semaphore's value cannot be negative")
        self.kind, self.maxvalue, self.handle = kind, maxvalue, id(self)
        # With no name, `multiprocessing` starts no process to clean up after it.
        self.name = None
        self._semaphore = {"name": os.urandom(8).hex(), "initial": value, "most": maxvalue}
        self._held = 0
        self._holder: int | None = None

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        if not (self.kind == _RECURSIVE_MUTEX and self._is_mine()):
            wait = system.milliseconds(timeout) if block else 0
            if not system.call("acquire", self._semaphore, wait, undo=self._give_back):
                return False
        self._held += 1
        self._holder = threading.get_ident()
        return True

    def release(self) -> None:
        if self.kind == _RECURSIVE_MUTEX and not self._is_mine():
            raise AssertionError("attempt to release recursive lock not owned by thread")
        if self.kind == _RECURSIVE_MUTEX and self._held > 1:
            self._held -= 1
            return
        is_sure = self.maxvalue == self.SEM_VALUE_MAX or (self.maxvalue == 1 and self._held > 0)
        try:
            system.call("release", self._semaphore, is_sure)
        except OSError:
            if not is_sure:  # Otherwise a restore has already freed it.
                raise ValueError("semaphore or lock released too many times") from None
        self._held -= 1

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()

    def __reduce__(self) -> str:
        raise TypeError("A semaphore reaches a child only by being inherited")

    def _give_back(self) -> None:
        system.call("release", self._semaphore, True)

    def _count(self) -> int:
        return self._held

    def _is_mine(self) -> bool:
        return self._held > 0 and self._holder == threading.get_ident()

    def _get_value(self) -> int:
        return int(system.call("count", self._semaphore))

    def _is_zero(self) -> bool:
        return self._get_value() == 0

    def _after_fork(self) -> None:
        self._held = 0
