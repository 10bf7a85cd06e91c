"""The codes and modifiers that SQLite's date functions have gained since 3.39, where each gives NULL.

Functions in Python are slow, so a connection gets them only once it meets a statement that may need them. They put
each newer thing in older terms, and leave the calendar to SQLite.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from .sqlite_functions import evaluate

_FUNCTIONS = ("date", "time", "datetime", "julianday", "unixepoch", "strftime")
_CALL = re.compile(rf"\b({'|'.join(_FUNCTIONS)})[\"`\]]?(?:\s|/\*.*?\*/|--[^\n]*\n)*\(", re.IGNORECASE | re.DOTALL)
_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*]|--[^\n]*|/\*.*?\*/|[(),]""", re.DOTALL)
_LITERAL = re.compile(r"\s*'(?:[^']|'')*'\s*")
_NEWER = re.compile(r"%[eFGgIklpPRTuUV]|(?i:subsec|ceiling|floor)|'[+-]\d{4,5}-")
_SHIFT = re.compile(r"([+-])(\d{4,5})-(\d\d)-(\d\d)(?:\s(\d\d:\d\d.*))?")
_BY_UNIT = re.compile(r"([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d\d?)?)\s+(second|minute|hour|day|month|year)s?")
_WRITTEN_DAY = re.compile(r"-?\d{4}-\d\d-\d\d")
_WRITTEN_FRACTION = re.compile(r"(?<=:\d\d)\.\d+")
_READINGS = ("auto", "julianday", "unixepoch")
_SUBSECONDS = ("subsec", "subsecond")
_WITH_SUBSECONDS = {"time": "%H:%M:%f", "datetime": "%Y-%m-%d %H:%M:%f"}
_UNIX_EPOCH_MS = 210_866_760_000_000
_DAY_MS = 86_400_000


def may_need_newer(sql: str) -> bool:
    """It does not if every format and modifier of its date functions is written out, and is an older one."""
    for call in _CALL.finditer(sql):
        arguments = [*_arguments(sql, call.end())]
        time_place = int(call[1].lower() == "strftime")
        for place, argument in enumerate(arguments):
            if _NEWER.search(argument) if _LITERAL.fullmatch(argument) else place != time_place:
                return True
    return False


def _arguments(sql: str, start: int) -> Iterator[str]:
    depth = 0
    for token in _TOKEN.finditer(sql, start):
        if depth == 0 and token[0] in ",)":
            yield sql[start : token.start()]
            start = token.end()
        depth += (token[0] == "(") - (token[0] == ")")
        if depth < 0:
            return


def add_functions(connection: Any) -> None:
    for name in _FUNCTIONS:
        connection.create_function(name, -1, partial(_call, name), deterministic=True)


def _older(function: str, *arguments: Any) -> Any:
    return evaluate(f"{function}({','.join('?' * len(arguments))})", *arguments)


def _call(name: str, *values: Any) -> Any:
    if (answer := _older(name, *values)) is not None or None in values or not values:
        return answer
    pattern, *rest = values if name == "strftime" else (None, *values)
    time, *modifiers = rest or ["now"]
    is_exact = any(str(each).lower() in _SUBSECONDS for each in rest)
    try:
        moment, day = _modified("now" if str(time).lower() in _SUBSECONDS else time, modifiers)
    except ValueError:
        return None
    seconds = (moment - _UNIX_EPOCH_MS) / 1000
    if name == "strftime":
        codes = _newer_codes(day) | ({"%s": f"{seconds:.3f}"} if is_exact else {})
        return _older(name, re.sub("%.", lambda code: codes.get(code[0], code[0]), str(pattern), flags=re.DOTALL), day)
    if is_exact and name == "unixepoch":
        return seconds
    if is_exact and name in _WITH_SUBSECONDS:
        return _older("strftime", _WITH_SUBSECONDS[name], day)
    return moment / _DAY_MS if name == "julianday" else _older(name, day)


def _moment(*arguments: Any) -> int:
    """In milliseconds, as SQLite counts them."""
    if (day := _older("julianday", *arguments)) is None:
        raise ValueError("no such time")
    return round(float(day) * _DAY_MS)


def _overrun(time: Any, shift: str) -> int:
    """By how many days a shift, or a date as written, runs past the end of a month. `floor` takes them back."""
    before, after = _older("strftime", "%d", time), _older("strftime", "%d", time, shift)
    return int(after or 0) if after != before else 0


def _modified(time: Any, modifiers: list[Any]) -> tuple[int, Any]:
    """Gives the moment, and a time for SQLite to format. 3.39 may lose a millisecond, so those are kept apart."""
    whole: str | float
    texts = [str(each).lower() for each in modifiers]
    if written := _WRITTEN_DAY.match(str(time)):
        spare_days, whole = _overrun(written[0], "+0 days"), _WRITTEN_FRACTION.sub("", time)
        digits = _WRITTEN_FRACTION.search(time)
        fraction = min(int(float(digits[0]) * 1000 + 0.5), 999) if digits else 0
    else:
        moment = _moment(time, texts.pop(0)) if texts and texts[0] in _READINGS else _moment(time)
        time, spare_days, fraction = moment / _DAY_MS, 0, moment % 1000
        whole = (moment - fraction) / _DAY_MS
    for text in texts:
        steps = [text]
        if text in _SUBSECONDS:
            steps = []
        elif text in ("floor", "ceiling"):
            spare_days *= text == "floor"
            steps = [f"-{spare_days} days"]
        elif (by_date := _SHIFT.fullmatch(text)) and int(by_date[3]) < 12 and int(by_date[4]) < 31:
            sign, years, months, days, clock = by_date.groups()
            steps = [f"{sign}{int(years) * 12 + int(months)} months", f"{sign}{days} days", sign + (clock or "00:00")]
            spare_days = _overrun(whole, steps[0])
        elif by_unit := _BY_UNIT.fullmatch(text):
            count, unit = int(float(by_unit[1])), by_unit[2]
            spare_days = _overrun(whole, f"{count} {unit}") if unit in ("month", "year") else 0
        for step in steps:
            moment = _moment(whole, step) + (0 if step.startswith("start of") else fraction)
            time, fraction = moment / _DAY_MS, moment % 1000
            whole = (moment - fraction) / _DAY_MS
    return _moment(whole) + fraction, time


def _newer_codes(day: Any) -> dict[str, str]:
    hour, day_of_month, weekday, day_of_year = map(int, _older("strftime", "%H %d %w %j", day).split())
    # A week belongs to the year of its Thursday.
    to_thursday = f"{3 - (weekday - 1) % 7} days"
    week_year, thursday = map(int, (_older("strftime", "%Y %j", day, to_thursday) or "0 1").split())
    return {
        "%e": f"{day_of_month:2}",
        "%F": "%Y-%m-%d",
        "%G": f"{week_year:04}",
        "%g": f"{week_year % 100:02}",
        "%I": f"{hour % 12 or 12:02}",
        "%k": f"{hour:2}",
        "%l": f"{hour % 12 or 12:2}",
        "%p": "PM" if hour >= 12 else "AM",
        "%P": "pm" if hour >= 12 else "am",
        "%R": "%H:%M",
        "%T": "%H:%M:%S",
        "%u": str(weekday or 7),
        "%U": f"{(day_of_year + 6 - weekday) // 7:02}",
        "%V": f"{(thursday + 6) // 7:02}",
    }
