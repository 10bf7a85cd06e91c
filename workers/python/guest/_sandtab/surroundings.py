"""Python learns the time, its zone and its language as it starts, and a shared image started elsewhere and long ago."""

import _imp
import logging
import os
import time

import _sandtab_js as js

_started_ns = time.monotonic_ns()


def install() -> None:
    vars(time).update(process_time=process_time, process_time_ns=process_time_ns)


def adopt() -> None:
    """Call it in each new copy of a shared image."""
    global _started_ns
    _started_ns = time.monotonic_ns()
    vars(logging)["_startTime"] = time.time_ns()
    os.environ["LANG"] = f"{js.language().replace('-', '_', 1)}.UTF-8"
    assert time.__spec__ is not None
    fresh = _imp.create_builtin(time.__spec__)
    _imp.exec_builtin(fresh)
    vars(time).update({name: vars(fresh)[name] for name in ("timezone", "altzone", "daylight", "tzname")})


def process_time_ns() -> int:
    """A browser hides processor time. The C library's stand-in overflows 36 minutes after the image was made."""
    return time.monotonic_ns() - _started_ns


def process_time() -> float:
    return process_time_ns() / 1e9
