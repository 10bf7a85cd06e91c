"""The functions that SQLite has gained since 3.39, which is the release in Pyodide."""

import _sqlite3
import functools
import re
from collections.abc import Callable
from datetime import datetime, timedelta
from types import ModuleType
from typing import Any

type Value = int | float | str | bytes | None

_MOST_IIF_ARGUMENTS = 21
_escape = re.compile(r"\\(?:\\|u?([0-9a-fA-F]{4})|\+([0-9a-fA-F]{6})|U([0-9a-fA-F]{8})|(.?))", re.DOTALL)
_json_token = re.compile(r'"(?:[^"\\]|\\.)*"|\[\]|\{\}|[][{},:]')


def adapt(dbapi: ModuleType) -> None:
    connect = dbapi.connect

    @functools.wraps(connect)
    def connect_with_functions(*args: Any, **options: Any) -> Any:
        connection = connect(*args, **options)
        add_functions(connection)
        return connection

    vars(dbapi)["connect"] = connect_with_functions


def add_functions(connection: Any) -> None:
    for name, function, counts in _SCALARS:
        for count in counts:
            connection.create_function(name, count, function, deterministic=name != "timediff")
    connection.create_window_function("string_agg", 2, _StringAgg)


@functools.cache
def _plain_connection() -> Any:
    return _sqlite3.Connection(":memory:", check_same_thread=False)


def evaluate(expression: str, *values: Value) -> Any:
    """Leaves conversions to SQLite, whose rules are its own."""
    return _plain_connection().execute(f"select {expression}", values).fetchone()[0]


def _text(value: Value) -> str:
    if isinstance(value, float | bytes):
        value = evaluate("cast(? as text)", value)
    return "" if value is None else str(value)


def _concat_ws(separator: Value, first: Value, *rest: Value) -> str | None:
    return None if separator is None else _text(separator).join(_text(it) for it in (first, *rest) if it is not None)


def _octet_length(value: Value) -> int | None:
    return None if value is None else len(value if isinstance(value, bytes) else _text(value).encode())


def _unhex(digits: Value, ignored: Value = "") -> bytes | None:
    if digits is None or ignored is None:
        return None
    pairs = re.findall(r"([0-9a-fA-F]{2})|(.)", _text(digits), re.DOTALL)
    allowed = set(_text(ignored)).difference("0123456789abcdefABCDEF")
    is_valid = all(pair or other in allowed for pair, other in pairs)
    return bytes.fromhex("".join(pair for pair, _ in pairs)) if is_valid else None


def _iif(*values: Value) -> Value:
    for condition, value in zip(values[::2], values[1::2], strict=False):
        if evaluate("? is true", condition) if isinstance(condition, str | bytes) else condition:
            return value
    return values[-1] if len(values) % 2 else None


def _unistr(value: Value) -> str | None:
    def unescape(match: re.Match[str]) -> str:
        if match[4] is not None:
            raise ValueError("invalid Unicode escape")
        return chr(int(match[match.lastindex], 16)) if match.lastindex else "\\"

    return None if value is None else _escape.sub(unescape, _text(value))


def _json_pretty(value: Value, indent: Value = None) -> str | None:
    step, depth = "    " if indent is None else _text(indent), 0

    def lay_out(match: re.Match[str]) -> str:
        nonlocal depth
        token = match[0]
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if token in ("[", "{", ","):
            return f"{token}\n{step * depth}"
        return f"\n{step * depth}{token}" if token in ("]", "}") else ": " if token == ":" else token

    return None if value is None else _json_token.sub(lay_out, evaluate("json(?)", value))


def _timediff(end_value: Value, start_value: Value) -> str | None:
    """Whole months go first. A day that a month lacks runs over into the next, as in SQLite's date arithmetic."""
    texts = [evaluate("strftime('%Y-%m-%d %H:%M:%f', ?)", value) for value in (end_value, start_value)]
    if None in texts:
        return None
    end, start = map(datetime.fromisoformat, texts)
    sign = 1 if end >= start else -1

    def left_after(months: int) -> timedelta:
        year, month = divmod(start.year * 12 + start.month - 1 + sign * months, 12)
        return sign * (end - start.replace(year, month + 1, 1) - timedelta(start.day - 1))

    months = abs((end.year - start.year) * 12 + end.month - start.month)
    while (left := left_after(months)) < timedelta():
        months -= 1
    clock = (datetime.min + left).time().isoformat("milliseconds")
    return f"{'+' if sign > 0 else '-'}{months // 12:04}-{months % 12:02}-{left.days:02} {clock}"


class _StringAgg:
    """`group_concat` under the standard's name. Each value but the first follows the separator of its own row."""

    def __init__(self) -> None:
        self._rows: list[tuple[str, str]] = []
        self._first = 0

    def step(self, value: Value, separator: Value) -> None:
        if value is not None:
            self._rows.append((_text(separator), _text(value)))

    def inverse(self, value: Value, _separator: Value) -> None:
        self._first += value is not None

    def value(self) -> str | None:
        parts = [part for row in self._rows[self._first :] for part in row]
        return "".join(parts[1:]) if parts else None

    finalize = value


# SQLite's own `iif` keeps the three arguments that it knows.
_SCALARS: list[tuple[str, Callable[..., Value], list[int]]] = [
    ("concat", lambda first, *rest: _concat_ws("", first, *rest), [-1]),
    ("concat_ws", _concat_ws, [-1]),
    ("if", _iif, [-1]),
    ("iif", _iif, [2, *range(4, _MOST_IIF_ARGUMENTS + 1)]),
    ("json_pretty", _json_pretty, [1, 2]),
    ("octet_length", _octet_length, [1]),
    ("timediff", _timediff, [2]),
    ("unhex", _unhex, [1, 2]),
    ("unistr", _unistr, [1]),
]
