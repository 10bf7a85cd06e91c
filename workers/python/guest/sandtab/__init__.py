"""What Python code in a Sandtab context can ask of it: rich output, forms, and the page's functions."""

import json
from typing import Any

from _sandtab import host
from _sandtab.rich.bundles import to_json
from _sandtab.rich.markup import HTML, Markdown
from _sandtab.rich.publish import clear_output, display

from .forms import UI, Field

__all__ = ["HTML", "UI", "Field", "Markdown", "call", "clear_output", "display"]


async def call(name: str, args: object = None) -> Any:
    """Calls one of the functions that the page gave this context, with JSON in and out."""
    if not isinstance(name, str):
        raise TypeError(f"call() takes a function's name, not {type(name).__name__}")
    return json.loads(await host.call(name, to_json(args, f"The argument of {name}")))
