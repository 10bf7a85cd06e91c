"""Finds a magic by its name and runs it. Those too small for a file of their own are defined here."""

import os
import re
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from types import FrameType
from typing import Any

from _sandtab.rich import figures
from _sandtab.rich.publish import publish_display_data

from . import capture, command_line, describe, files, timing
from .invocation import Invocation, UsageError


def call_line(name: str, line: str, caller: FrameType) -> Any:
    if name.startswith("%"):
        raise UsageError(f"%{name} must be the first line of its cell")
    if name not in LINE_MAGICS and name in CELL_MAGICS:
        raise UsageError(f"%{name} is a cell magic: write %%{name} on the first line of a cell")
    return LINE_MAGICS.get(name, ignore)(Invocation(name, line, caller))


def call_cell(name: str, line: str, cell: str, caller: FrameType) -> Any:
    if name not in CELL_MAGICS:
        known = ", ".join(f"%%{name}" for name in CELL_MAGICS)
        raise UsageError(f"%%{name} is unavailable in Sandtab, so the cell did not run. The cell magics are {known}.")
    return CELL_MAGICS[name](Invocation(name, line, caller, cell))


def wrapper(name: str, line: str, caller: FrameType) -> AbstractContextManager[None]:
    return _WRAPPERS[name](Invocation(name, line, caller, ""))


def run_wrapped(call: Invocation) -> Any:
    """Runs Python code, and reports the time that it took (%time) or keeps its output in a variable (%%capture)."""
    tree = call.parse(call.line if call.cell is None else call.cell, is_body=call.cell is not None)
    with _WRAPPERS[call.name](call):
        return call.execute(tree)


def ignore(call: Invocation) -> None:
    """Has no effect in Sandtab."""
    print(f"Warning: %{call.name} {call.line}".rstrip(), "is unavailable in Sandtab and was ignored.", file=sys.stderr)


def matplotlib(call: Invocation) -> None:
    """%matplotlib [backend]: shows figures inline, whichever backend is named."""
    backend = call.line.partition("#")[0].strip()
    if backend not in ("", "inline"):
        print(f"Warning: the {backend} backend is unavailable in Sandtab. Figures are shown inline.", file=sys.stderr)
    figures.use_inline()


def config(call: Invocation) -> None:
    """%config InlineBackend.figure_format = "png" | "retina" | "jpeg" | "svg". Other settings are ignored."""
    if match := re.match(r"InlineBackend\.figure_formats?\s*=([^#]*)", call.line):
        figures.set_format(*re.findall(r"\w+", match[1]))
    else:
        ignore(call)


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
        print(f"{call.line} is unavailable in Sandtab.")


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
    "env": env,
    "ls": command_line.alias,
    "matplotlib": matplotlib,
    "pinfo": pinfo,
    "pinfo2": pinfo,
    "pip": command_line.alias,
    "pwd": files.pwd,
    "run": files.run,
    "sx": command_line.lines_of,
    "system": command_line.system,
    "time": run_wrapped,
    "timeit": timing.timeit,
}

CELL_MAGICS: dict[str, Callable[[Invocation], Any]] = {
    "capture": run_wrapped,
    "file": files.writefile,
    "html": partial(show_as, "text/html"),
    "javascript": partial(show_as, "application/javascript"),
    "js": partial(show_as, "application/javascript"),
    "latex": partial(show_as, "text/latex"),
    "markdown": partial(show_as, "text/markdown"),
    "svg": partial(show_as, "image/svg+xml"),
    "time": run_wrapped,
    "timeit": timing.timeit,
    "writefile": files.writefile,
}
