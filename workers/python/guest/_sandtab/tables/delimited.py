"""Works out how to read a CSV or TSV file."""

import csv
import re
from collections import Counter
from itertools import islice
from typing import Any

from .layout import SAMPLE_ROWS, Rows, find_layout
from .reading import Reading

_SEPARATORS = "\t;|,"
"""The earlier wins a tie, as it is less likely to be part of a value."""
_BLOCK_BYTES = 2**22
_MOST_FIELD_CHARS = 2**30


def plan(path: str, chosen: dict[str, Any]) -> Reading:
    encoding = chosen.get("encoding", "utf-8")
    with open(path, encoding="utf-8-sig" if encoding == "utf-8" else encoding, newline="") as file:
        lines = [*islice(file, 5 * SAMPLE_ROWS)]
    if not any(map(str.strip, lines)):
        raise ValueError("The file is empty.")
    if "\0" in lines[0]:
        raise ValueError("The file is not text in this encoding. It may be UTF-16.")
    declared = re.fullmatch(r'"?sep=(.)"?[\r\n]+', lines[0])  # Excel's hint.
    if declared:
        lines[0] = "\n"
    separator = chosen.get("separator") or (declared[1] if declared else _find_separator(lines))
    rows = _parse(lines, separator)
    layout = find_layout(rows, chosen.get("headerRow"))
    table = [row for row in rows[layout.skipped :] if any(row)]
    body = table[layout.has_header :]
    cells = [cell.strip() for row in body for cell in row]

    reading = Reading("read_csv", path, ({} if separator == "," else {"sep": separator}) | layout.arguments())
    reading.notes += layout.notes(rows)
    arguments = reading.arguments
    if "\r" in lines[: layout.skipped]:  # pandas miscounts empty lines that end as on an old Mac.
        arguments["lineterminator"] = "\r"
    if encoding != "utf-8":
        arguments["encoding"] = encoding
    if _is_padded(lines[layout.skipped :], separator):
        arguments["skipinitialspace"] = True
    # A separator at the end of each row but the header would move every column one place to the left.
    if body and len(body[0]) > len(table[0]) and not any(any(row[len(table[0]) :]) for row in body):
        arguments["index_col"] = False
    decimal = _add_number_marks(reading, cells, separator, chosen.get("decimal"))
    reading.may_hold_codes = encoding == "utf-16" or _has_leading_zeros(path, separator)
    reading.settings = dict(separator=separator, headerRow=layout.header_row, decimal=decimal, encoding=encoding)
    return reading


def _parse(lines: list[str], separator: str) -> Rows:
    limit = csv.field_size_limit(_MOST_FIELD_CHARS)
    try:
        return [*islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), SAMPLE_ROWS)]
    finally:
        csv.field_size_limit(limit)


def _find_separator(lines: list[str]) -> str:
    """The one that gives the most rows of one width. `csv.Sniffer` is misled by a title, and by decimal commas."""

    def agreement(separator: str) -> float:
        widths = [len(row) for row in _parse(lines, separator) if row]
        counts = Counter(width for width in widths if width > 1)
        # In a file of one column, a few values may hold a separator by chance.
        is_table = counts.total() > len(widths) / 2 or (counts.total() > 1 and min(widths[-2:]) > 1)
        return max(counts.values()) / len(widths) if is_table else 0

    scores = {separator: agreement(separator) for separator in _SEPARATORS}
    best = max(scores.values())
    return next(separator for separator, score in scores.items() if score >= 0.9 * best) if best else ","


def _is_padded(lines: list[str], separator: str) -> bool:
    unquoted = re.sub(r'"[^"]*"', '""', "".join(lines[:20]))
    return 2 * unquoted.count(f"{separator} ") > unquoted.count(separator)


def _add_number_marks(reading: Reading, cells: list[str], separator: str, chosen: str | None) -> str:
    """Gives the decimal mark. A value such as 1,234 fits both ways of writing, and so is evidence for neither."""
    comma, point = ({cell for cell in cells if _number(*marks).fullmatch(cell)} for marks in (",.", ".,"))
    is_comma = len(comma - point) > len(point - comma)
    is_settled = bool(chosen or comma ^ point)
    unclear = sorted(cell for cell in comma & point if not cell.lstrip("+-").isdigit())
    if not is_settled and separator == ";":  # Spreadsheets write semicolons where the comma is the decimal mark.
        is_comma = any("," in cell for cell in unclear)
    decimal = chosen or ("," if is_comma else ".")
    thousands, numbers = (".", comma) if decimal == "," else (",", point)
    if decimal == ",":
        reading.arguments["decimal"] = decimal
    if is_settled and any(thousands in cell for cell in numbers):
        reading.arguments["thousands"] = thousands
    doubtful = [cell for cell in unclear if separator == ";" or "," in cell]
    if not is_settled and doubtful:
        reading.notes.append(f"{doubtful[0]} can be read in two ways. Choose the decimal mark to settle it.")
    # pandas' faster parser can be wrong in the last digit of these.
    if any(not cell.isdigit() and sum(map(str.isdigit, cell)) > 15 for cell in numbers):
        reading.arguments["float_precision"] = "round_trip"
    return decimal if is_settled or not doubtful else ""


def _number(decimal: str, thousands: str) -> re.Pattern[str]:
    return re.compile(rf"[+-]?(\d+|[1-9]\d{{0,2}}([{thousands}]\d{{3}})+)([{decimal}]\d+)?([eE][+-]?\d+)?")


def _has_leading_zeros(path: str, separator: str) -> bool:
    """Searches the whole file, as postcodes that start with 0 may all be at its end."""
    end = rb"0\d+ *(?:[\r\n\"]|%s|\Z)" % re.escape(separator.encode())
    # A pattern that begins with fixed bytes is searched for many times faster than one with a choice.
    patterns = [re.compile(re.escape(start.encode()) + end) for start in (separator, f"{separator} ", "\n", "\r", '"')]
    with open(path, "rb") as file:
        while block := file.read(_BLOCK_BYTES) + file.readline():
            lines = b"\n" + block.removeprefix(b"\xef\xbb\xbf")
            if any(pattern.search(lines) for pattern in patterns):
                return True
    return False
