"""The functions that an analyst expects of SQL, and that SQLite lacks."""

import math
import re
import sqlite3
import statistics
from collections.abc import Callable
from functools import partial
from typing import Any

from .times import TIME_COLLATION, compare_times


def add_functions(connection: sqlite3.Connection) -> None:
    for names, summarize in _SUMMARIES.items():
        for name in names.split():
            summary: Any = partial(_Summary, summarize)
            connection.create_window_function(name, 1, summary)
    connection.create_function("regexp", 2, _matches, deterministic=True)
    connection.create_collation(TIME_COLLATION, compare_times)


def _matches(pattern: str | None, text: object) -> bool | None:
    return None if pattern is None or text is None else re.search(pattern, str(text)) is not None


def _variance(values: list[float], lost_degrees: int) -> float | None:
    if len(values) <= lost_degrees:
        return None
    mean = statistics.fmean(values)
    return math.fsum((each - mean) ** 2 for each in values) / (len(values) - lost_degrees)


def _deviation(values: list[float], lost_degrees: int) -> float | None:
    return (variance := _variance(values, lost_degrees)) and math.sqrt(variance)


_SUMMARIES: dict[str, Callable[[list[float]], float | None]] = {
    "median": lambda values: float(statistics.median(values)) if values else None,
    "stddev stddev_samp": partial(_deviation, lost_degrees=1),
    "stddev_pop": partial(_deviation, lost_degrees=0),
    "variance var_samp": partial(_variance, lost_degrees=1),
    "var_pop": partial(_variance, lost_degrees=0),
}


class _Summary:
    def __init__(self, summarize: Callable[[list[float]], float | None]) -> None:
        self._summarize = summarize
        self._values: list[float] = []
        self._first = 0

    def step(self, value: object) -> None:
        if isinstance(value, int | float):
            self._values.append(value)
        elif value is not None:
            raise TypeError("not a number")

    def inverse(self, value: object) -> None:
        self._first += value is not None

    def value(self) -> float | None:
        return self._summarize(self._values[self._first :])

    finalize = value
