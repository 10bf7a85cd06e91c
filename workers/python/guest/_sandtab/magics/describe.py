"""obj? and obj??."""

import builtins
import fnmatch
import inspect
from collections.abc import Callable
from functools import reduce
from typing import Any

from _sandtab.previews import preview


def describe(path: str, names: dict[str, Any], *, with_source: bool) -> str:
    visible = vars(builtins) | names
    owner, dot, last = path.rpartition(".")
    try:
        if "*" in last:
            candidates = dir(_look_up(owner, visible)) if owner else visible
            public = (name for name in candidates if last.startswith("_") or not name.startswith("_"))
            return "\n".join(owner + dot + name for name in sorted(fnmatch.filter(public, last)))
        value = _look_up(path, visible)
    except AttributeError:
        return f"Object `{path}` not found."

    source = _attempt(inspect.getsource, value) if with_source else None
    signature = _attempt(inspect.signature, value)
    is_definition = inspect.isroutine(value) or inspect.isclass(value)
    facts = {
        "Signature": signature and f"{path}{signature}",
        "Type": type(value).__name__,
        "String form": None if is_definition else preview(value),
        "Length": _attempt(len, value),
        "File": _attempt(inspect.getfile, value),
    }
    lines = [f"{label + ':':<13}{fact}" for label, fact in facts.items() if fact]
    lines.append(
        f"Source:\n{source.rstrip()}" if source else f"Docstring:\n{inspect.getdoc(value) or '<no docstring>'}"
    )
    return "\n".join(lines)


def _look_up(path: str, names: dict[str, Any]) -> Any:
    first, *rest = path.split(".")
    if first not in names:
        raise AttributeError(first)
    return reduce(getattr, rest, names[first])


def _attempt(ask: Callable[[Any], object], value: object) -> str | None:
    try:
        return str(ask(value))
    except Exception:
        return None
