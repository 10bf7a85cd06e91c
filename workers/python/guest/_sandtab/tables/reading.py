"""One call of `pd.read_…`. The viewer shows what it gives, so the line that it writes gives the same."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

_EXACT_BELOW = 2**53
_INT64_BELOW = 9.2e18
_CHUNK_ROWS = 50_000


@dataclass
class Reading:
    function: str
    path: str
    arguments: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    """What was chosen or found, for the viewer's fields."""
    notes: list[str] = field(default_factory=list)
    may_hold_codes: bool = False
    """Some text may look like a number and not be one, as 007 does."""
    drops_empty_rows: bool = False

    def read(self, **more: Any) -> Any:
        return getattr(pd, self.function)(self.path, **self.arguments | more)

    def after_path(self) -> str:
        """The call's text, from the end of its first argument."""
        arguments = "".join(f", {name}={_literal(value)}" for name, value in self.arguments.items())
        return f"{arguments})" + ('.dropna(how="all", ignore_index=True)' if self.drops_empty_rows else "")


def read_exactly(reading: Reading) -> Any:
    """Adds what the call needs to keep every value as it is written, and to leave out a sheet's empty margins."""
    frame = reading.read()
    if isinstance(frame.index, pd.RangeIndex):
        reading.drops_empty_rows = frame.shape[1] > 1 and bool(frame.isna().all(axis="columns").any())
        used = [place for place, (name, values) in enumerate(frame.items()) if not _is_margin(name, values)]
    else:
        used = [*range(frame.shape[1])]
    more: dict[str, Any] = {"usecols": used} if 0 < len(used) < frame.shape[1] else {}
    if types := _exact_types(frame, reading):
        more["dtype"] = types
    if more:
        reading.arguments |= more
        del frame
        frame = reading.read()
    return frame.dropna(how="all", ignore_index=True) if reading.drops_empty_rows else frame


def is_rounded(values: Any) -> bool:
    """Whether these are floats too large to tell neighbouring integers apart."""
    return bool(values.dtype.kind == "f" and values.abs().max() >= _EXACT_BELOW)


def _is_margin(name: object, values: Any) -> bool:
    return str(name).startswith("Unnamed: ") and bool(values.isna().all())


def _exact_types(frame: Any, reading: Reading) -> dict[Any, str]:
    types = {name: "str" for name, values in frame.items() if reading.function == "read_csv" and _is_mixed(values)}
    doubts_all = reading.may_hold_codes or reading.drops_empty_rows or "thousands" in reading.arguments
    suspects = {
        name: _Column(reading.arguments.get("thousands"))
        for name, values in frame.items()
        if name not in types and _holds_numbers(values) and (doubts_all or is_rounded(values))
    }
    for chunk in _as_text(reading) if suspects else ():
        for name, column in suspects.items():
            column.see("\n".join(chunk[name].dropna().tolist()))
    for name, column in suspects.items():
        if kind := column.type_for(frame[name], reading.drops_empty_rows):
            types[name] = kind
    return types


def _holds_numbers(values: Any) -> bool:
    return values.dtype.kind in "iuf" or pd.api.types.infer_dtype(values) == "integer"


def _is_mixed(values: Any) -> bool:
    """pandas guesses anew for each part of a large file, so that 007 can be a number here and text there.

    It also gives up on integers from 2**63 that have gaps, and leaves the gaps as text.
    """
    if values.dtype == object:
        return pd.api.types.infer_dtype(values) not in ("integer", "boolean", "empty")
    return bool(values.dtype == "str" and values.isin(["", "NA", "N/A", "NaN", "NULL", "null"]).any())


def _as_text(reading: Reading) -> Iterable[Any]:
    if reading.function != "read_csv":
        yield reading.read(dtype=str)
        return
    with reading.read(dtype=str, chunksize=_CHUNK_ROWS) as chunks:
        yield from chunks


class _Column:
    """What the text says of a column that pandas took for numbers."""

    def __init__(self, thousands: str | None) -> None:
        self._thousands = thousands
        self._is_code = self._has_fractions = self._has_long_digits = self._is_grouped = self._has_values = False

    def see(self, lines: str) -> None:
        self._has_values |= bool(lines)
        self._is_code |= bool(re.search(r"\n *0\d", f"\n{lines}"))
        if self._thousands and self._thousands in lines:
            # pandas drops the mark wherever it stands, and would read the date 1.2.2024 as 122024.
            mark = re.escape(self._thousands)
            self._is_code |= bool(re.search(rf"{mark}(?!\d{{3}}(?!\d))|\d{{4}}{mark}", lines))
            self._is_grouped = True
            lines = lines.replace(self._thousands, "")
        self._has_fractions |= bool(re.search(r"[^\d\s+-]", lines))
        self._has_long_digits |= bool(re.search(r"\n[ +-]*\d{16}", f"\n{lines}"))

    def type_for(self, values: Any, has_empty_rows: bool) -> str | None:
        if self._is_code:
            return "str"
        if values.dtype.kind != "f" or not self._has_values:
            return None
        fits_int64 = not self._has_fractions and not self._is_grouped and values.abs().max() < _INT64_BELOW
        if self._has_long_digits and is_rounded(values):
            return "Int64" if fits_int64 else "str"
        return "Int64" if has_empty_rows and fits_int64 else None


def _literal(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list) and len(value) > 2 and value == [*range(value[0], value[-1] + 1)]:
        return f"range({value[0]}, {value[-1] + 1})"
    if isinstance(value, str) and '"' not in value:
        return f'"{repr(value)[1:-1]}"'
    return repr(value)
