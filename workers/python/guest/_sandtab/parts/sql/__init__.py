"""`%%sql`: runs SQLite on the context's DataFrames and the workspace's files, and gives a DataFrame.

The engine itself says which tables a statement lacks. Each is then copied in or attached, for that cell alone.
"""

from collections.abc import Mapping
from typing import Any

from .session import Session
from .sources import SqlError

__all__ = ["SqlError", "run"]

# A coroutine knows whether it has ended, where a flag of ours could be left set by a stop.
_running: list[Any] = []


async def run(script: str, variables: Mapping[str, Any], database: str | None, settings: dict[str, Any]) -> Any:
    """Gives the rows of the last statement, or None if it is of a kind that has none. `settings` are for data files."""
    if any(each.cr_frame for each in _running):
        raise SqlError("Another SQL cell is running in this context.")
    _running[:] = [_run_alone(script, Session(variables, database, settings))]
    return await _running[0]


async def _run_alone(script: str, session: Session) -> Any:
    with session:
        return await session.run(script)
