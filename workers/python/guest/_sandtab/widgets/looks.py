"""Puts a widget's state beside each output that shows it, so that the output can be drawn with no context."""

import os
from collections import deque
from typing import Any

from _sandtab import hooks, host
from _sandtab.rich import publish
from _sandtab.rich.bundles import Bundle

from . import outbox
from .models import STATE, VIEW, Json

# Callbacks add to it too, and no cell may ever end to empty it.
_displays_of_cell: deque[Bundle] = deque(maxlen=1000)


def install() -> None:
    publish.on_the_way_out.append(_add_look)
    hooks.after_cell(_refresh)


def _add_look(bundle: Bundle, is_result: bool) -> None:
    data, metadata = bundle
    if (model_id := _model_id(data)) is None:
        return
    metadata[STATE] = _look(model_id)
    if not is_result and "display_id" not in metadata:
        metadata["display_id"] = os.urandom(8).hex()
        _displays_of_cell.append(bundle)


def _refresh() -> None:
    """A run's result has each widget as the cell left it: a progress bar is full, and not as it was first shown."""
    outbox.flush()
    while _displays_of_cell:
        data, metadata = _displays_of_cell.pop()
        if (look := _look(data[VIEW]["model_id"])) != metadata[STATE]:
            host.update_display(metadata["display_id"], data, metadata | {STATE: look})


def _model_id(data: dict[str, Any]) -> str | None:
    match data.get(VIEW):
        case {"model_id": str(model_id)}:
            return model_id
    return None


def _look(model_id: str) -> Json:
    outbox.flush()
    state = outbox.show([model_id])
    for model in state.values():
        if model["model_name"] == "PasswordModel":
            model["state"]["value"] = ""
    return {"version_major": 2, "version_minor": 0, "state": state}
