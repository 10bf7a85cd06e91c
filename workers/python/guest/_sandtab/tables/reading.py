"""One call of `pd.read_…` and the steps after it. The line that the viewer writes gives what the viewer shows."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

_EXACT_BELOW = 2**53
_INT64_BELOW = 9.2e18


@dataclass
class Reading:
    function: str
    reader: Callable[..., Any]
    """Takes the call's arguments after the path."""
    arguments: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)
    """What was chosen or found, for the viewer's fields."""
    notes: list[str] = field(default_factory=list)
    numbers: dict[Any, str] = field(default_factory=dict)
    """The type that holds each column of numbers, gaps included."""
    types: dict[Any, str] = field(default_factory=dict)
    dates: dict[Any, str] = field(default_factory=dict)
    """The format of each column of dates."""
    swaps: dict[Any, dict[str, str]] = field(default_factory=dict)
    """What to replace in a column's text before it is cast."""
    casts: dict[Any, str] = field(default_factory=dict)
    drops_empty_rows: bool = False
    unsettled: dict[Any, tuple[str, str]] = field(default_factory=dict)
    """For each column that stays text until the user makes a choice: the setting to choose, and why."""

    def read(self, **more: Any) -> Any:
        return self.reader(**self.arguments | ({"dtype": self.types} if self.types else {}) | more)

    def keep_as_text(self, name: Any, reason: str = "", until: str = "") -> None:
        self.types[name] = "str"
        if until:
            self.unsettled[name] = (until, reason)
        if reason:
            self.notes.append(f"“{name}” stays text: {reason}.")

    def clean(self, name: Any, swaps: dict[str, str]) -> None:
        """For numbers that pandas cannot read as they stand."""
        self.types[name], self.swaps[name] = "str", swaps
        self.casts[name] = self.numbers[name]

    def after_path(self) -> str:
        """The line's text, from the end of the call's first argument."""
        types = {name: kind for name, kind in self.types.items() if name not in self.dates}
        typing = {"dtype": types, "parse_dates": [*self.dates], "date_format": self.dates}
        arguments = self.arguments | {name: value for name, value in typing.items() if value}
        text = "".join(f", {name}={_literal(value)}" for name, value in arguments.items()) + ")"
        if self.drops_empty_rows:
            text += '.dropna(how="all", ignore_index=True)'
        if self.swaps:
            text += f".replace({_literal({name: _patterns(it) for name, it in self.swaps.items()})}, regex=True)"
        return text + (f".astype({_literal(self.casts)})" if self.casts else "")


def read_exactly(reading: Reading) -> Any:
    """Adds what the line needs to keep every value as it is written, and to leave out a sheet's empty margins."""
    frame = reading.read()
    if types := {name: kind for name, values in frame.items() if (kind := _exact_type(reading, name, values))}:
        reading.types |= types
        del frame
        frame = reading.read()
    if isinstance(frame.index, pd.RangeIndex):
        used = [place for place, (name, values) in enumerate(frame.items()) if not _is_margin(name, values)]
        if 0 < len(used) < frame.shape[1]:
            reading.arguments["usecols"] = used
            frame = frame.iloc[:, used]
        if frame.shape[1] > 1 and _has_empty_rows(frame):
            reading.drops_empty_rows = True
            frame = frame.dropna(how="all", ignore_index=True)
    for name in frame.columns:
        if name in reading.swaps:
            frame[name] = _cleaned(frame[name], reading.swaps[name], reading.casts[name])
        elif reading.numbers.get(name) == "Int64" and frame[name].dtype.kind == "f":  # Gaps have made floats of them.
            reading.casts[name] = "Int64"
            frame[name] = frame[name].astype("Int64")
    return frame


def is_rounded(values: Any) -> bool:
    """Whether these are floats too large to tell neighbouring integers apart."""
    return bool(values.dtype.kind == "f" and values.abs().max() >= _EXACT_BELOW)


def _is_margin(name: object, values: Any) -> bool:
    return str(name).startswith("Unnamed: ") and bool(values.isna().all())


def _has_empty_rows(frame: Any) -> bool:
    rows = np.arange(len(frame))
    for _, values in frame.items():
        rows = rows[pd.isna(values.array.take(rows))]
    return len(rows) > 0


def _exact_type(reading: Reading, name: Any, values: Any) -> str | None:
    if name in reading.types:
        return None
    # pandas calls a second column "a" "a.1", and gives it the type that was asked for the first.
    if name in reading.numbers and str(name).rpartition(".")[0] in reading.types and values.dtype == "str":
        return "float64" if "thousands" in reading.arguments else reading.numbers[name]
    if reading.numbers.get(name) == "Int64":
        if is_rounded(values):
            return "Int64" if values.abs().max() < _INT64_BELOW else "str"
        if values.dtype == "str":  # pandas gives up on integers from 2**63 that have gaps, and leaves the gaps as text.
            return "str"
    # pandas guesses anew for each part of a large file, so that 007 can be a number here and text there.
    if reading.function == "read_csv" and values.dtype == object:
        return None if pd.api.types.infer_dtype(values) in ("integer", "boolean", "empty") else "str"
    return None


def _cleaned(values: Any, swaps: dict[str, str], kind: str) -> Any:
    """What the line's `replace` and `astype` give, many times faster."""
    is_present = values.notna().to_numpy()
    text = "\0".join(values.to_numpy()[is_present])
    for old, new in swaps.items():
        text = text.replace(old, new)
    numbers = np.full(len(values), np.nan)
    numbers[is_present] = np.array(text.split("\0"), dtype=np.float64)
    return pd.Series(numbers, values.index).astype(kind)


def _patterns(swaps: dict[str, str]) -> dict[str, str]:
    choices: dict[str, list[str]] = {}
    for old, new in swaps.items():
        choices.setdefault(new, []).append(re.sub(r"[.$()]", r"[\g<0>]", old))
    return {"|".join(olds): new for new, olds in choices.items()}


def _literal(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        if len(value) > 2 and type(value[0]) is int and value == [*range(value[0], value[-1] + 1)]:
            return f"range({value[0]}, {value[-1] + 1})"
        return f"[{', '.join(map(_literal, value))}]"
    if isinstance(value, str) and '"' not in value:
        return f'"{repr(value)[1:-1]}"'
    return repr(value)
