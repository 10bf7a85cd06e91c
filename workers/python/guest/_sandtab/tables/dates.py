"""Turns columns of text into dates, where all of their cells leave no doubt how."""

from typing import Any

import numpy as np
import pandas as pd

from .notation import CLEAR, date_formats
from .reading import Reading


def type_dates(reading: Reading, frame: Any, chosen: str | None) -> None:
    """Changes the frame and the call alike. `chosen` is the order of day and month, if the user has set it."""
    columns = {name: _Dates(values) for name, values in frame.items() if _formats_of(values)}
    orders = {order for column in columns.values() if (order := column.only_order)}
    order = chosen or (orders.pop() if len(orders) == 1 else "")
    for name, column in columns.items():
        first = CLEAR if CLEAR in column.formats else chosen or column.only_order or order
        if not chosen and column.has_short_years:
            reason = f"{column.example} has no century. Choose the order of dates to read it as 1969 to 2068"
        elif first in column.fitting:
            frame[name] = column.fitting[first].take(column.codes, allow_fill=True)
            reading.dates[name] = column.formats[first]
            continue
        elif column.fitting and not first:
            reason = f"{column.example} can be read in two ways. Choose the order of dates to settle it"
        else:
            reading.keep_as_text(name, column.why_not(first))
            continue
        reading.keep_as_text(name, reason, until="dateOrder")
    if any(column.has_short_years for column in columns.values()):
        reading.settings["dateOrder"] = chosen or ""
    elif any("day" in column.formats for column in columns.values()):
        reading.settings["dateOrder"] = order


def _formats_of(values: Any) -> dict[str, str]:
    if values.dtype != "str":
        return {}
    return date_formats(next((cell for cell in values.array if isinstance(cell, str)), ""))


def _describe(form: str) -> str:
    return f"written like {pd.Timestamp('2024-12-31 23:59:59').strftime(form.replace('ISO8601', '%Y-%m-%d'))}"


class _Dates:
    def __init__(self, values: Any) -> None:
        self.codes, self._distinct = pd.factorize(values)
        self.example: str = self._distinct[0]
        self.formats = _formats_of(values)
        self.has_short_years = "%y" in self.formats.get("day", "")
        self.fitting = {first: dates for first in self.formats if (dates := self._parse(first)) is not None}

    @property
    def only_order(self) -> str:
        orders = [*self.fitting.keys() - {CLEAR}]
        if self.has_short_years or not orders:
            return ""
        # Where dates are written with points, the day comes first.
        return orders[0] if len(orders) == 1 else "day" if "." in self.formats["day"] else ""

    def why_not(self, first: str) -> str:
        form = self.formats.get(first) or self.formats["day"]
        misfits = self._distinct[pd.to_datetime(self._distinct, format=form, errors="coerce", utc=True).isna()]
        if misfits.empty:
            return "its dates are not all written alike, or in one time zone"
        return f"“{misfits[0][:40]}” is not a date " + _describe(form)

    def _parse(self, first: str) -> Any:
        if self._distinct.isin(["now", "today"]).any():  # pandas reads these from the clock, whatever the format.
            return None
        try:
            return _to_dates(self._distinct, self.formats[first])
        except ValueError:
            return None


def _to_dates(texts: Any, form: str) -> Any:
    forms = form.split(" ")
    if len(forms) != 2:
        return pd.to_datetime(texts, format=form, cache=False).array
    # pandas is slow with any format but ISO's. Days and times of day repeat, even where no two cells are the same.
    parts = " ".join(texts.to_numpy()).split(" ")
    if len(parts) != 2 * len(texts) or "" in parts:
        raise ValueError("A cell is not a day and a time.")
    days, times = (_parse_repeats(parts[place::2], part) for place, part in enumerate(forms))
    return days + (times - pd.Timestamp(1900, 1, 1))


def _parse_repeats(texts: list[str], form: str) -> Any:
    codes, distinct = pd.factorize(np.array(texts, dtype=object))
    return pd.to_datetime(distinct, format=form, cache=False).array.take(codes)
