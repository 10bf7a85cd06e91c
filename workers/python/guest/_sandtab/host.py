"""What guest code may ask of the page."""

import sys
from collections.abc import Awaitable, Mapping
from contextlib import suppress
from json import dumps, loads
from typing import Any

import _sandtab_js as js

from .event_loop import block_on

__all__ = ["WORKSPACE", "ask", "block_on", "call", "clear_output", "display", "flush", "update_display"]

WORKSPACE = "/workspace"

type Bundle = Mapping[str, object]


def flush() -> None:
    """Sends on what the standard streams hold, so that what follows comes after it."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):  # User code may have closed or replaced either.
            stream.flush()
    js.flush()


def display(data: Bundle, metadata: Bundle) -> None:
    flush()
    js.display(encode_bundle(data, metadata))


def update_display(display_id: str, data: Bundle, metadata: Bundle) -> None:
    flush()
    js.updateDisplay(display_id, encode_bundle(data, metadata))


def clear_output(wait: bool) -> None:
    flush()
    js.clearOutput(bool(wait))


def encode_bundle(data: Bundle, metadata: Bundle) -> str:
    """Raises TypeError or ValueError for what JSON cannot hold, NaN included."""
    return dumps({"data": dict(data), "metadata": dict(metadata)}, allow_nan=False)


async def call(name: str, args_json: str) -> str:
    """Calls one of the context's `functions`."""
    flush()
    result: str = await ask(js.call(name, args_json))
    return result


async def ask(request: Awaitable[str]) -> Any:
    """The answer to a request made through the bridge. A failure is a RuntimeError with the page's message."""
    reply = loads(await request)
    if "error" in reply:
        raise RuntimeError(reply["error"])
    return reply.get("value")
