"""The standard library's `resource`, which Pyodide leaves out, as far as a browser can tell or allow."""

import time
from typing import NamedTuple

import _sandtab_js as js

error = OSError

RUSAGE_SELF, RUSAGE_CHILDREN, RUSAGE_THREAD = 0, -1, 1
RLIMIT_CPU, RLIMIT_FSIZE, RLIMIT_DATA, RLIMIT_STACK, RLIMIT_CORE = range(5)
RLIMIT_RSS, RLIMIT_NPROC, RLIMIT_NOFILE, RLIMIT_MEMLOCK, RLIMIT_AS = range(5, 10)
RLIM_INFINITY = -1

_MOST_OPEN_FILES = 4096


class struct_rusage(NamedTuple):
    ru_utime: float = 0.0
    ru_stime: float = 0.0
    ru_maxrss: int = 0
    ru_ixrss: int = 0
    ru_idrss: int = 0
    ru_isrss: int = 0
    ru_minflt: int = 0
    ru_majflt: int = 0
    ru_nswap: int = 0
    ru_inblock: int = 0
    ru_oublock: int = 0
    ru_msgsnd: int = 0
    ru_msgrcv: int = 0
    ru_nsignals: int = 0
    ru_nvcsw: int = 0
    ru_nivcsw: int = 0


def getrusage(who: int, /) -> struct_rusage:
    """The heap's size in kB, and `time.process_time`. Nothing else is measured, and nothing of children."""
    if who not in (RUSAGE_SELF, RUSAGE_CHILDREN, RUSAGE_THREAD):
        raise ValueError("invalid who parameter")
    if who == RUSAGE_CHILDREN:
        return struct_rusage()
    return struct_rusage(ru_utime=time.process_time(), ru_maxrss=js.heapBytes() // 1024)


def getrlimit(resource: int, /) -> tuple[int, int]:
    if resource not in range(RLIMIT_AS + 1):
        raise ValueError("invalid resource specified")
    limits = {RLIMIT_AS: js.heapLimit(), RLIMIT_DATA: js.heapLimit(), RLIMIT_NOFILE: _MOST_OPEN_FILES, RLIMIT_CORE: 0}
    limit = limits.get(resource, RLIM_INFINITY)
    return limit, limit


def setrlimit(resource: int, limits: tuple[int, int], /) -> None:
    if tuple(limits) != getrlimit(resource):
        raise ValueError("not allowed to change a limit: the page sets them, with memoryLimitMb and timeoutMs")


def getpagesize() -> int:
    return 2**16
