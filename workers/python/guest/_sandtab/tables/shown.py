"""Remembers which DataFrame each output shows, under an id in the output's metadata."""

import os
from types import ModuleType
from typing import Any
from weakref import WeakValueDictionary

from _sandtab.rich import bundles

_MOST_VALUES = 1_000_000
"""In all copies together. A frame with no copy is found for as long as something else keeps it alive."""
_MOST_COPIES = 200

_copies: dict[str, Any] = {}
_originals: WeakValueDictionary[str, Any] = WeakValueDictionary()


def watch(pandas: ModuleType) -> None:
    bundles.annotators[pandas.DataFrame] = _remember


def find(table_id: str) -> tuple[Any, list[str]]:
    """The frame, and what its reader should know."""
    if table_id in _copies:
        return _copies[table_id], []
    if (frame := _originals.get(table_id)) is None:
        raise LookupError("The rows of this output are no longer in memory. Run its cell again.")
    return frame, ["This is the DataFrame as it is now. Code may have changed it since the output."]


def _remember(frame: Any) -> dict[str, Any]:
    table_id = os.urandom(8).hex()
    _originals[table_id] = frame
    if _weight(frame) <= _MOST_VALUES:
        # A slice would keep the whole of a larger frame alive.
        _copies[table_id] = frame.copy()
        total = sum(map(_weight, _copies.values()))
        while total > _MOST_VALUES or len(_copies) > _MOST_COPIES:
            total -= _weight(_copies.pop(next(iter(_copies))))
    return {"sandtab_table": table_id}


def _weight(frame: Any) -> int:
    return len(frame.index) * max(1, len(frame.columns))
