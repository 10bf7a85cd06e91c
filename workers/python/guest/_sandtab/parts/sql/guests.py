"""The tables that a connection has only for one cell: copies of DataFrames and data files, and attached databases."""

import _sqlite3
import re
import sqlite3
import sys
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import sources
from .data_files import read_data_file
from .results import Restore, restore_for
from .sources import SqlError
from .storing import Column, columns_of, stored
from .text import Mentions, folded, quoted
from .times import TIME_COLLATION, TimeForms

type Place = tuple[str, str]
"""A schema and a table."""

_WRITES = (sqlite3.SQLITE_INSERT, sqlite3.SQLITE_UPDATE, sqlite3.SQLITE_DELETE)
_MOST_SUGGESTIONS = 20


class Guests:
    def __init__(
        self, connection: Any, home: str, script: str, variables: Mapping[str, Any], settings: dict[str, Any]
    ) -> None:
        """`home` is the schema that gets the copies. A view there can read them."""
        self.refused = ""
        """The copy that a statement tried to change."""
        self.times = TimeForms(script)
        self.column_names: list[str] = []
        self._connection = connection
        self._home = home
        self._variables = variables
        self._settings = settings
        self._mentions = Mentions(script)
        self._copies: set[Place] = set()
        self._is_filling = False
        self._uncollated: list[tuple[Place, dict[str, Column]]] = []
        """The copies whose times are compared as plain text."""
        self._schemas: list[str] = []
        self._restores: dict[str, Restore | None] = {}

    async def invite(self, name: str) -> None:
        """Supplies the table that SQLite has said is missing. It writes a schema and a table with a point between."""
        is_for_view = name.startswith(f"{self._home}.")
        name = name.removeprefix(f"{self._home}.")
        if not (await self._copy_called(name, takes_all=is_for_view) or await self._attach_for(name)):
            names = [*sources.names_at_hand(self._variables)]
            listed = ", ".join(names[:_MOST_SUGGESTIONS]) + ", …" * (len(names) > _MOST_SUGGESTIONS)
            raise SqlError(
                f"no such table: {name}. "
                + (f"These are at hand: {listed}" if names else "No DataFrame or file has that name.")
            )

    def has_copy(self, table: str) -> bool:
        return (self._home, folded(table)) in self._copies

    def restore_for(self, declared: str) -> Restore | None:
        return self._restores[declared] if declared in self._restores else restore_for(declared)

    def authorize(self, action: int, first: str | None, second: str | None, schema: str | None, _view: object) -> int:
        """A change to a copy would be lost with it."""
        place = (first, second) if action == sqlite3.SQLITE_ALTER_TABLE else (schema, first)
        is_write = action in (*_WRITES, sqlite3.SQLITE_ALTER_TABLE)
        if is_write and not self._is_filling and (folded(place[0] or ""), folded(place[1] or "")) in self._copies:
            self.refused = place[1] or ""
            return sqlite3.SQLITE_DENY
        return sqlite3.SQLITE_OK

    def dismiss(self) -> None:
        """It can be called again, if a stop has cut it short."""
        for schema, table in self._copies:
            if schema == self._home:
                self._connection.execute(f"DROP TABLE IF EXISTS {quoted(schema)}.{quoted(table)}")
        self._copies.clear()
        for schema in self._schemas:
            with suppress(sqlite3.OperationalError):  # The cell may have detached it.
                self._connection.execute("DETACH ?", (schema,))

    async def _copy_called(self, name: str, *, takes_all: bool) -> bool:
        if (frame := sources.find_frame(name, self._variables)) is not None:
            self._copy(self._home, name, frame, takes_all=takes_all)
        elif path := sources.find_data_file(name):
            await self._copy_file(name, path, takes_all=takes_all)
        else:
            return False
        return True

    async def _copy_file(self, name: str, path: Path, *, takes_all: bool) -> None:
        frame, notes = await read_data_file(path, self._settings, self._mentions)
        for note in notes:
            print(f"{path}: {note}", file=sys.stderr)
        if name in self._mentions or takes_all:
            self._copy(self._home, name, frame, takes_all=takes_all)
        else:  # With no quotes, `sales.csv` is the table `csv` of the schema `sales`.
            schema, _, table = name.rpartition(".")
            self._attach(":memory:", schema)
            self._copy(schema, table, frame, takes_all=False)

    async def _attach_for(self, name: str) -> bool:
        schemas = [name[: point.start()] for point in re.finditer(r"\.", name)]
        found = [
            (path, schema) for schema in schemas if schema in self._mentions and (path := sources.find_database(schema))
        ]
        if not found and (path := sources.find_database_with(name)):
            found = [(path, path.stem if folded(path.stem) not in ("main", "temp") else path.name)]
        if not found or folded(found[-1][1]) in map(folded, self._schemas):
            return False
        path, schema = found[-1]
        self._attach(str(path.absolute()), schema)
        # SQLite would now find these in the file, and not ask for the DataFrame or the data file.
        for table in sources.tables_of(path):
            if table in self._mentions and not self._has(table):
                await self._copy_called(table, takes_all=False)
        return True

    def _has(self, table: str) -> bool:
        return bool(self._connection.execute(f"PRAGMA {self._home}.table_info({quoted(table)})").fetchall())

    def _attach(self, path: str, schema: str) -> None:
        if folded(schema) not in map(folded, self._schemas):
            self._schemas.append(schema)
            self._connection.execute("ATTACH ? AS ?", (path, schema))

    def _copy(self, schema: str, table: str, frame: Any, *, takes_all: bool) -> None:
        everything = columns_of(frame)
        if not everything:
            raise SqlError(f"{table} has no columns")
        self.column_names += everything
        takes_all = takes_all or self._mentions.takes_all or self._has_views()
        names = [name for name in everything if takes_all or name in self._mentions] or [*everything][:1]
        columns = {name: stored(everything[name]) for name in names}
        for name, column in columns.items():
            if column.note and (takes_all or name in self._mentions):
                print(f"{table}: “{name}” {column.note}.", file=sys.stderr)
            self.times.add_column(column)
        # A comparison goes by the collation of its left side, which may be in a table that came earlier.
        while self.times.has_unlike_columns and self._uncollated:
            place, earlier = self._uncollated.pop()
            self._fill(place, earlier)
        self._fill((schema, table), columns)

    def _fill(self, place: Place, columns: dict[str, Column]) -> None:
        table, key = ".".join(map(quoted, place)), (folded(place[0]), folded(place[1]))
        collated = [name for name, column in columns.items() if self.times.needs_collation(column)]
        definitions = [
            f"{quoted(name)} {self._declare(column)}" + f" COLLATE {TIME_COLLATION}" * (name in collated)
            for name, column in columns.items()
        ]
        execute = self._connection.execute
        execute("SAVEPOINT sandtab_copy")
        self._is_filling = True
        if key in self._copies:
            execute(f"DROP TABLE {table}")
        execute(f"CREATE TABLE {table} ({', '.join(definitions)})")
        rows = zip(*(column.values for column in columns.values()), strict=True)
        # Nothing is ever refused here, so the cursor that could try a row again is not needed.
        _sqlite3.Cursor(self._connection).executemany(
            f"INSERT INTO {table} VALUES ({','.join('?' * len(columns))})", rows
        )
        self._copies.add(key)
        self._is_filling = False
        execute("RELEASE sandtab_copy")
        if any(column.is_time and name not in collated for name, column in columns.items()):
            self._uncollated.append((place, columns))

    def _has_views(self) -> bool:
        stored_code = f"SELECT 1 FROM {self._home}.sqlite_master WHERE type IN ('view', 'trigger')"
        return bool(self._connection.execute(stored_code).fetchall())

    def _declare(self, column: Column) -> str:
        """SQLite reads the affinity from a type's name, and tells the whole name for each column of a result."""
        declared = f"{column.affinity}_{len(self._restores)}"
        self._restores[declared] = column.restore
        return declared
