"""Where a Python child begins: as a fork of its parent, or as a new `python` with a command line."""

import atexit
import gc
import io
import random
import sys
import threading
from contextlib import suppress
from functools import partial
from importlib import import_module
from json import loads
from typing import Any, NoReturn, cast

import _sandtab_js as js

from .. import alarms, errors, host, path_files, scheduler
from ..event_loop import can_block, loop
from ..threads import lifecycle
from . import children, identity, pipes


def main(launch_json: str) -> None:
    launch = loads(launch_json)
    identity.pid, identity.parent_pid, identity.is_child = launch["pid"], launch["parentPid"], True
    _forget_parent()
    pipes.install()
    stdin = pipes.open_file(0, closefd=False)
    vars(sys).update(stdin=stdin, __stdin__=stdin)
    if can_block():
        # Output then waits for a slow reader, and does not pile up in the pipe.
        for fd, stream in ((1, sys.__stdout__), (2, sys.__stderr__)):
            vars(cast(Any, stream).buffer.raw)["write"] = partial(pipes.write, fd)
    code = 1
    try:
        code = _run(launch)
    except BaseException as error:
        errors.print_exception(error)
    finally:
        _exit(code & 0xFF)


def _run(launch: dict[str, Any]) -> int:
    if "body" in launch:
        code = int(import_module(f"{__package__}.forking").bodies[launch["body"]]())
        atexit._run_exitfuncs()
        return code
    command = launch["command"]
    path_files.refresh()
    code = int(import_module(f"{__package__}.command_line").run(command["argv"], command["cwd"], command["env"]))
    threading._shutdown()  # type: ignore[attr-defined]
    atexit._run_exitfuncs()
    _flush_files()
    return code


def _forget_parent() -> None:
    """The image holds the parent's threads, tasks and waits, of which none may go on here."""
    lifecycle.forget_all()
    scheduler.main.waiters.clear()
    scheduler.main.errands.clear()
    scheduler.main.is_preempted = False
    scheduler.on_main_free.clear()
    alarms.cancel()
    loop.forget_everything()
    loop.enter()
    children.disown_all()
    random.seed()


def _flush_files() -> None:
    """A desktop's Python closes the files that a script left open."""
    for value in gc.get_objects():
        if type(value) in (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom):
            with suppress(OSError, ValueError):
                value.flush()


def _exit(code: int) -> NoReturn:
    host.flush()
    js.systemCall("exit", f"[{int(code)}]")
    # The worker is ended from outside, which is quickest while it is idle.
    while True:
        if can_block():
            scheduler.Waiter().wait()
        js.pause(1000)
