"""What the worker calls. Importing it sets the interpreter up."""

import asyncio
import gc
import linecache
import os
import sys
from contextlib import nullcontext, suppress
from importlib import import_module
from json import dumps, loads
from typing import Any

import _sandtab_js as js

from . import (
    alarms,
    debugger,
    desktop,
    errors,
    event_loop,
    functions,
    history,
    host,
    imports,
    introspect,
    jobs,
    late_library,
    learning,
    listeners,
    magics,
    parents,
    parts,
    path_files,
    processes,
    recovery,
    rich,
    runners,
    scheduler,
    seeds,
    shell,
    stopping,
    streams,
    surroundings,
    tables,
    threads,
    usage,
    working_folder,
)
from .event_loop import loop
from .jobs import Outcome

for _part in (
    magics,
    history,
    event_loop,
    runners,
    stopping,
    streams,
    desktop,
    surroundings,
    threads,
    alarms,
    debugger,
    processes,
    imports,
    late_library,
    learning,
    rich,
    tables,
):
    _part.install()

adopt = surroundings.adopt
cancel = stopping.cancel_job
run_thread = threads.run

# Nearly all who import the first go on to import the second, which takes the longer.
_PRELOADED_WITH = {"matplotlib": "matplotlib.pyplot"}
_CLEAN_UP_SECONDS = 1


def start(job_json: str) -> None:
    """Begins a `Task`, or one of the worker's own jobs. Its outcome goes to the bridge's `finish`."""
    job = loads(job_json)
    if job["kind"] == "cell" or job["kind"].startswith("session"):
        bindings = shell.Bindings()
        jobs.start(lambda: _perform(job), job.get("runId"), lambda: _report_names(job, bindings))
    else:
        jobs.start(lambda: _perform(job), job.get("runId"))


def _report_names(job: dict[str, Any], bindings: shell.Bindings) -> Outcome:
    names = bindings.changes()
    if job.get("trackNames"):
        # A cell that has run must not fail for want of memory or stack to look it over.
        with suppress(MemoryError, RecursionError):
            changed = names["bound"] + names["deleted"]
            return {"names": names, "usage": usage.of_cell(job["code"], changed, bindings)}
    return {"names": names}


def tick() -> None:
    if loop.turn(jobs.run_step):
        _leave()


def ring() -> None:
    """The alarm is due. A main thread that is running or waiting calls the handler itself."""
    alarms.ring_if_due()
    if not scheduler.main.waiters and not scheduler.main.is_preempted:
        loop.call_soon(scheduler.run_errands, None)


def deliver(topic: str, data_json: str, *buffers: Any) -> str:
    """Calls the listeners of a message, whether or not a job is under way. Returns what `Engine.deliver` does."""
    scheduler.wait_for_main()
    loop.enter()
    bindings = shell.Bindings()
    tasks = listeners.notify(topic, data_json, [buffer.to_bytes() for buffer in buffers])
    stopping.end_step()
    _leave()
    if tasks:
        finished = asyncio.gather(*tasks, return_exceptions=True)
        finished.add_done_callback(lambda _: js.finished(dumps(bindings.changes())))
    return dumps({"names": bindings.changes(), "unfinished": bool(tasks)})


def _leave() -> None:
    """Whatever enters Python next, such as a callback from JavaScript, starts with empty streams and no parent."""
    host.flush()
    parents.switch_to(None)


def has_work() -> bool:
    return bool(threads.at_work() or asyncio.all_tasks(loop))


async def _end_work() -> None:
    tasks = asyncio.all_tasks(loop)
    for task in tasks:
        task.cancel()
    stopping.end_threads(threads.at_work())
    await threads.let_stopped_ones_end()
    if tasks:
        await asyncio.wait(tasks, timeout=_CLEAN_UP_SECONDS)


def freeze() -> None:
    """Before a shared image is made. The collector leaves frozen objects alone, so checkpoints share their pages."""
    gc.collect()
    gc.freeze()


def open_context(losses_json: str) -> str:
    """`losses` is null for a new context. Returns the `OpenReport`."""
    loop.enter()
    parents.begin_run(None)
    if losses := loads(losses_json):
        return dumps(recovery.settle_checkpoint(losses["files"], losses["objects"], losses["open"]))
    sys.path[:0] = ["", host.WORKSPACE]
    os.environ.update(host.ENVIRONMENT)
    learning.count_from_here()
    seeds.reseed()
    return dumps({"lostNames": [], "notes": []})


async def _perform(job: dict[str, Any]) -> Outcome:
    if "runId" in job:
        parents.begin_run(job["runId"])
    streams.reset()
    imports.forget_answers()
    path_files.refresh_if_changed()
    if "runId" in job and job["kind"] != "cell":
        await late_library.arrival()
    match job["kind"]:
        case "cell":
            functions.offer(job.get("catalog", "[]"))
            with working_folder.entered(job.get("folder")):
                return await _run_cell(job)
        case "complete":
            return {"value": introspect.complete(shell.namespace, job["code"], job["cursor"])}
        case "help":
            return {"value": import_module("_sandtab.help_text").describe(shell.namespace, job["expression"])}
        case "variables":
            return {"value": introspect.variables(shell.namespace)}
        case "end-work":
            await _end_work()
        case "install":
            await import_module("_sandtab.packages").install(job["requirements"])
        case "chore":
            return {"value": await import_module("_sandtab.learning.chores").perform(job["job"])}
        case "carry":
            return {"value": await import_module("_sandtab.carrying.steps").perform(job["job"])}
        case "preload":
            await _preload(job["modules"])
        case "rehearse":
            await shell.run_cell("pass\nNone", 0)
            del linecache.cache["<cell 0>"]
        case "session-start":
            return {"session": await _session().start(job["filePath"], job["funcName"], job["paramsJson"])}
        case "session-resume":
            return {"session": await _session().resume(job["answersJson"])}
        case "session-cancel":
            return {"session": await _session().cancel()}
    return {}


async def _run_cell(job: dict[str, Any]) -> Outcome:
    with (await parts.load("steps")).recording() if job.get("steps") else nullcontext():
        if path := job.get("script"):
            await (await parts.load("scripts")).run(job["code"], path)
            return {}
        return await shell.run_cell(job["code"], job["executionCount"])


async def _preload(modules: list[str]) -> None:
    """A package may name modules that do not import here. That is for the cell that wants one to find out."""
    for name in modules:
        try:
            import_module(_PRELOADED_WITH.get(name, name))
        except Exception as error:
            errors.print_exception(error)


def _session() -> Any:
    return import_module("_sandtab.session")
