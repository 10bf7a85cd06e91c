"""Reads a file of the workspace for the viewer, and writes down how."""

import builtins
import keyword
import re
import warnings
from pathlib import PurePath
from typing import Any
from zipfile import BadZipFile

import pandas as pd

from . import delimited
from .layout import SAMPLE_ROWS, find_layout
from .reading import Reading, is_rounded, read_exactly


def read_file(path: str, chosen: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """The frame, and what the viewer says about it. `chosen` holds the settings that are not left to be found."""
    suffix = PurePath(path).suffix.lower()
    try:
        # pandas only warns when it drops the end of a row.
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            if suffix == ".parquet":
                reading, frame = _read_parquet(path)
            else:
                reading = _plan_workbook(path, chosen) if suffix == ".xlsx" else delimited.plan(path, chosen)
                frame = read_exactly(reading)
    except UnicodeError:
        message = f"The file is not {chosen.get('encoding', 'utf-8').upper()} text. Choose its encoding."
        raise ValueError(f"{message} Excel saves CSV as Windows-1252, and Unicode text as UTF-16.") from None
    except BadZipFile:
        raise ValueError("The file is not an .xlsx workbook, or is damaged or has a password.") from None
    except pd.errors.EmptyDataError:
        raise ValueError("The file has no rows from that header row on.") from None
    except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
        cause = str(error).rpartition("C error: ")[2].strip().rstrip(".")
        raise ValueError(f"{cause}. Check the separator and the header row.") from None
    call = {"variable": _variable_for(path), "function": reading.function, "afterPath": reading.after_path()}
    return frame, {"notes": reading.notes, "file": {"call": call, "settings": reading.settings}}


def _read_parquet(path: str) -> tuple[Reading, Any]:
    reading = Reading("read_parquet", path)
    frame = reading.read()
    # Integers with gaps have become floats.
    if any(is_rounded(values) for _, values in frame.items()):
        reading.arguments["dtype_backend"] = "numpy_nullable"
        frame = reading.read()
    return reading, frame


def _plan_workbook(path: str, chosen: dict[str, Any]) -> Reading:
    with pd.ExcelFile(path, engine="openpyxl") as book:
        sheets = book.sheet_names
        for sheet in [chosen["sheet"]] if "sheet" in chosen else sheets:
            sample = book.parse(sheet, header=None, nrows=SAMPLE_ROWS, dtype=object, na_filter=False).to_numpy()
            if sample.size:
                break
    rows = [[*map(str, row)] for row in sample]
    layout = find_layout(rows, chosen.get("headerRow"))
    reading = Reading("read_excel", path, ({"sheet_name": sheet} if len(sheets) > 1 else {}) | layout.arguments())
    reading.notes += layout.notes(rows)
    # The sample may end before the first code that starts with 0, but it shows that digits are stored as text.
    reading.may_hold_codes = any(isinstance(cell, str) and cell.isdigit() for cell in sample.flat)
    reading.settings = {"sheet": sheet, "sheets": sheets, "headerRow": layout.header_row}
    return reading


def _variable_for(path: str) -> str:
    name = re.sub(r"\W+", "_", PurePath(path).stem.lower()).strip("_")
    is_taken = keyword.iskeyword(name) or hasattr(builtins, name) or name == "pd"
    return name if name.isidentifier() and len(name) <= 30 and not is_taken else "df"
