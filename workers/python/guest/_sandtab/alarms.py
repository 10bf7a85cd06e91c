"""`signal.alarm` and `signal.setitimer`. As on a desktop, the handler runs in the main thread."""

import math
import operator
import signal
import time
from types import FrameType

import _sandtab_js as js

from . import scheduler

_due_at = math.inf
_interval = 0.0


class ItimerError(OSError):
    __module__ = "signal"


def install() -> None:
    vars(signal).update(alarm=alarm, setitimer=setitimer, getitimer=getitimer, ItimerError=ItimerError)
    vars(signal).update(ITIMER_REAL=0, ITIMER_VIRTUAL=1, ITIMER_PROF=2)
    scheduler.checks.append(ring_if_due)


def alarm(seconds: int, /) -> int:
    """Arranges for SIGALRM to arrive after that many seconds. Returns how many the last alarm had left."""
    return math.ceil(setitimer(0, operator.index(seconds))[0])


def setitimer(which: int, seconds: float, interval: float = 0.0, /) -> tuple[float, float]:
    """Arranges for SIGALRM to arrive after `seconds`, and then at every `interval`. Returns the last such pair."""
    global _due_at, _interval
    before = getitimer(which)
    if not (seconds >= 0 and interval >= 0):
        raise ItimerError("a timer's delay and interval must not be negative")
    _due_at, _interval = (time.monotonic() + seconds, float(interval)) if seconds else (math.inf, 0.0)
    js.setAlarm(seconds * 1000 if seconds else None)
    return before


def getitimer(which: int, /) -> tuple[float, float]:
    if which != 0:
        raise ItimerError("only ITIMER_REAL is available, as a browser has no CPU clock")
    return 0.0 if _due_at == math.inf else max(_due_at - time.monotonic(), 1e-6), _interval


def cancel() -> bool:
    """Whether one was set."""
    return _due_at != math.inf and bool(setitimer(0, 0))


def ring_if_due() -> None:
    if _due_at != math.inf and time.monotonic() >= _due_at:
        setitimer(0, _interval, _interval)
        if _call_handler not in scheduler.main.errands:
            scheduler.main.send(_call_handler)


def _call_handler(frame: FrameType | None) -> None:
    handler = signal.getsignal(signal.SIGALRM)
    if callable(handler):
        handler(signal.SIGALRM, frame)
    elif handler != signal.SIG_IGN:
        raise SystemExit("Alarm clock")
