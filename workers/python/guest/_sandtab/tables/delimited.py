"""Reads a CSV or TSV file."""

import csv
import re
from functools import partial
from itertools import groupby, islice
from typing import Any

import pandas as pd

from .dates import type_dates
from .layout import SAMPLE_ROWS, Rows, find_layout
from .notation import is_number
from .numeric import type_numbers
from .reading import Reading, read_exactly
from .survey import survey

_SEPARATORS = "\t;|,"
"""The earlier wins a tie, as it is less likely to be part of a value."""
_MOST_FIELD_CHARS = 2**30


def read_delimited(path: str, chosen: dict[str, Any]) -> tuple[Reading, Any]:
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
    unquoted = [line for line in re.split(r"[\r\n]+", re.sub(r'"[^"]*"', "_", "".join(lines))) if line.strip()]
    stated = chosen.get("separator") or (declared and declared[1])
    separator = stated or _find_separator(unquoted[:SAMPLE_ROWS])
    rows = _parse(lines, separator)
    layout = find_layout(rows, chosen.get("headerRow"))
    table = [row for row in rows[layout.skipped :] if any(row)]
    body = table[layout.has_header :]

    arguments = ({} if separator == "," else {"sep": separator}) | layout.arguments()
    reading = Reading("read_csv", partial(pd.read_csv, path), arguments, notes=layout.notes(rows))
    if "\r" in lines[: layout.skipped]:  # pandas miscounts empty lines that end as on an old Mac.
        arguments["lineterminator"] = "\r"
    if encoding != "utf-8":
        arguments["encoding"] = encoding
    if _is_padded(lines[layout.skipped :], separator):
        arguments["skipinitialspace"] = True
    # A separator at the end of each row but the header would move every column one place to the left.
    if body and len(body[0]) > len(table[0]) and not any(any(row[len(table[0]) :]) for row in body):
        arguments["index_col"] = False

    decimal = chosen.get("decimal")
    if not stated and decimal != "," and all(re.fullmatch(r"-?\d+,\d+", line) for line in unquoted):
        reason = f"{unquoted[0]} can be one number or two. Choose the separator to settle it"
        reading.keep_as_text(0, reason, until="separator")
        separator = ""
    else:
        has_commas = separator == "," and any(len(row) > 1 for row in table)
        decimal = type_numbers(reading, survey(reading), decimal, usual="." if has_commas else "")
    frame = read_exactly(reading)
    reading.settings = dict(separator=separator, headerRow=layout.header_row, decimal=decimal or "", encoding=encoding)
    type_dates(reading, frame, chosen.get("dateOrder"))
    return reading, frame


def _parse(lines: list[str], separator: str) -> Rows:
    limit = csv.field_size_limit(_MOST_FIELD_CHARS)
    try:
        return [*islice(csv.reader(lines, delimiter=separator, skipinitialspace=True), SAMPLE_ROWS)]
    finally:
        csv.field_size_limit(limit)


def _find_separator(lines: list[str]) -> str:
    """For lines with no quoted text. `csv.Sniffer` is misled by a title and by decimal commas, so it sees neither."""
    if _is_column_of_numbers(lines):
        return ";"
    counts = {mark: sum(mark in line for line in lines) for mark in _SEPARATORS}
    common = [mark for mark in _SEPARATORS if _marks_a_table([mark in line for line in lines])]
    if not common:  # It has one column, which the rarest splits least.
        return min(",;\t|", key=counts.__getitem__)
    first_full = next((place for place, line in enumerate(lines) if all(mark in line for mark in common)), 0)
    table = [re.sub(f"[^{_SEPARATORS}]+", "_", line) for line in lines[max(0, first_full - 1) :]]
    sniffer = csv.Sniffer()
    sniffer.preferred = common
    try:
        return sniffer.sniff("\n".join(line for line in table if line != "_"), "".join(common)).delimiter
    except csv.Error:  # The rows differ in length.
        return next(mark for mark in common if counts[mark] >= 0.9 * max(counts.values()))


def _marks_a_table(has_mark: list[bool]) -> bool:
    """A table is most of the lines, or a block of them. In one column, a few values may hold a separator by chance."""
    count = sum(has_mark)
    longest = max((len([*run]) for has, run in groupby(has_mark) if has), default=0)
    return 2 * count > len(has_mark) or (longest >= 0.8 * count and longest >= (2 if has_mark[-1] else 3))


def _is_column_of_numbers(lines: list[str]) -> bool:
    """Whether every comma is inside a number, below a heading that has none."""
    start = next((place for place, line in enumerate(lines) if is_number(line)), len(lines))
    with_commas = [line for line in lines[max(0, start - 1) :] if "," in line]
    return start < len(lines) and bool(with_commas) and all(map(is_number, with_commas))


def _is_padded(lines: list[str], separator: str) -> bool:
    unquoted = re.sub(r'"[^"]*"', '""', "".join(lines[:20]))
    return 2 * unquoted.count(f"{separator} ") > unquoted.count(separator)
