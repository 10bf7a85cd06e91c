"""Reads a CSV, Excel or Parquet file as the table viewer does."""

import codecs
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from _sandtab import imports
from _sandtab.tables.files import read_frame
from _sandtab.tables.reading import Reading

from .sources import SqlError
from .text import Mentions

_READERS = {".parquet": "pyarrow", ".xlsx": "openpyxl"}
_CHUNK_CHARS = 2**20
_TOTAL = re.compile(r"(?i)((grand )?totals?|totale|totaal|sum|summe|gesamt|итого|合計|合计):?")
_CHOICES = {
    "dateOrder": "--dates day or --dates month",
    "decimal": "--decimal . or --decimal ,",
    "separator": "--separator , or --decimal ,",
}


async def read_data_file(path: Path, settings: dict[str, Any], named: Mentions) -> tuple[Any, list[str]]:
    """Also gives the viewer's notes. It refuses to leave as text a column of `named` that can be read in two ways."""
    suffix = path.suffix.lower()
    if suffix in _READERS:
        await imports.prefetch_source(f"import {_READERS[suffix]}")
    encoding = "utf-8" if suffix in _READERS else settings.get("encoding") or _encoding_of(path)
    try:
        reading, frame = read_frame(str(path), settings | {"encoding": encoding})
    except ValueError as error:
        raise SqlError(f"{path} cannot be read. {str(error).rstrip('.')}. See %sql? for the options.") from None
    if suffix != ".parquet":
        _keep_words(reading, frame)
    has_header = reading.settings.get("headerRow") != 0
    # A bare number in a query would not be a column's name, but that number.
    names = {label: str(label).strip() if has_header else f"column{int(label) + 1}" for label in frame}
    notes = [note + " It compares and sorts as text." * (" stays text: " in note) for note in reading.notes]
    unread = tuple(f"“{label}” " for label in frame if not named.takes_all and names[label] not in named)
    notes = [note for note in notes if not note.startswith(unread)]
    if len(reading.settings.get("sheets", ())) > 1 and "sheet" not in settings:
        notes.append(f"Only its sheet “{reading.settings['sheet']}” was read. Choose another with --sheet.")
    if label := _label_of_total(frame):
        notes.append(f"Its last row is marked “{label}”. If that is a total, leave it out of sums with WHERE.")
    if not encoding.startswith("utf") and "encoding" not in settings:
        notes.insert(0, "It is not UTF-8, and was read as Windows-1252. Name any other with --encoding.")
    if not has_header and "headerRow" not in settings:
        notes.append("It has no header, so its columns are column1, column2 and so on.")
    for label, (setting, reason) in reading.unsettled.items():
        if (name := names[label]) in named:
            raise SqlError(f"{path}, column “{name}”: {reason}, with {_CHOICES[setting]} after %%sql.")
    return frame.rename(columns=names), notes


def _label_of_total(frame: Any) -> str | None:
    last = (values.iloc[-1] for _, values in frame.items() if len(values) > 1)
    return next((cell for cell in last if isinstance(cell, str) and _TOTAL.fullmatch(cell.strip())), None)


def _encoding_of(path: Path) -> str:
    with path.open("rb") as file:
        if file.peek().startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return "utf-16"
    for encoding in ("utf-8", "cp1252"):
        with suppress(UnicodeError), path.open(encoding=encoding) as text:
            while text.read(_CHUNK_CHARS):
                pass
            return encoding
    return "latin-1"


def _keep_words(reading: Reading, frame: Any) -> None:
    """pandas takes "NA" and "None" for gaps, though in a column of text they may be a country or an answer."""
    names = [name for name, values in frame.items() if values.dtype == "str" and values.hasnans]
    if not names:
        return
    written = reading.read(dtype=str, keep_default_na=False, na_values=[""])
    if reading.drops_empty_rows:
        written = written[reading.read().notna().any(axis=1).to_numpy()]
    for name in names:
        frame[name] = written[name].array
