"""pip as a process. A Python context runs it itself, whoever started it, since that is where packages must go."""

import _thread
import asyncio
from json import loads

import _sandtab_js as js

from _sandtab import host, wheels
from _sandtab.event_loop import loop
from _sandtab.processes import system

from . import pip

_tasks: set[asyncio.Task[None]] = set()


def start(pid: int, command_json: str) -> None:
    """The worker calls this. With JSPI it uses a thread, as the cell that waits for pip may be holding the loop."""
    command = loads(command_json)
    work = _run(pid, command["argv"], wheels.Caller(command["cwd"], command["env"], pid))
    if js.canSuspend():
        _thread.start_new_thread(host.block_on, (work,))
    else:
        _tasks.add(task := loop.create_task(work))
        task.add_done_callback(_tasks.discard)


def run_as_child(arguments: list[str]) -> None:
    """In any other context, what a child installs is pinned, and later children start with it."""
    try:
        print(*host.block_on(pip.pip(arguments), "pip"), sep="", end="")
    except Exception as error:
        raise SystemExit(f"ERROR: {error}") from None


async def _run(pid: int, arguments: list[str], caller: wheels.Caller) -> None:
    out, err = "", "pip was stopped\n"
    try:
        with wheels.caller.set(caller):
            out, err = "".join(await pip.pip(arguments)), ""
    except Exception as error:
        err = f"ERROR: {error}\n"
    finally:
        system.call("finishPip", pid, out, err)
