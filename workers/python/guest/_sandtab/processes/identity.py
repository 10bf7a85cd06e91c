"""Which process this is. A child sets these as it begins, which Emscripten's own `getpid` would not notice."""

import os

pid = os.getpid()
parent_pid = os.getppid()
is_child = False


def getpid() -> int:
    return pid


def getppid() -> int:
    return parent_pid
