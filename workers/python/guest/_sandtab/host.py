"""What guest code may ask of the page."""

from collections.abc import Awaitable, Mapping
from json import dumps, loads
from typing import Any

import _sandtab_js as js
from pyodide.ffi import to_js

from .event_loop import block_on
from .parents import flush

__all__ = ["WORKSPACE", "ask", "block_on", "call", "clear_output", "display", "flush", "send", "update_display"]

WORKSPACE = "/workspace"
ENVIRONMENT = {"PWD": WORKSPACE, "PATH": "/usr/local/bin:/usr/bin:/bin"}

type Bundle = Mapping[str, object]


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


def send(topic: str, data_json: str, buffers: list[bytes]) -> None:
    """Raises RuntimeError for a message that is past the limits."""
    flush()
    if refusal := js.send(topic, data_json, *map(to_js, buffers)):
        raise RuntimeError(refusal)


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
