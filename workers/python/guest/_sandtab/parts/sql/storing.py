"""Turns a DataFrame's columns into SQLite's five kinds of value, and says how to turn them back."""

import datetime
import json
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from .text import folded

_INT64 = range(-(2**63), 2**63)
_ISO_TIME = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?"


@dataclass
class Column:
    affinity: str
    values: list[Any]
    restore: Callable[[Any], Any] | None = None
    """Takes a Series of the stored values, and may raise ValueError or TypeError if they are not of its kind."""
    note: str = ""
    is_time: bool = False


def columns_of(frame: Any) -> dict[str, Any]:
    """Each by a name that SQLite can tell from the others. The index comes first, unless it only numbers the rows."""
    index = frame.index
    levels = [
        (
            level.name if level.name is not None else "index" if index.nlevels == 1 else f"level_{place}",
            pd.Series(level),
        )
        for place, level in enumerate(map(index.get_level_values, range(index.nlevels)))
        if level.name is not None or level.dtype.kind not in "iu"
    ]
    # An index may repeat a column, as after `set_index(drop=False)`.
    own = [(label, frame.iloc[:, place]) for place, label in enumerate(frame.columns)]
    levels = [(label, level) for label, level in levels if not any(_is_copy(label, level, *each) for each in own)]
    columns: dict[str, Any] = {}
    taken: set[str] = set()
    for label, values in levels + own:
        name = first = "_".join(filter(None, map(str, label))) if isinstance(label, tuple) else str(label)
        count = 1
        while folded(name) in taken:
            count += 1
            name = f"{first}_{count}"
        taken.add(folded(name))
        columns[name] = values
    return columns


def _is_copy(label: object, level: Any, other_label: object, values: Any) -> bool:
    return label == other_label and bool(level.equals(values.reset_index(drop=True)))


def stored(values: Any) -> Column:
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(object)
    kind = values.dtype.kind
    held = pd.api.types.infer_dtype(values, skipna=True) if kind == "O" else ""
    if kind == "M" or (held in ("datetime", "datetime64", "date") and _is_in_one_zone(values)):
        return _of_times(values if kind == "M" and not isinstance(values.dtype, pd.ArrowDtype) else _as_times(values))
    if kind == "m" or held == "timedelta":
        return Column("REAL", _listed(pd.to_timedelta(values) / pd.Timedelta(seconds=1)), _as_durations)
    if kind == "b" or held == "boolean":
        return Column("INTEGER", [each if each is None else int(each) for each in _listed(values)], as_booleans)
    if kind == "i":
        return Column("INTEGER", _listed(values), _as_integers)
    if kind == "f" and values.dtype != np.longdouble:
        return Column("REAL", _listed(values), _as_floats)
    if held == "string":
        return Column("TEXT", _listed(values), as_text)
    return _of_objects(_listed(values))


def _listed(values: Any) -> list[Any]:
    listed: list[Any] = values.to_numpy(dtype=object, na_value=None).tolist() if values.hasnans else values.tolist()
    return listed


def _is_in_one_zone(values: Any) -> bool:
    return len({getattr(each, "tzinfo", None) is None for each in values.dropna()}) == 1


def _as_times(values: Any) -> Any:
    has_zone = any(getattr(each, "tzinfo", None) for each in values.dropna()[:1])
    return pd.to_datetime(values.astype(object), utc=has_zone)


def _of_times(values: Any) -> Column:
    """ISO text, as SQLite's date functions take it. It has no more digits than the column needs."""
    dtype, zone = values.dtype, values.dt.tz
    moments = (values.dt.tz_convert(None) if zone else values).to_numpy()
    present = moments[~np.isnat(moments)]
    units = ("s", "ms", "us", "ns") if zone else ("D", "s", "ms", "us", "ns")
    unit: Any = next(unit for unit in units if (present.astype(f"M8[{unit}]") == present).all())
    end = "Z" if zone else ""
    texts = np.datetime_as_string(moments, unit).tolist()

    def restore(texts: Any) -> Any:
        times = as_times(texts)
        times = times.dt.tz_convert(zone) if zone and times.dt.tz else times
        # After a UNION, the column may hold finer times than its own.
        restored = times.astype(dtype)
        return restored if ((restored == times) | times.isna()).all() else times

    listed = [None if text == "NaT" else text.replace("T", " ") + end for text in texts]
    return Column("TEXT", listed, restore, is_time=True)


def _of_objects(objects: list[Any]) -> Column:
    values = [*map(_plain, objects)]
    kinds = {*map(type, values)} - {type(None)}
    if any(type(each) is int and each not in _INT64 for each in values) or Decimal in kinds:
        restore = int if kinds == {int} else Decimal if kinds <= {int, Decimal} else None
        if not all(map(_fits, values)):
            note = "holds numbers that are too long for SQLite, so it is text here. Compare it with quoted digits"
            texts = [each if each is None else str(each) for each in values]
            return Column("TEXT", texts, _each(restore) if restore else None, note)
        numbers = [float(each) if type(each) is Decimal else each for each in values]
        return Column("NUMERIC", numbers, _each(restore) if restore else None)
    affinity = "INTEGER" if kinds == {int} else "REAL" if kinds == {float} else "TEXT" if kinds == {str} else "BLOB"
    return Column(affinity, values, as_text if kinds == {str} else None)


def _fits(value: Any) -> bool:
    if type(value) is Decimal:
        return not value.is_finite() or Decimal(repr(float(value))) == value
    return type(value) is not int or value in _INT64


def _plain(value: Any) -> Any:
    """One of SQLite's values, a long int, or a Decimal."""
    if value is None or type(value) in (int, float, str, bytes, Decimal):
        return value
    match value:
        case np.datetime64() | datetime.datetime() if not pd.isna(value):
            return _of_times(pd.Series([pd.Timestamp(value)])).values[0]
        case np.timedelta64() | datetime.timedelta() if not pd.isna(value):
            return pd.Timedelta(value) / pd.Timedelta(seconds=1)
        case bool() | int() | np.bool_() | np.integer() if not pd.isna(value):
            return int(value)
        case float() | np.floating():
            return float(value)
        case bytearray() | memoryview():
            return bytes(value)
        case list() | tuple() | dict() | np.ndarray():
            return json.dumps(value, ensure_ascii=False, default=_for_json)
    return None if pd.isna(value) is True else str(value)


def _for_json(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray | np.number | np.bool_) else str(value)


def parameter(value: Any) -> Any:
    """What a variable is in a query. It is the same as it would be in a column."""
    [plain] = _of_objects([value]).values
    return plain


def _each(convert: Callable[[str], Any]) -> Callable[[Any], Any]:
    return lambda values: pd.Series([None if it is None else convert(str(it)) for it in _listed(values)], dtype=object)


def _as_integers(values: Any) -> Any:
    return values.astype("Int64" if len(values) else "int64") if values.isna().all() else values


def _as_floats(values: Any) -> Any:
    return values.astype("float64") if values.isna().all() else values


def as_text(values: Any) -> Any:
    return values.astype("str") if values.isna().all() else values


def as_booleans(values: Any) -> Any:
    if not values.dropna().isin([0, 1]).all():
        raise ValueError("not booleans")
    return values.astype("boolean" if values.hasnans else "bool")


def as_times(values: Any) -> Any:
    present = as_text(values).dropna()
    if present.dtype != "str" or not present.str.fullmatch(_ISO_TIME).all():
        raise ValueError("not times")
    return pd.to_datetime(as_text(values), format="ISO8601")


def _as_durations(values: Any) -> Any:
    return pd.to_timedelta((values.astype("float64") * 1e6).round(), unit="us").dt.as_unit("us")
