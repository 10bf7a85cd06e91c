"""The standard library's `dbm`, which Pyodide leaves out and `shelve` needs. Its files are those of `dbm.sqlite3`."""

import os
import sqlite3
from collections.abc import Iterator, MutableMapping
from pathlib import Path
from typing import Self

error = (OSError,)

_MODES = {"r": "ro", "w": "rw", "c": "rwc", "n": "rwc"}
_TABLE = "CREATE TABLE IF NOT EXISTS Dict (key BLOB UNIQUE NOT NULL, value BLOB NOT NULL)"


def open(file: str | bytes | os.PathLike[str], flag: str = "r", mode: int = 0o666) -> Database:
    if flag not in _MODES:
        raise ValueError(f"Flag must be one of 'r', 'w', 'c' or 'n', not {flag!r}")
    path = Path(os.fsdecode(file)).absolute()
    if flag == "n":
        path.unlink(missing_ok=True)
    if flag in "cn":
        path.touch(mode)
    elif not path.exists():
        raise OSError("db file doesn't exist; use 'c' or 'n' flag to create a new db")
    return Database(path, _MODES[flag])


class Database(MutableMapping[str | bytes, str | bytes]):
    """Takes text or bytes, and gives bytes. Each change is in the file at once."""

    def __init__(self, path: Path, mode: str) -> None:
        self._connection = sqlite3.connect(f"{path.as_uri()}?mode={mode}", autocommit=True, uri=True)
        self._execute("SELECT 1 FROM Dict LIMIT 1" if mode == "ro" else _TABLE)

    def __getitem__(self, key: str | bytes) -> bytes:
        for (value,) in self._execute("SELECT value FROM Dict WHERE key = ?", key).fetchall():
            return bytes(value)
        raise KeyError(key)

    def __setitem__(self, key: str | bytes, value: str | bytes) -> None:
        self._execute("REPLACE INTO Dict VALUES (?, ?)", key, value)

    def __delitem__(self, key: str | bytes) -> None:
        if self._execute("DELETE FROM Dict WHERE key = ?", key).rowcount == 0:
            raise KeyError(key)

    def __iter__(self) -> Iterator[bytes]:
        return iter(self.keys())

    def __len__(self) -> int:
        return int(self._execute("SELECT count(*) FROM Dict").fetchall()[0][0])

    def keys(self) -> list[bytes]:  # type: ignore[override]
        return [key for (key,) in self._execute("SELECT key FROM Dict")]

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _execute(self, statement: str, *values: str | bytes) -> sqlite3.Cursor:
        blobs = [value.encode() if isinstance(value, str) else memoryview(value) for value in values]
        try:
            return self._connection.execute(statement, blobs)
        except sqlite3.Error as cause:
            raise OSError(str(cause)) from None
