"""Decides which columns of a file hold numbers, and how they are written, from all of their cells."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Any

from pandas._libs.parsers import STR_NA_VALUES

from .notation import MARKS, Number, is_number, parse_number
from .reading import Reading

_EXACT_DIGITS = 15
_SHAPES = str.maketrans("012345678", "9" * 9)


class Column:
    """It needs to see only one cell of each shape: 12,5 stands for 34,7."""

    def __init__(self, cells: Iterable[str] = ()) -> None:
        self.numbers: dict[str, list[Number]] = {mark: [] for mark in MARKS}
        self.misfits: dict[str, str] = {}
        """By decimal mark, a cell that is no number with that mark."""
        self.blanks: set[str] = set()
        """Missing values that pandas would take for text, as they have spaces."""
        self.has_infinity = False
        self.see(cells)

    def see(self, cells: Iterable[str]) -> None:
        for cell in cells:
            if self.is_text and any(self.numbers.values()):
                return
            if cell.strip() in STR_NA_VALUES:
                self.blanks |= {cell} - STR_NA_VALUES
            elif re.fullmatch(r"[+-]?inf(inity)?", cell, re.IGNORECASE):
                self.has_infinity = True
            else:
                for mark in MARKS:
                    if number := parse_number(cell, mark):
                        self.numbers[mark].append(number)
                    elif mark not in self.misfits or (is_number(self.misfits[mark]) and not is_number(cell)):
                        self.misfits[mark] = cell

    @property
    def is_text(self) -> bool:
        return len(self.misfits) == len(MARKS)

    @property
    def only_mark(self) -> str:
        """The decimal mark that it is evidence for, if any."""
        fitting = [mark for mark in MARKS if mark not in self.misfits]
        return fitting[0] if len(fitting) == 1 and not _why_not_quantities(self.numbers[fitting[0]]) else ""

    @property
    def unclear(self) -> str | None:
        """A cell such as 1.234, if both marks fit every cell."""
        pairs = () if self.misfits else zip(*self.numbers.values(), strict=True)
        return next((point.text for point, comma in pairs if point.value != comma.value), None)

    def has_fixed_places(self) -> bool:
        """As in 1.250 and 2.375. With points for thousands, some values would probably be below 1000."""
        return all(number.fraction for number in self.numbers["."])


def may_hold_numbers(cells: list[str]) -> bool:
    """For a column's first cells. With a few words among numbers, it is still worth a note."""
    present = [cell for cell in cells if cell.strip() not in STR_NA_VALUES]
    shapes = Counter(cell.translate(_SHAPES) for cell in present)
    numbers = sum(count for shape, count in shapes.items() if is_number(shape))
    return 2 * numbers >= len(present) or not Column(shapes).is_text


def type_numbers(reading: Reading, columns: dict[Any, Column], chosen: str | None, usual: str = "") -> str:
    """Adds to the call what each column needs, and gives the decimal mark. `usual` is the format's own."""
    votes = [mark for column in columns.values() if (mark := column.only_mark)]
    found = max(MARKS if usual else MARKS[::-1], key=votes.count) if votes else ""
    decimal = chosen or found or usual
    is_settled, is_open = bool(chosen) or len({*votes}) == 1, False
    for name, column in columns.items():
        mark = decimal or "."
        unclear = None if is_settled else column.unclear
        if column.is_text:
            reason = _why_text(column)
        elif mark in column.misfits:
            reason = _why_not_quantities(column.numbers[MARKS.replace(mark, "")])
            reason = reason or f"{column.misfits[mark]} is no number with the decimal mark of this file"
        elif unclear and not (usual and not votes and "." in unclear and column.has_fixed_places()):
            reason = f"{unclear} can be read in two ways. Choose the decimal mark to settle it"
            reading.keep_as_text(name, reason, until="decimal")
            is_open = True
            continue
        elif not (reason := _why_not_quantities(column.numbers[mark])):
            _read_as_numbers(reading, name, column, mark)
            continue
        reading.keep_as_text(name, reason if any(column.numbers.values()) else "")
    return "" if is_open else decimal


def _why_text(column: Column) -> str:
    cells = [cell[:40] for cell in column.misfits.values()]
    if words := [cell for cell in cells if not is_number(cell)]:
        return f"“{words[0]}” is not a number"
    return f"{' and '.join(cells)} have different decimal marks"


def _why_not_quantities(numbers: list[Number]) -> str:
    """Empty if nothing is lost by reading them as numbers."""
    is_measured = any(it.fraction or it.unit or "-" in it.exponent or "+" in it.exponent for it in numbers)
    are_plain = all(it.text.lstrip("+-").isdigit() for it in numbers)
    has_negatives = any(it.sign == "-" for it in numbers)
    for it in numbers:
        if re.match(r"0\d", it.whole):
            return f"{it.text} would lose its zero"
        if it.sign == "+" and not is_measured and not has_negatives:
            return f"{it.text} would lose its plus"
        if it.exponent and not is_measured:
            return f"{it.text} may be a code"
        if len(it.whole) > _EXACT_DIGITS and it.fraction is None and not are_plain:
            return f"{it.text} would be rounded"
    units = {it.unit for it in numbers}
    if len(units - {""}) > 1 or units == {"", "%"}:
        return f"it mixes units ({', '.join(sorted(unit or 'none' for unit in units))})"
    return ""


def _read_as_numbers(reading: Reading, name: Any, column: Column, decimal: str) -> None:
    numbers, thousands = column.numbers[decimal], MARKS.replace(decimal, "")
    unit = max((it.unit for it in numbers), default="")
    marks = {*"".join(it.text.replace(unit, "") for it in numbers)} - {*"0123456789+-eE"}
    is_whole = not column.has_infinity and not any(it.fraction is not None or it.exponent for it in numbers)
    if column.blanks:
        reading.arguments.setdefault("na_values", {})[name] = sorted(column.blanks)
    if numbers:
        reading.numbers[name] = "Int64" if is_whole else "float64"
    # In a workbook, pandas' own marks would apply to every column, with no regard for its type.
    if unit or marks - ({*MARKS} if reading.function == "read_csv" else {decimal} - {","}):
        swaps = {mark: new for mark, new in (("\u2212", "-"), ("(", "-"), (decimal, ".")) if mark in marks}
        removed = dict.fromkeys([unit] * bool(unit) + sorted(marks - swaps.keys()), "")
        reading.clean(name, removed | {old: new for old, new in swaps.items() if old != new})
        if unit:
            reading.notes.append(f"“{name}” is shown without its “{unit}”.")
        return
    if reading.function != "read_csv":
        return
    if decimal == "," and marks:
        reading.arguments["decimal"] = decimal
    if thousands in marks:
        reading.arguments["thousands"] = thousands
    # pandas' faster parser can be wrong in the last digit of these.
    if not is_whole and any(len(it.whole) + len(it.fraction or "") > _EXACT_DIGITS for it in numbers):
        reading.arguments["float_precision"] = "round_trip"
