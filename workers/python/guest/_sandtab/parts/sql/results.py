"""Makes a DataFrame of a statement's rows, with each column in a type that holds all of its values exactly."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import pandas as pd

from .storing import as_booleans, as_text, as_times

type Restore = Callable[[Any], Any]

_EXACT_IN_FLOAT = range(-(2**53), 2**53 + 1)


def frame_of(names: list[str], rows: list[tuple[Any, ...]], restores: list[Restore | None]) -> Any:
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    frame = pd.DataFrame(dict(enumerate(map(_series, columns, restores, strict=True))))
    frame.columns = names
    return frame


def restore_for(declared: str) -> Restore | None:
    """By the type that a table gives a column. An expression has none, and is a time if it is written as one."""
    declared = declared.upper()
    if "BOOL" in declared:
        return as_booleans
    if "DATE" in declared or "TIMESTAMP" in declared:
        return as_times
    if declared in ("", "NUM"):
        return lambda values: values if values.isna().all() else as_times(values)
    return as_text if any(word in declared for word in ("CHAR", "CLOB", "TEXT")) else None


def _series(values: tuple[Any, ...], restore: Restore | None) -> Any:
    series = pd.Series(values, dtype=_dtype_for(values))
    if restore:
        # A column of SQLite's may hold anything, whatever its type.
        with suppress(ValueError, TypeError, ArithmeticError):
            return restore(series)
    return series


def _dtype_for(values: tuple[Any, ...]) -> str:
    kinds = {*map(type, values)}
    present = kinds - {type(None)}
    if present == {int}:
        return "int64" if kinds == present else "Int64"
    if present == {str}:
        return "str"
    if present == {float}:
        return "float64"
    is_exact = present == {int, float} and all(each in _EXACT_IN_FLOAT for each in values if type(each) is int)
    return "float64" if is_exact else "object"
