"""Finds a magic by its name and runs it. Those too small for a file of their own are defined here."""

import os
import re
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from types import FrameType
from typing import Any

from _sandtab import debugger, errors
from _sandtab.rich import figures
from _sandtab.rich.publish import publish_display_data

from . import capture, command_line, describe, files, handover, sql, timing
from .invocation import Invocation, UsageError


def call_line(name: str, line: str, caller: FrameType) -> Any:
    if name.startswith("%"):
        raise UsageError(f"%{name} must be the first line of its cell")
    if name not in LINE_MAGICS and name in CELL_MAGICS and not (handover.real and handover.real.find_line_magic(name)):
        raise UsageError(f"%{name} is a cell magic: write %%{name} on the first line of a cell")
    return LINE_MAGICS.get(name, hand_over)(Invocation(name, line, caller))


def call_cell(name: str, line: str, cell: str, caller: FrameType) -> Any:
    return CELL_MAGICS.get(name, hand_over)(Invocation(name, line, caller, cell))


def wrapper(name: str, line: str, caller: FrameType) -> AbstractContextManager[None]:
    return _WRAPPERS[name](Invocation(name, line, caller, ""))


def run_wrapped(call: Invocation) -> Any:
    """Runs Python code, and reports the time that it took (%time) or keeps its output in a variable (%%capture)."""
    tree = call.parse(call.line if call.cell is None else call.cell, is_body=call.cell is not None)
    with _WRAPPERS[call.name](call):
        return call.execute(tree)


def hand_over(call: Invocation) -> Any:
    """Has IPython run it. A line magic that cannot be had is only a warning, as a notebook often does without it."""
    try:
        real = handover.load()
        if not (real.find_line_magic if call.cell is None else real.find_cell_magic)(call.name):
            raise handover.Unavailable("IPython has no magic of that name.")
        if call.name == "load_ext" and not real.has_extension(call.line):
            raise handover.Unavailable("No such extension is installed.")
    except handover.Unavailable as why:
        if call.cell is not None:
            raise UsageError(f"%%{call.name} is unavailable in Sandtab, so the cell did not run. {why}") from None
        print(
            f"Warning: %{call.name} {call.line}".rstrip(),
            "is unavailable in Sandtab and was ignored.",
            why,
            file=sys.stderr,
        )
        return None
    return real.run_own_magic(call)


def debug(call: Invocation) -> None:
    """%debug [code]: opens the debugger where the last cell failed, or steps through the code."""
    if code := "\n".join(filter(None, (call.line, call.cell))):
        debugger.step_through(call.parse(code, is_body=not call.line), call.caller)
    elif error := getattr(sys, "last_exc", None):
        debugger.post_mortem(error)
    else:
        raise call.error("no cell has failed yet")


def matplotlib(call: Invocation) -> None:
    """%matplotlib [backend]: shows figures inline, whichever backend is named."""
    backend = call.line.partition("#")[0].strip()
    if backend not in ("", "inline"):
        print(f"Warning: the {backend} backend is unavailable in Sandtab. Figures are shown inline.", file=sys.stderr)
    figures.use_inline()


def config(call: Invocation) -> None:
    """%config InlineBackend.figure_format = "png" | "retina" | "jpeg" | "svg". Other settings are IPython's."""
    if match := re.match(r"InlineBackend\.figure_formats?\s*=([^#]*)", call.line):
        figures.set_format(*re.findall(r"\w+", match[1]))
    else:
        hand_over(call)


def env(call: Invocation) -> object:
    """%env [name[=value]]: lists, reads or sets environment variables."""
    name, *value = re.split(r"\s*=\s*|\s+", call.expanded(), maxsplit=1)
    if value:
        os.environ[name] = value[0]
        print(f"env: {name}={value[0]}")
        return None
    if name and name not in os.environ:
        raise call.error(f"{name} is not set")
    return os.environ[name] if name else dict(os.environ)


def pinfo(call: Invocation) -> None:
    """obj? describes an object, obj?? adds its source, and a * in the name lists the names that match."""
    name = call.line.lstrip("%")
    if name == call.line:
        print(describe.describe(name, call.names(), with_source=call.name == "pinfo2"))
    elif magic := LINE_MAGICS.get(name) or CELL_MAGICS.get(name):
        print(getattr(magic, "func", magic).__doc__)
    else:
        hand_over(call)


def xmode(call: Invocation) -> None:
    """%xmode [Plain | Context | Verbose | Minimal]: sets how much a traceback shows, or moves on to the next mode."""
    _, words = call.arguments()
    modes = errors.MODES
    mode = " ".join(words).capitalize() or modes[(modes.index(errors.mode) + 1) % len(modes)]
    if mode not in modes:
        raise call.error(f"{mode} is unavailable. The modes are {', '.join(modes)}")
    errors.mode = mode
    print("Exception reporting mode:", mode)


def show_as(mime_type: str, call: Invocation) -> None:
    """Shows the cell's text as that kind of markup."""
    publish_display_data({mime_type: call.cell, "text/plain": call.cell})


_WRAPPERS: dict[str, Callable[[Invocation], AbstractContextManager[None]]] = {
    "capture": capture.capturing,
    "time": lambda _: timing.stopwatch(),
}

LINE_MAGICS: dict[str, Callable[[Invocation], Any]] = {
    "cat": command_line.alias,
    "cd": files.cd,
    "config": config,
    "debug": debug,
    "env": env,
    "ls": command_line.alias,
    "matplotlib": matplotlib,
    "pinfo": pinfo,
    "pinfo2": pinfo,
    "pip": command_line.pip_magic,
    "pwd": files.pwd,
    "run": files.run,
    "sql": sql.sql,
    "sx": command_line.lines_of,
    "system": command_line.system,
    "time": run_wrapped,
    "timeit": timing.timeit,
    "xmode": xmode,
}

CELL_MAGICS: dict[str, Callable[[Invocation], Any]] = {
    "bash": command_line.script,
    "capture": run_wrapped,
    "debug": debug,
    "file": files.writefile,
    "html": partial(show_as, "text/html"),
    "javascript": partial(show_as, "application/javascript"),
    "js": partial(show_as, "application/javascript"),
    "latex": partial(show_as, "text/latex"),
    "markdown": partial(show_as, "text/markdown"),
    "sh": command_line.script,
    "sql": sql.sql,
    "svg": partial(show_as, "image/svg+xml"),
    "time": run_wrapped,
    "timeit": timing.timeit,
    "writefile": files.writefile,
}
