"""Stands in for CPython's extension of this name. Libraries import it to learn whether they can use processes."""

import _sandtab_js as js

if not js.canSuspend():
    raise ImportError("multiprocessing needs JavaScript Promise Integration (JSPI), which this browser lacks.")

from _sandtab.processes.semaphores import SemLock

__all__ = ["SemLock", "sem_unlink"]


def sem_unlink(name: str) -> None:
    """Semaphores here have no names to remove."""
