"""`with output:`. Jupyter's page sorts messages into an Output; here the kernel does, so every view gets the same."""

import sys
from collections.abc import Callable, Mapping
from typing import Any
from weakref import WeakKeyDictionary, WeakSet

from _sandtab import errors, host
from _sandtab.rich import publish

from .models import Json

# An Output is sent whole at each change, so it keeps only the end of a long log.
_MOST_CHARS = 200_000
_MOST_OUTPUTS = 500
_DROPPED = "[Earlier output was dropped]\n"

_diverted_streams: WeakSet[Any] = WeakSet()
_clear_on_next: WeakKeyDictionary[Any, bool] = WeakKeyDictionary()


class Capture:
    """One `with` block. A task that it started, and that outlives it, prints to whatever was outside the block."""

    def __init__(self, widget: Any, outer: publish.Screen) -> None:
        self.widget = widget
        self.outer = outer
        self.is_open = True
        self._unfinished_line: tuple[str, str] | None = None

    def write(self, name: str, text: str) -> None:
        if self._unfinished_line and self._unfinished_line[0] != name:
            self.flush()
        self._unfinished_line = name, (self._unfinished_line[1] if self._unfinished_line else "") + text
        if "\n" in text or "\r" in text:
            self.flush()

    def flush(self) -> None:
        line, self._unfinished_line = self._unfinished_line, None
        if line and line[1]:
            self.add({"output_type": "stream", "name": line[0], "text": line[1]})

    def display(self, data: host.Bundle, metadata: host.Bundle) -> None:
        self.add({"output_type": "display_data", "data": data, "metadata": metadata})

    def update_display(self, display_id: str, data: host.Bundle, metadata: host.Bundle) -> None:
        def is_target(output: Json) -> bool:
            return bool(output.get("metadata", {}).get("display_id") == display_id)

        new = {"data": data, "metadata": metadata}
        self.widget.outputs = tuple(output | new if is_target(output) else output for output in self.widget.outputs)
        self.outer.update_display(display_id, data, metadata)

    def clear_output(self, wait: bool) -> None:
        self.flush()
        _clear_on_next[self.widget] = wait
        if not wait:
            self.widget.outputs = ()

    def add(self, output: Json) -> None:
        self.flush()
        outputs = [] if _clear_on_next.pop(self.widget, False) else list(self.widget.outputs)
        if output["output_type"] == "stream":
            continues = outputs and outputs[-1].get("name") == output["name"]
            text = (outputs.pop()["text"] if continues else "") + output["text"]
            output |= {"text": text if len(text) <= _MOST_CHARS else _DROPPED + text[-_MOST_CHARS // 2 :]}
        if len(outputs) >= _MOST_OUTPUTS:
            outputs[: _MOST_OUTPUTS // 2] = [{"output_type": "stream", "name": "stdout", "text": _DROPPED}]
        self.widget.outputs = (*outputs, output)


def enter(widget: Any) -> None:
    for name in ("stdout", "stderr"):
        _divert(name)
    if outer := _current():
        outer.flush()
    publish.diversion.set(Capture(widget, publish.screen()))


def leave(widget: Any, kind: object, error: BaseException | None, traceback: object) -> bool:
    """As in Jupyter, an exception is shown in the Output and goes no further. A stop does go further."""
    capture = _current()
    if capture is None:
        return False
    try:
        if isinstance(error, Exception):
            capture.add(error_output(errors.describe(error)))
        capture.flush()
    finally:
        capture.is_open = False
        publish.diversion.set(capture.outer if isinstance(capture.outer, Capture) else None)
    return isinstance(error, Exception)


def error_output(error: Mapping[str, str]) -> Json:
    lines = error["traceback"].splitlines()
    return {"output_type": "error", "ename": error["name"], "evalue": error["message"], "traceback": lines}


def _current() -> Capture | None:
    screen = publish.screen()
    return screen if isinstance(screen, Capture) else None


def _divert(name: str) -> None:
    """Changes the stream itself, and not `sys.stdout`, since logging handlers hold on to the stream."""
    stream = getattr(sys, f"__{name}__")
    if stream in _diverted_streams:
        return
    _diverted_streams.add(stream)
    write: Callable[[str], int] = stream.write

    def write_or_capture(text: str) -> int:
        if (capture := _current()) is None or not isinstance(text, str):
            return write(text)
        capture.write(name, text)
        return len(text)

    stream.write = write_or_capture
