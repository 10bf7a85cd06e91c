"""Tells the pages of changes: at once, since a busy cell lets no timer fire, and merged when they come too fast."""

import json
import time
from collections import deque
from collections.abc import Iterable

from _sandtab import host
from _sandtab.event_loop import loop

from .models import Json, Value, models, reachable

TOPIC = "sandtab.widgets"

# The allowance is in messages, and a large one counts as many.
_BURST = 1000
_PER_SECOND = 250
_CHARS_PER_MESSAGE = 20_000
_RETRY_SECONDS = 0.03

_held: dict[str, dict[str, Value]] = {}
_closed: list[str] = []
_closed_earlier: deque[str] = deque(maxlen=10_000)
_allowance = float(_BURST)
_refilled_at = 0.0
_retry_at = 0.0
_serial = 0


def change(model_id: str, values: dict[str, Value]) -> None:
    model = models[model_id]
    if not model.is_shown:
        model.update(values)
        return
    _held.setdefault(model_id, {}).update(values)
    _flush_if_allowed()


def close(model_id: str) -> None:
    _held.pop(model_id, None)
    if models.pop(model_id).is_shown:
        _closed.append(model_id)
        _closed_earlier.append(model_id)
        _flush_if_allowed()


def answer(roots: list[str]) -> None:
    """For a page that has begun to show these widgets. It is told which were closed, since those are not lost."""
    closed = set(roots).intersection(_closed_earlier)
    _closed.extend(closed)
    flush({"live": [root for root in roots if root in models or root in closed]}, whole=roots)


def show(roots: Iterable[str]) -> Json:
    """The whole of each model that `roots` take. From now on their changes are sent."""
    found = reachable(roots)
    for model in found.values():
        model.is_shown = True
    return {model_id: model.whole() for model_id, model in found.items()}


def flush(extra: Json | None = None, buffers: Iterable[bytes] = (), whole: Iterable[str] = ()) -> None:
    """Sends what is held, in one message with `extra` and with all that the models named in `whole` take."""
    global _allowance, _serial
    changes: Json = dict.fromkeys(_closed)
    _closed.clear()
    needed = list(whole)
    while _held:
        model_id, values = _held.popitem()
        model = models[model_id]
        referenced = model.references(values)
        if keys := model.update(values):
            changes[model_id] = model.patch(keys)
            needed += model.references(keys) - referenced
    changes |= show(needed)
    if not changes and not extra:
        return
    # A page that sees a gap in the serials asks for the whole state again.
    text = json.dumps({"serial": _serial + 1, "models": changes, **(extra or {})})
    host.send(TOPIC, text, list(buffers))
    _serial += 1
    _allowance -= 1 + len(text) / _CHARS_PER_MESSAGE


def _flush_if_allowed() -> None:
    global _allowance, _refilled_at, _retry_at
    now = time.time()
    _allowance = min(_allowance + max(now - _refilled_at, 0) * _PER_SECOND, _BURST)
    _refilled_at = now
    if _allowance > 0:
        flush()
    elif now > _retry_at:  # A time and not a handle, since a restored context has lost its timers.
        _retry_at = now + _RETRY_SECONDS
        loop.call_later(_RETRY_SECONDS, flush)
