"""SQLite holds times as text. This has a moment compare as itself, in whichever way it is written."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from .storing import Column

TIME_COLLATION = "sandtab_time"

_DAY = "0000-00-00"
_MIDNIGHT = f"{_DAY} 00:00:00.000000000"
_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:[ T][\d:.]+(?:Z|[+-]\d\d:\d\d)?)?")
_MAKERS = {
    r"(?i)\b(date\s*\(|current_date)": _DAY,
    r"(?i)\b(datetime\s*\(|current_timestamp)": f"{_DAY} 00:00:00",
}


def compare_times(left: str, right: str) -> int:
    left, right = _in_full(left), _in_full(right)
    return (left > right) - (left < right)


@lru_cache(4096)
def _in_full(time: str) -> str:
    """A day is its own midnight, and a second is the same with any number of zeros after it."""
    if _has_offset(time):
        with suppress(ValueError):
            time = datetime.fromisoformat(time).astimezone(UTC).replace(tzinfo=None).isoformat()
    time = time.removesuffix("Z")
    return time.replace("T", " ") + _MIDNIGHT[len(time) :]


def _has_offset(time: str) -> bool:
    return len(time) > len(_DAY) + 6 and time[-6] in "+-"


class TimeForms:
    """The ways in which a cell writes times. Plain text compares much faster, and is right if they are alike."""

    def __init__(self, script: str) -> None:
        self._written = _TIME.findall(script) + [form for maker, form in _MAKERS.items() if re.search(maker, script)]
        self._column_lengths: set[int] = set()

    @property
    def has_unlike_columns(self) -> bool:
        return len(self._column_lengths) > 1

    def add_parameter(self, value: object) -> None:
        """Call it before any column is added."""
        if isinstance(value, str) and _TIME.fullmatch(value):
            self._written.append(value)

    def add_column(self, column: Column) -> None:
        if length := _length_of_times(column):
            self._column_lengths.add(length)

    def needs_collation(self, column: Column) -> bool:
        if not column.is_time:
            return False
        if self.has_unlike_columns or any("T" in time or _has_offset(time) for time in self._written):
            return True
        others = {*map(len, self._written)} - {_length_of_times(column)}
        if others == {len(_DAY)}:  # A day is unlike its midnight, but is rightly before or after any other time.
            return any(text.startswith(" 00:00:00", len(_DAY)) for text in filter(None, column.values))
        return bool(others)


def _length_of_times(column: Column) -> int:
    return len(next(filter(None, column.values), "")) if column.is_time else 0
