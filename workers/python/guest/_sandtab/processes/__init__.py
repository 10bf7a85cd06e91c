"""Child processes. This file only sets the ways in: the rest is imported when code first takes one."""

import asyncio
import functools
import os
import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

import _sandtab_js as js

from .. import hooks
from . import identity

_MOST_CORES = 8


def install() -> None:
    _defer(os, "pipe", "pipes")
    _defer(os, "system", "commands", "system_status")
    for name in ("create_subprocess_exec", "create_subprocess_shell"):
        _defer(asyncio.subprocess, name, "streams")
        setattr(asyncio, name, getattr(asyncio.subprocess, name))
    vars(os).update(fork=_refuse_fork, cpu_count=_cpu_count, process_cpu_count=_cpu_count)
    vars(os).update(getpid=identity.getpid, getppid=identity.getppid)
    hooks.after_import("subprocess", _patch_subprocess)
    hooks.after_import("multiprocessing", lambda _: _part("forking").install())
    hooks.after_import("joblib", lambda module: js.canSuspend() and _part("joblib_backend").install(module))


def forget_all() -> list[str]:
    """For a restored copy, whose children stayed behind. Returns sentences on what was lost."""
    children = sys.modules.get(f"{__name__}.children")
    count = children.forget_all() if children else 0
    return [f"Child processes that had not been waited for are gone ({count})."] if count else []


def _part(name: str) -> Any:
    return import_module(f"{__name__}.{name}")


def _defer(owner: object, name: str, part: str, function: str = "") -> None:
    @functools.wraps(getattr(owner, name))
    def call(*args: object, **options: object) -> object:
        real: Callable[..., object] = getattr(_part(part), function or name)
        return real(*args, **options)

    if isinstance(owner, ModuleType):
        call.__module__ = owner.__name__  # Where pickle will look for it.
    setattr(owner, name, call)


def _patch_subprocess(module: ModuleType) -> None:
    vars(module)["_can_fork_exec"] = True
    _defer(module.Popen, "_get_handles", "commands", "get_handles")


def _cpu_count() -> int:
    """Without JSPI there can be no pool, so libraries should plan for one core."""
    return min(int(js.coreCount()), _MOST_CORES) if js.canSuspend() else 1


def _refuse_fork() -> int:
    raise OSError("os.fork cannot copy a running stack in a browser. Use multiprocessing, whose children are forks.")
