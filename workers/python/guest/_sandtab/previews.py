"""One-line descriptions of values, at a cost that does not grow with their size."""

import dataclasses
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

_MAX_CHARS = 120
_BRACKETS: dict[type, str] = {list: "[]", tuple: "()", set: "{}", frozenset: "{}", dict: "{}", deque: "[]"}


type StandIn = Callable[[Any], str | dict[str, object] | None]


def preview(value: object, stand_in: StandIn = lambda _: None) -> str:
    """`stand_in` may give the text of an object that is no container, or the attributes by which to show it."""
    text = ""
    try:
        for piece in _pieces(value, frozenset(), stand_in):
            text += piece
            if len(text) > _MAX_CHARS:
                return text[: _MAX_CHARS - 1] + "…"
    except Exception as error:
        return f"<{type(value).__name__}: its repr raised {type(error).__name__}>"
    return text


def _pieces(value: Any, parents: frozenset[int], stand_in: StandIn) -> Iterator[str]:
    """The repr, a little at a time, so that the caller can stop when it has enough."""
    kind = type(value)
    # Most of what containers hold is of these kinds, and the tests below take many times as long as its repr.
    if kind is int or kind is str or kind is float or kind is bool or value is None:
        yield _leaf(value)
        return
    base: Any = next((base for base in _BRACKETS if issubclass(kind, base)), None)
    inside = parents | {id(value)}
    if id(value) in parents:
        yield "..."
    elif issubclass(kind, tuple) and hasattr(kind, "_fields"):
        yield from _record(kind, zip(kind._fields, value, strict=False), inside, stand_in)
    elif base and base.__len__(value) > 0:
        is_literal = kind in (list, tuple, set, dict)
        yield ("" if is_literal else f"{kind.__name__}(") + _BRACKETS[base][0]
        for index, item in enumerate(dict.items(value) if base is dict else base.__iter__(value)):
            yield ", " if index else ""
            if base is dict:
                key, item = item
                yield from _pieces(key, inside, stand_in)
                yield ": "
            yield from _pieces(item, inside, stand_in)
        yield ("," if kind is tuple and len(value) == 1 else "") + _BRACKETS[base][1] + ("" if is_literal else ")")
    elif dataclasses.is_dataclass(kind) and hasattr(kind.__repr__, "__wrapped__"):  # Its repr is the generated one.
        names = (field.name for field in dataclasses.fields(kind) if field.repr)
        yield from _record(kind, ((name, getattr(value, name)) for name in names), inside, stand_in)
    elif isinstance(other := stand_in(value), dict):
        yield from _record(kind, other.items(), inside, stand_in)
    else:
        yield other or _leaf(value)


def _record(
    kind: type, fields: Iterable[tuple[str, object]], parents: frozenset[int], stand_in: StandIn
) -> Iterator[str]:
    yield f"{kind.__name__}("
    for index, (name, value) in enumerate(fields):
        yield f"{', ' if index else ''}{name}="
        yield from _pieces(value, parents, stand_in)
    yield ")"


def _leaf(value: Any) -> str:
    if type(value) in (str, bytes, bytearray):
        return repr(value[: _MAX_CHARS + 1])
    if type(value) is int:
        return f"<int of {value.bit_length():,} bits>" if value.bit_length() > 4 * _MAX_CHARS else repr(value)
    if is_instance(value, "pandas", "DataFrame"):
        columns = ", ".join(map(str, islice(value.columns, _MAX_CHARS)))
        return f"{len(value):,} rows, {len(value.columns):,} columns: {columns}"
    if is_instance(value, "pandas", "Series") or (is_instance(value, "numpy", "ndarray") and value.size > 20):
        return f"{value.dtype}, shape {value.shape}"
    return " ".join(repr(value)[: 10 * _MAX_CHARS].split())


def is_instance(value: object, module_name: str, class_name: str) -> bool:
    """Tests for a library's class without importing the library."""
    kind = getattr(sys.modules.get(module_name), class_name, None)
    return isinstance(kind, type) and issubclass(type(value), kind)
