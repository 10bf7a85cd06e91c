"""Reads a file of the workspace for the viewer, and writes down how."""

import builtins
import keyword
import re
import warnings
from functools import partial
from pathlib import PurePath
from typing import Any
from zipfile import BadZipFile

import pandas as pd

from .delimited import read_delimited
from .notation import Notation
from .reading import Reading, is_rounded
from .workbook import read_workbook


def read_file(path: str, chosen: dict[str, Any]) -> tuple[Any, Notation, dict[str, Any]]:
    """The frame, how its file writes, and what the viewer says about it. `chosen` holds what the user has set."""
    reading, frame = read_frame(path, chosen)
    call = {"variable": _variable_for(path), "function": reading.function, "afterPath": reading.after_path()}
    notation = Notation(reading.settings.get("decimal", "."), reading.settings.get("dateOrder", ""))
    return frame, notation, {"notes": reading.notes, "file": {"call": call, "settings": reading.settings}}


def read_frame(path: str, chosen: dict[str, Any]) -> tuple[Reading, Any]:
    suffix = PurePath(path).suffix.lower()
    try:
        # pandas only warns when it drops the end of a row.
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            if suffix == ".parquet":
                return _read_parquet(path)
            return (read_workbook if suffix == ".xlsx" else read_delimited)(path, chosen)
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


def _read_parquet(path: str) -> tuple[Reading, Any]:
    reading = Reading("read_parquet", partial(pd.read_parquet, path))
    frame = reading.read()
    # Integers with gaps have become floats.
    if any(is_rounded(values) for _, values in frame.items()):
        reading.arguments["dtype_backend"] = "numpy_nullable"
        frame = reading.read()
    return reading, frame


def _variable_for(path: str) -> str:
    name = re.sub(r"\W+", "_", PurePath(path).stem.lower()).strip("_")
    is_taken = keyword.iskeyword(name) or hasattr(builtins, name) or name == "pd"
    return name if name.isidentifier() and len(name) <= 30 and not is_taken else "df"
