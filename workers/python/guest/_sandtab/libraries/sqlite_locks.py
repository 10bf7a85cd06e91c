"""Has `sqlite3` wait its turn to write, among processes, contexts and tabs.

workers/python/pyodide/sqlite-locks.ts refuses a write lock with SQLITE_PERM until this process has claimed the
database. That comes before a statement has done anything, so the statement is simply run again.
"""

import _sqlite3
import gc
import os
import re
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from functools import lru_cache, partial, wraps
from itertools import chain
from types import ModuleType
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

import _sandtab_js as js

from .. import open_files, scheduler, sqlite_dates
from ..event_loop import can_block

_Connection: Any = _sqlite3.Connection
_Cursor: Any = _sqlite3.Cursor

_POLL_SECONDS = 0.02
_SQL_TOKEN = re.compile(r"""'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*]|--[^\n]*|/\*.*?\*/|;""", re.DOTALL)
_FIRST_WORD = re.compile(r"(?:\s|--[^\n]*|/\*.*?\*/)*+(\w+)", re.DOTALL)

_answers: dict[str, list[Callable[[bool], None]]] = {}
_connections: WeakSet[Any] = WeakSet()
# Transactions that came with a checkpoint, and so have no claim yet, with the state that their files were in.
_resumed: WeakKeyDictionary[Any, dict[str, object]] = WeakKeyDictionary()


def _patiently(connection: Any, attempt: Callable[..., Any], /, *args: Any, **options: Any) -> Any:
    if _resumed and connection in _resumed:
        _reclaim(connection)
    try:
        return attempt(*args, **options)
    except _sqlite3.OperationalError as error:
        if not (obstacle := _obstacle(error)):
            raise
    with ExitStack() as claims:
        dealt_with = set()
        while True:
            dealt_with.add(obstacle)
            code, path = obstacle
            _claim(connection, path, claims)
            if code == _sqlite3.SQLITE_CANTOPEN:
                _fold_log(path)
            try:
                return attempt(*args, **options)
            except _sqlite3.OperationalError as error:
                if not (obstacle := _obstacle(error)) or obstacle in dealt_with:
                    raise


def _obstacle(error: Exception) -> tuple[int, str] | None:
    """The error's code and database, if it is one that can be mended."""
    code = getattr(error, "sqlite_errorcode", 0)
    path = js.sqlite("lastPath")
    has_log = code == _sqlite3.SQLITE_CANTOPEN and os.path.exists(f"{path}-wal")
    return (code, path) if has_log or code == _sqlite3.SQLITE_PERM else None


def _claim(connection: Any, path: str, claims: ExitStack) -> None:
    js.sqlite("keep", path)
    claims.callback(js.sqlite, "letGo", path)
    if not can_block():
        js.sqlite("assume", path)
        return
    began = time.monotonic()
    while not _try_to_claim(path):
        [(timeout_ms,)] = _ask(connection, "PRAGMA busy_timeout")
        if time.monotonic() - began >= timeout_ms / 1000:
            raise _locked()
        time.sleep(_POLL_SECONDS)


def _try_to_claim(path: str) -> bool:
    """Other threads run meanwhile, but no task of this one's, which might use the same connection."""
    waiter = scheduler.Waiter()
    is_granted = False

    def receive(answer: bool) -> None:
        nonlocal is_granted
        is_granted = answer
        waiter.wake()

    _answers.setdefault(path, []).append(receive)
    js.sqlite("claim", path)
    waiter.wait(doing="Waiting for a database")
    return is_granted


def finish_claim(path: str, is_granted: bool) -> None:
    """The worker calls this."""
    for receive in _answers.pop(path, ()):
        receive(is_granted)


def _locked() -> Exception:
    error = _sqlite3.OperationalError("database is locked")
    error.sqlite_errorcode, error.sqlite_errorname = _sqlite3.SQLITE_BUSY, "SQLITE_BUSY"
    return error


def _ask(connection: Any, sql: str) -> list[Any]:
    """A cursor that is made directly has no row factory."""
    return list(_Cursor(connection).execute(sql))


def _fold_log(path: str) -> None:
    """Moves a write-ahead log's commits into its database. A connection that is alone needs no shared memory."""
    with closing(_Connection(path)) as alone:
        alone.executescript("PRAGMA locking_mode = exclusive; PRAGMA journal_mode = delete")
    with suppress(FileNotFoundError):
        os.remove(f"{path}-shm")


def _patient(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def call(connection: Any, /, *args: Any, **options: Any) -> Any:
        return _patiently(connection, method, connection, *args, **options)

    return call


def _statements(script: str) -> Iterator[str]:
    start = 0
    for token in _SQL_TOKEN.finditer(script):
        if token[0] == ";" and _sqlite3.complete_statement(statement := script[start : token.end()]):
            yield statement
            start = token.end()
    yield script[start:]


def _update_dates(connection: Any, sql: object) -> None:
    """Adds the newer date functions if the statement may need them, or a view or trigger that was stored before."""
    if getattr(connection, "_has_newer_dates", True) or not isinstance(sql, str):
        return
    is_needed, first_word = _read_statement(sql)
    if first_word == "attach":
        connection._has_unread_schema = True
    # A pragma may have to come before the schema is read, and to begin or end a transaction must take no lock.
    elif connection._has_unread_schema and first_word in ("select", "with", "insert", "replace", "update", "delete"):
        with suppress(_sqlite3.Error):
            is_needed |= any(map(sqlite_dates.may_need_newer, _stored_statements(connection)))
            connection._has_unread_schema = False
    if is_needed:
        sqlite_dates.add_functions(connection)
        connection._has_newer_dates = True


@lru_cache(256)
def _read_statement(sql: str) -> tuple[bool, str]:
    first = _FIRST_WORD.match(sql)
    return sqlite_dates.may_need_newer(sql), first[1].lower() if first else ""


def _stored_statements(connection: Any) -> Iterator[str]:
    ask = partial(_patiently, connection, _ask, connection)
    for _, name, _ in ask("PRAGMA database_list"):
        schema = os.fsdecode(name).replace('"', '""')
        yield from (os.fsdecode(sql) for (sql,) in ask(f'SELECT sql FROM "{schema}".sqlite_master WHERE sql NOT NULL'))


class Cursor(_Cursor):  # type: ignore[misc]
    __slots__ = ()

    def execute(self, sql: str, parameters: Any = (), /) -> Any:
        _update_dates(self.connection, sql)
        return _patiently(self.connection, _Cursor.execute, self, sql, parameters)

    def executemany(self, sql: str, seq_of_parameters: Iterable[Any], /) -> Any:
        _update_dates(self.connection, sql)
        rest = iter(seq_of_parameters)
        last: list[Any] = [rest]

        def noting() -> Iterator[Any]:
            for last[0] in rest:
                yield last[0]

        def attempt() -> Any:
            # The row that was refused comes first.
            return _Cursor.executemany(self, sql, noting() if last[0] is rest else chain(last[:], noting()))

        return _patiently(self.connection, attempt)

    def executescript(self, sql_script: str, /) -> Any:
        """One statement at a time, since only a single one can be run again."""
        connection = self.connection
        if not isinstance(sql_script, str) or "\0" in sql_script:
            return _Cursor.executescript(self, sql_script)
        _patiently(connection, _Cursor.executescript, self, "")
        # By default each call would begin with a commit, as that one did.
        commits_first = connection.autocommit == _sqlite3.LEGACY_TRANSACTION_CONTROL
        if commits_first:
            connection.autocommit = True
        try:
            for statement in _statements(sql_script):
                _update_dates(connection, statement)
                _patiently(connection, _Cursor.executescript, self, statement)
        finally:
            if commits_first:
                connection.autocommit = _sqlite3.LEGACY_TRANSACTION_CONTROL
        return self


class Connection(_Connection):  # type: ignore[misc]
    _has_newer_dates = False
    _has_unread_schema = True

    def __init__(self, *args: Any, **options: Any) -> None:
        js.sqlite("enable")
        super().__init__(*args, **options)
        js.mendSqliteJoins(id(self))
        _connections.add(self)

    def cursor(self, factory: Any = Cursor) -> Any:
        return _Connection.cursor(self, factory)

    def execute(self, sql: str, parameters: Any = (), /) -> Any:
        cursor = _Connection.cursor(self, Cursor)
        _update_dates(self, sql)
        return _patiently(self, _Cursor.execute, cursor, sql, parameters)

    def executemany(self, sql: str, parameters: Iterable[Any], /) -> Any:
        return _Connection.cursor(self, Cursor).executemany(sql, parameters)

    def executescript(self, sql_script: str, /) -> Any:
        return _Connection.cursor(self, Cursor).executescript(sql_script)

    def backup(self, target: Any, **options: Any) -> None:
        _patiently(self, _Connection.backup, self, target, **options)

    blobopen = _patient(_Connection.blobopen)
    serialize = _patient(_Connection.serialize)
    commit = _patient(_Connection.commit)
    rollback = _patient(_Connection.rollback)
    __exit__ = _patient(_Connection.__exit__)


def adapt(dbapi: ModuleType) -> None:
    plain_connect = dbapi.connect

    @wraps(plain_connect)
    def connect(*args: Any, **options: Any) -> Any:
        has_factory = len(args) > 5
        return plain_connect(*args, **options if has_factory else {"factory": Connection} | options)

    for kind in (Connection, Cursor):
        kind.__module__, kind.__doc__ = "sqlite3", kind.__mro__[1].__doc__
    vars(dbapi).update(connect=connect, Connection=Connection, Cursor=Cursor)
    open_files.after_restore.append(_resume)


def _resume(files: list[open_files.OpenFile]) -> list[str]:
    """What a connection had read or begun to write holds only if nobody has changed the file since the checkpoint."""
    js.sqlite("enable")
    _answers.clear()
    by_path = {file.path: file for file in files}
    notes = []
    for connection in list(_connections):
        with suppress(_sqlite3.Error):
            paths = [os.fsdecode(path) for _, _, path in _ask(connection, "PRAGMA database_list")]
            locked = [by_path[path] for path in paths if path in by_path and by_path[path].lock]
            journals = [by_path[name] for file in locked if (name := f"{file.path}-journal") in by_path]
            if changed := [file for file in locked + journals if file.has_changed]:
                what = "transaction was rolled back" if connection.in_transaction else "query was ended"
                _abandon(connection, [file.path for file in locked])
                notes.append(f"An open SQLite {what}, because {changed[0].path} has changed since.")
            elif written := [file.path for file in locked if file.lock == "write"]:
                _resumed[connection] = {path: _state_of(path) for path in written}
    return notes


def _state_of(path: str) -> object:
    found = filter(os.path.exists, [path, f"{path}-journal"])
    return [(status.st_size, status.st_mtime) for status in map(os.stat, found)]


def _reclaim(connection: Any) -> None:
    states = _resumed[connection]
    with ExitStack() as claims:
        for path in states:
            _claim(connection, path, claims)
        del _resumed[connection]
        if any(_state_of(path) != state for path, state in states.items()):
            _abandon(connection, list(states))
            raise _locked()


def _abandon(connection: Any, paths: list[str]) -> None:
    """Ends its queries and its transaction, and leaves the files alone: the journal there may be another's by now."""
    for cursor in gc.get_referrers(connection):
        if issubclass(type(cursor), _Cursor):
            with suppress(_sqlite3.ProgrammingError):
                _Cursor.execute(cursor, "")
    with ExitStack() as restore:
        for journal in (f"{path}-journal" for path in paths):
            open_files.detach(journal)
            if os.path.exists(journal):
                os.rename(journal, aside := f"{journal}-aside")
                restore.callback(os.rename, aside, journal)
        if connection.in_transaction:
            with suppress(_sqlite3.Error):
                _ask(connection, "ROLLBACK")
    # Its cache still has the pages that it changed.
    _ask(connection, "PRAGMA shrink_memory")
    if connection.autocommit is False:
        _ask(connection, "BEGIN")
