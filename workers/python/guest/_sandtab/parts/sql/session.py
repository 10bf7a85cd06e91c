"""Runs one cell's statements."""

import json
import os
import re
import sqlite3
import sys
from collections.abc import Mapping
from contextlib import closing, suppress
from functools import cache
from typing import Any, Self

import _sandtab_js as js
import numpy as np
import pandas as pd

from _sandtab import carrying

from . import sources
from .functions import add_functions
from .guests import Guests
from .results import Restore, frame_of
from .sources import SqlError
from .storing import parameter
from .text import Statement, folded, statements

_STEPS_BETWEEN_CHECKS = 50_000
_MOST_SUGGESTIONS = 30
_MOST_PARAMETERS = 1000
_TIME_FUNCTIONS = "date(x), datetime(x), time(x) or strftime('%Y-%m', x)"
_LISTS = (list, tuple, set, frozenset, range, np.ndarray, pd.Series, pd.Index)

_CARRIED = "tables of SQL cells"

_unfinished: list[Session] = []


def _connect(path: str) -> Any:
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False, cached_statements=0)
    # Otherwise a misspelt "column" is quietly taken for a string.
    connection.setconfig(sqlite3.SQLITE_DBCONFIG_DQS_DML, False)
    connection.execute("PRAGMA temp_store = memory")
    add_functions(connection)
    return connection


@cache
def _own_database() -> Any:
    """It lies in the heap, so its tables last as variables do."""
    connection = _connect(":memory:")
    connection.execute("PRAGMA auto_vacuum = full")
    if inherited := carrying.extras.get(_CARRIED):
        with closing(sqlite3.connect(":memory:")) as earlier:
            earlier.deserialize(inherited())
            earlier.backup(connection)
    carrying.extras[_CARRIED] = connection.serialize
    return connection


class Session:
    """Statements take effect one by one, as in SQLite's own shell. A transaction must end in its cell."""

    def __init__(self, variables: Mapping[str, Any], database: str | None, settings: dict[str, Any]) -> None:
        self._variables = variables
        self._database = database
        self._settings = settings
        self._guests: Guests | None = None

    def __enter__(self) -> Self:
        for stopped in _unfinished[:]:
            stopped._finish()
        try:
            self._connection = _connect(os.path.abspath(self._database)) if self._database else _own_database()
        except sqlite3.Error as error:
            raise SqlError(f"{self._database} cannot be opened: {error}") from None
        _unfinished.append(self)
        return self

    def __exit__(self, *_error: object) -> None:
        self._finish()

    def _finish(self) -> None:
        """A stop may cut this short, and then the next cell calls it."""
        self._connection.set_progress_handler(None, 0)
        self._connection.set_authorizer(None)
        if self._connection.in_transaction:
            self._connection.execute("ROLLBACK")
        if self._guests and not self._database:
            self._guests.dismiss()
        _unfinished.remove(self)
        if self._database:
            self._connection.close()

    async def run(self, script: str) -> Any:
        home = "temp" if self._database else "main"
        guests = self._guests = Guests(self._connection, home, script, self._variables, self._settings)
        bound = [(statement, *self._bind(statement, guests)) for statement in statements(script)]
        if not bound:
            raise SqlError("There is no statement to run.")
        if kind := next(filter(None, (statement.time_cast for statement, _, _ in bound)), None):
            raise SqlError(f"SQLite has no type {kind}, and CAST would keep only the year. Use {_TIME_FUNCTIONS}.")
        self._connection.set_authorizer(guests.authorize)
        self._connection.set_progress_handler(lambda: js.pause(0), _STEPS_BETWEEN_CHECKS)
        self._warn_of_hidden_frames([statement for statement, _, _ in bound])
        for statement, sql, values in bound:
            try:
                cursor = await self._execute(statement, sql, values, guests)
                rows = cursor.fetchall()
            except (sqlite3.Error, SqlError, UnicodeError) as error:
                if js.stopReason():
                    raise KeyboardInterrupt from None
                place = f"In the statement at line {statement.line}: " if len(bound) > 1 else ""
                raise SqlError(place + _explained(error, statement, guests)) from None
        if self._connection.in_transaction:
            raise SqlError("The cell ended inside a transaction, which was rolled back. End it with COMMIT.")
        if cursor.description is None:
            return None
        names = [column[0] for column in cursor.description]
        return frame_of(names, rows, self._restores(statement, guests) or [guests.restore_for("")] * len(names))

    def _bind(self, statement: Statement, guests: Guests) -> tuple[str, dict[str, Any]]:
        """A variable's value is never part of the statement's text. A short list becomes a parameter for each item."""
        values: dict[str, Any] = {}

        def bind(name: str, is_in_brackets: bool) -> str:
            if name not in self._variables:
                raise SqlError(f":{name} stands for a variable, and none has that name.")
            is_list = isinstance(value := self._variables[name], _LISTS)
            items = [*map(parameter, value if is_list else [value])]
            for item in items:
                guests.times.add_parameter(item)
            if not is_list:
                values[name] = items[0]
                return f":{name}"
            if len(items) > _MOST_PARAMETERS and all(map(_is_exact_in_json, items)):
                values[name] = json.dumps(items, ensure_ascii=False)
                marks = f"SELECT +value FROM json_each(:{name})"  # The plus has them compare as parameters would.
            else:
                values.update({f"{name}${place}": item for place, item in enumerate(items)})
                marks = ", ".join(f":{name}${place}" for place in range(len(items)))
            return marks if is_in_brackets else f"({marks})"

        return statement.with_parameters(bind), values

    async def _execute(self, statement: Statement, sql: str, values: dict[str, Any], guests: Guests) -> Any:
        """SQLite misses a table as it compiles a statement, which is before it has done anything."""
        for table in statement.described_tables:  # For these it gives no rows, and no error.
            if not self._connection.execute("SELECT 1 FROM pragma_table_info(?)", (table,)).fetchall():
                await guests.invite(table)
        invited = set()
        while True:
            try:
                return self._connection.execute(sql, values)
            except sqlite3.OperationalError as error:
                missing = re.fullmatch("no such table: (.+)", str(error), re.DOTALL)
                if not missing or missing[1] in invited:
                    raise
            invited.add(missing[1])
            await guests.invite(missing[1])

    def _restores(self, query: Statement, guests: Guests) -> list[Restore | None]:
        """Python's sqlite3 does not tell the declared types of a result's columns, but SQLite does for a view's."""
        execute = self._connection.execute
        try:
            execute(f"CREATE TEMP VIEW sandtab_result AS {query.with_parameters(lambda _name, _inside: '(NULL)')}")
            return [guests.restore_for(column[2]) for column in execute("PRAGMA temp.table_info(sandtab_result)")]
        except sqlite3.OperationalError:  # It is no query.
            return []
        finally:
            with suppress(sqlite3.OperationalError):
                execute("DROP VIEW IF EXISTS temp.sandtab_result")

    def _warn_of_hidden_frames(self, script: list[Statement]) -> None:
        if self._database:
            return
        words = {folded(word) for statement in script for word in statement.words}
        frames = {*map(folded, sources.frames_in(self._variables))}
        for (table,) in self._connection.execute("SELECT name FROM sqlite_master WHERE type IN ('table', 'view')"):
            if folded(table) in frames & words and "drop" not in words:
                print(
                    f"{table} is the table that a SQL cell made, and not the DataFrame of that name.", file=sys.stderr
                )


def _is_exact_in_json(value: object) -> bool:
    return value is None or type(value) is int or (type(value) is str and "\0" not in value)


def _explained(error: Exception, statement: Statement, guests: Guests) -> str:
    message = str(error)
    if guests.refused:
        return (
            f"{guests.refused} is a DataFrame or a data file, which SQL can only read. Copy it with CREATE TABLE … AS."
        )
    if (column := message.removeprefix("no such column: ")) != message:
        if f'"{column}"' in statement.sql:
            message += " (text goes in single quotes, and names in double ones)"
        if names := [*dict.fromkeys(guests.column_names)]:
            message += f". The columns are {', '.join(names[:_MOST_SUGGESTIONS])}"
            message += ", …" * (len(names) > _MOST_SUGGESTIONS)
    elif re.fullmatch(r"(?i)no such function: (year|month|day|hour|date_?(trunc|part|diff|add)|to_char|now)", message):
        message += f". SQLite has {_TIME_FUNCTIONS}, and julianday(x) for differences"
    elif message == "user-defined function raised exception" and "regexp" in map(folded, statement.words):
        message += ". Check the pattern after REGEXP, which is read as by Python's re"
    elif (taken := re.fullmatch("table (.+) already exists", message)) and guests.has_copy(taken[1].strip("'\"`[]")):
        message = f"{taken[1]} is the name of a DataFrame or a data file that this cell reads. Choose another."
    elif "aggregate's 'step' method" in message:
        message = "median, stddev and variance take only numbers"
    return message
