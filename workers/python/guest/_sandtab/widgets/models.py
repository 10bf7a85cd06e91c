"""Each widget's state as the page should see it, in the form in which Jupyter saves it."""

import json
import re
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

VIEW = "application/vnd.jupyter.widget-view+json"
STATE = "application/vnd.jupyter.widget-state+json"

type Json = dict[str, Any]
type Path = list[str | int]

# A child, a layout or a style is named by the first form, and a widget shown inside an Output by the second.
_REFERENCE = re.compile(r'"IPY_MODEL_([^"]+)"|"model_id": "([^"]+)"')


@dataclass(frozen=True)
class Value:
    """One attribute. Its binary parts are held apart, each with the path at which it belongs."""

    data: object
    buffers: list[tuple[Path, bytes]] = field(default_factory=list)


@dataclass
class Model:
    name: str
    texts: dict[str, str] = field(default_factory=dict)
    """Each attribute as JSON text, which is cheap to compare and cannot change under us."""
    buffers: dict[str, list[tuple[Path, bytes]]] = field(default_factory=dict)
    is_shown: bool = False
    """Whether a page may know of it. Changes to the others are sent nowhere."""

    def update(self, values: dict[str, Value]) -> list[str]:
        """Returns the attributes that changed."""
        changed = []
        for key, value in values.items():
            text = json.dumps(value.data, default=_plain)
            if (text, value.buffers) != (self.texts.get(key), self.buffers.get(key)):
                self.texts[key], self.buffers[key] = text, value.buffers
                changed.append(key)
        return changed

    def references(self, keys: Iterable[str]) -> set[str]:
        return {child or nested for key in keys for child, nested in _REFERENCE.findall(self.texts.get(key, ""))}

    def patch(self, keys: Iterable[str]) -> Json:
        state, buffers = {}, []
        for key in keys:
            if all(path != [key] for path, _ in self.buffers[key]):
                state[key] = _loads(self.texts[key])
            for path, data in self.buffers[key]:
                buffers.append({"encoding": "base64", "path": path, "data": b64encode(data).decode()})
        return {"state": state, "buffers": buffers} if buffers else {"state": state}

    def whole(self) -> Json:
        saved = self.patch(self.texts)
        names = {key: saved["state"].get(f"_{key}") for key in ("model_name", "model_module", "model_module_version")}
        return names | saved


models: dict[str, Model] = {}


def values_of(data: Json, buffers: Iterable[Any]) -> dict[str, Value]:
    """Reads the state of a comm message."""
    values = {key: Value(value) for key, value in data.get("state", {}).items()}
    for path, buffer in zip(data.get("buffer_paths", ()), buffers, strict=False):
        values.setdefault(path[0], Value(None)).buffers.append((list(path), bytes(buffer)))
    return values


def reachable(roots: Iterable[str]) -> dict[str, Model]:
    """The models that drawing `roots` takes."""
    found: dict[str, Model] = {}
    waiting = list(roots)
    while waiting:
        model = models.get(model_id := waiting.pop())
        if model and model_id not in found:
            found[model_id] = model
            waiting += model.references(model.texts)
    return found


def plain(value: object) -> Any:
    """A copy that strict JSON can hold."""
    return _loads(json.dumps(value, default=_plain))


def _loads(text: str) -> Any:
    return json.loads(text, parse_constant=lambda _: None)


def _plain(value: Any) -> object:
    """What Jupyter's own encoder also lets through: dates, numpy's values, bytes and any iterable."""
    if isinstance(value, bytes):
        return b64encode(value).decode()
    for method in ("isoformat", "tolist"):
        if hasattr(value, method):
            return getattr(value, method)()
    if isinstance(value, Iterable):
        return list(value)
    raise TypeError(f"A widget's state must be JSON, but it holds a value of type {type(value).__name__}")
