"""Has `multiprocessing` start every child as a fork: a new worker that boots from an image of this heap."""

import atexit
import multiprocessing
import os
import sys
import time
from collections.abc import Callable
from contextvars import copy_context
from importlib import import_module
from typing import Any

from . import children, system

bodies: dict[int, Callable[[], int]] = {}
"""What each child that is being started will run. It finds its own in its copy of the heap."""
shared_regions: list[tuple[int, int]] = []
"""The address and length of each arena of `Value` and `Array`."""


def install() -> None:
    time.sleep.__module__ = "time"  # Where pickle will look for it, when a pool is given it.
    context: Any = multiprocessing.context
    for process in (context.ForkProcess, context.SpawnProcess, context.ForkServerProcess):
        process._Popen = staticmethod(_start)
        process._after_fork = staticmethod(context.process.BaseProcess._after_fork)
    context._default_context._default_context = context._concrete_contexts["fork"]
    context.ForkServerContext._check_available = lambda _: None


def _start(process: Any) -> Any:
    from multiprocessing import popen_fork

    system.require_blocking("Starting a process")
    popen: Any = popen_fork.Popen
    popen._launch, popen.poll = _launch, _poll
    return popen(process)


def _launch(popen: Any, process: Any) -> None:
    util: Any = import_module("multiprocessing.util")
    # Each side learns that the other has ended when its pipe closes.
    sentinel, held_by_child = os.pipe()
    parent_sentinel, held_by_parent = os.pipe()
    context = copy_context()

    def body() -> int:
        atexit._clear()
        atexit.register(util._exit_function)
        os.close(sentinel)
        os.close(held_by_parent)
        sys.stdout, sys.stderr = sys.__stdout__, sys.__stderr__
        code: int = context.run(process._bootstrap, parent_sentinel=parent_sentinel)
        return code

    bodies[id(body)] = body
    try:
        popen.pid = children.adopt(system.call("fork", id(body), shared_regions))
    except BaseException:
        util.close_fds(sentinel, held_by_parent)
        raise
    finally:
        del bodies[id(body)]
        util.close_fds(held_by_child, parent_sentinel)
    popen.finalizer = util.Finalize(popen, util.close_fds, (sentinel, held_by_parent))
    popen.sentinel = sentinel


def _poll(popen: Any, flag: int = os.WNOHANG) -> Any:
    if popen.returncode is None:
        popen.returncode = children.wait(popen.pid, 0 if flag & os.WNOHANG else None)
    return popen.returncode
