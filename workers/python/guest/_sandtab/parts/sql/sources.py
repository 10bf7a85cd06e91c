"""Finds what a table's name stands for: a DataFrame, a data file, or a table of a SQLite file."""

import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import pandas as pd

from .text import folded

_DATA_SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx")
_DATABASE_SUFFIXES = (".db", ".sqlite", ".sqlite3")
_SQLITE_HEADER = b"SQLite format 3\0"


class SqlError(Exception):
    """A statement failed, or a table could not be had."""

    __module__ = "builtins"


def _the_one[T](name: str, found: Mapping[str, T]) -> T | None:
    """A name that is spelled exactly wins over those that differ in case or have a suffix."""
    if name in found or len(found) < 2:
        return found.get(name, next(iter(found.values()), None))
    raise SqlError(f"{name} could be {' or '.join(sorted(found))}. Write out the one that you mean.")


def frames_in(variables: Mapping[str, Any]) -> dict[str, Any]:
    return {name: it for name, it in variables.items() if issubclass(type(it), pd.DataFrame | pd.Series)}


def find_frame(name: str, variables: Mapping[str, Any]) -> Any:
    found = _the_one(name, {each: it for each, it in frames_in(variables).items() if folded(each) == folded(name)})
    return found.to_frame(name if found.name is None else found.name) if isinstance(found, pd.Series) else found


def _files_called(name: str, suffixes: tuple[str, ...]) -> dict[str, Path]:
    path = Path(name)
    with suppress(OSError, ValueError):
        wanted = {folded(path.name + suffix) for suffix in ("", *suffixes)}
        return {str(it): it for it in path.parent.iterdir() if folded(it.name) in wanted and it.is_file()}
    return {}


def _is_database(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(len(_SQLITE_HEADER))
    return start == _SQLITE_HEADER or (not start and path.suffix in _DATABASE_SUFFIXES)


def find_data_file(name: str) -> Path | None:
    files = _files_called(name, _DATA_SUFFIXES)
    return _the_one(name, {each: path for each, path in files.items() if not _is_database(path)})


def find_database(name: str) -> Path | None:
    files = _files_called(name, _DATABASE_SUFFIXES)
    return _the_one(name, {each: path for each, path in files.items() if _is_database(path)})


def find_database_with(table: str) -> Path | None:
    holders = [path for path in _files_here(_DATABASE_SUFFIXES) if folded(table) in map(folded, tables_of(path))]
    return _the_one(table, {f'"{path}".{table}': path for path in holders})


def _files_here(suffixes: tuple[str, ...]) -> list[Path]:
    return sorted(path for path in Path().iterdir() if path.suffix.lower() in suffixes and path.is_file())


def tables_of(database: Path) -> list[str]:
    if not _is_database(database):
        return []
    with closing(sqlite3.connect(database)) as connection:
        try:
            rows = connection.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')")
        except sqlite3.Error as error:
            raise SqlError(f"{database} cannot be read: {error}") from None
        return [name for (name,) in rows]


def names_at_hand(variables: Mapping[str, Any]) -> Iterator[str]:
    yield from (name for name in frames_in(variables) if not name.startswith("_"))
    yield from (f"'{path}'" for path in _files_here(_DATA_SUFFIXES))
    for path in _files_here(_DATABASE_SUFFIXES):
        yield from (f"{path.stem}.{table}" for table in tables_of(path))
