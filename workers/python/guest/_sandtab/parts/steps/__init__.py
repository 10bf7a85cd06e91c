"""Records a run line by line, and shows the record as one output, which src/render/steps lets a person step through."""

import builtins
import linecache
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from inspect import CO_COROUTINE, CO_OPTIMIZED
from types import CodeType, FrameType
from typing import Any

from _sandtab import frames, host, parents, scheduler

from .variables import describe, variables_of

MIME_TYPE = "application/vnd.sandtab.steps+json"
MOST_STEPS = 1000

_MOST_FRAMES = 20
_MOST_OUTPUT_CHARS = 100_000
_MOST_DRAWING_CHARS = 2_000_000
_MONITORING_TOOL = 5
_EVENTS = sys.monitoring.events
_USERS_FILES = ("<cell ", f"{host.WORKSPACE}/")


@contextmanager
def recording() -> Iterator[None]:
    """The code runs as it always does. Past the limit it goes on unrecorded."""
    record = _Record()
    try:
        record.begin()
        yield
    except BaseException as error:
        record.end(None if isinstance(error, SystemExit) else error)
        raise
    record.end(None)


class _Table:
    """Most of a step is the same as in the one before, so each part is kept once and referred to by its index."""

    def __init__(self) -> None:
        self.indexes: dict[object, int] = {}

    def add(self, row: object) -> int:
        return self.indexes.setdefault(row, len(self.indexes))


class _Overheard:
    def __init__(self, stream: Any, hear: Callable[[str], None]) -> None:
        self._stream, self._hear = stream, hear

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> Any:
        written = self._stream.write(text)
        self._hear(text)
        return written


class _Record:
    def __init__(self) -> None:
        self._undo = ExitStack()
        self._run_id = parents.run_id.get()
        self._is_over = False
        self._steps: list[dict[str, Any]] = []
        self._frames, self._variables, self._drawings = _Table(), _Table(), _Table()
        self._drawing_chars = 0
        self._sources: dict[str, str] = {}
        self._mentioned: set[str] = set()
        self._printed: list[str] = []
        self._printed_length = 0
        self._last_error = 0
        self._file = ""

    def begin(self) -> None:
        ask = builtins.input

        def echoing_input(prompt: object = "", /) -> str:
            answer = ask(prompt)
            self._hear(f"{answer}\n")
            return answer

        self._replace(builtins, "input", echoing_input)
        for name in ("stdout", "stderr"):
            self._replace(sys, name, _Overheard(getattr(sys, name), self._hear))
        callbacks: dict[int, Callable[..., object]] = {
            _EVENTS.LINE: self._on_line,
            # Without this, Python reports no line for a body that is on the line of its `def` or `lambda`.
            _EVENTS.PY_START: lambda _code, _offset: None,
            _EVENTS.JUMP: self._on_jump,
            _EVENTS.PY_RETURN: lambda code, _offset, value: self._on_leaving(code, "return", value),
            _EVENTS.PY_YIELD: lambda code, _offset, value: self._on_leaving(code, "yield", value),
            _EVENTS.RAISE: self._on_raise,
        }
        sys.monitoring.use_tool_id(_MONITORING_TOOL, "sandtab steps")
        self._undo.callback(sys.monitoring.free_tool_id, _MONITORING_TOOL)
        self._undo.callback(sys.monitoring.set_events, _MONITORING_TOOL, 0)
        for event, callback in callbacks.items():
            sys.monitoring.register_callback(_MONITORING_TOOL, event, callback)
        sys.monitoring.set_events(_MONITORING_TOOL, sum(callbacks))

    def end(self, error: BaseException | None, *, is_cut: bool = False) -> None:
        if self._is_over:
            return
        self._is_over = True
        self._undo.close()
        if not self._steps:
            return
        if not is_cut:
            main = self._frame_row("<module>", self._file, 0, vars(sys.modules["__main__"]), True, {})
            self._add("end", _error_text(error) if error else "", [main], 0)
        record = {
            "steps": self._steps,
            "frames": list(self._frames.indexes),
            "variables": list(self._variables.indexes),
            "drawings": list(self._drawings.indexes),
            "sources": self._sources,
            "printed": "".join(self._printed),
            "isCut": is_cut,
        }
        host.display({MIME_TYPE: record, "text/plain": f"<{len(self._steps)} steps to go through>"}, {})

    def _replace(self, owner: object, name: str, stand_in: object) -> None:
        original = getattr(owner, name)
        setattr(owner, name, stand_in)

        @self._undo.callback
        def restore() -> None:
            if getattr(owner, name) is stand_in:
                setattr(owner, name, original)

    def _hear(self, text: str) -> None:
        if not self._is_over and self._printed_length < _MOST_OUTPUT_CHARS:
            self._printed.append(text := text[: _MOST_OUTPUT_CHARS - self._printed_length])
            # The page counts in UTF-16.
            self._printed_length += len(text.encode("utf-16-le", "surrogatepass")) // 2

    def _on_line(self, code: CodeType, _line: int) -> None:
        if code.co_filename.startswith(_USERS_FILES):
            self._step(sys._getframe(1), "line", "")

    def _on_jump(self, code: CodeType, offset: int, target: int) -> None:
        """A loop that stands on one line comes round without reaching a new one."""
        if target <= offset and code.co_filename.startswith(_USERS_FILES):
            lines = {line for start, end, line in code.co_lines() if start <= offset < end or start <= target < end}
            if len(lines) == 1:
                self._step(sys._getframe(1), "line", "")

    def _on_leaving(self, code: CodeType, event: str, value: object) -> None:
        is_function = code.co_flags & CO_OPTIMIZED and not (event == "yield" and code.co_flags & CO_COROUTINE)
        if is_function and code.co_filename.startswith(_USERS_FILES):
            self._step(sys._getframe(2), event, describe(value))

    def _on_raise(self, code: CodeType, _offset: int, error: BaseException) -> None:
        is_new = id(error) != self._last_error and not isinstance(error, StopIteration | GeneratorExit | SystemExit)
        if is_new and code.co_filename.startswith(_USERS_FILES):
            self._step(sys._getframe(1), "raise", _error_text(error))
            self._last_error = id(error)

    def _step(self, top: FrameType, event: str, text: str) -> None:
        if scheduler.current is not scheduler.main or parents.run_id.get() != self._run_id or self._is_over:
            return
        if len(self._steps) == MOST_STEPS:
            return self.end(None, is_cut=True)
        self._last_error = 0
        stack = [it for it in frames.outward(top) if it.f_code.co_filename.startswith(_USERS_FILES)][::-1]
        shown = stack if len(stack) <= _MOST_FRAMES else [stack[0], *stack[1 - _MOST_FRAMES :]]
        self._file = self._file or stack[0].f_code.co_filename
        seen: dict[int, str] = {}
        rows = []
        for frame in shown:
            code = frame.f_code
            if code.co_filename not in self._sources:
                source = self._sources[code.co_filename] = "".join(linecache.getlines(code.co_filename))
                self._mentioned.update(re.findall(r"\w+", source))
            is_global = frame.f_locals is frame.f_globals
            rows.append(
                self._frame_row(code.co_qualname, code.co_filename, frame.f_lineno, frame.f_locals, is_global, seen)
            )
        self._add(event, text, rows, len(stack) - len(shown))

    def _frame_row(self, name: str, file: str, line: int, scope: Any, is_global: bool, seen: dict[int, str]) -> int:
        """A notebook may have hundreds of variables, so of those only the ones that the code names are shown."""
        variables = variables_of(scope, self._mentioned if is_global else None, seen)
        return self._frames.add((name, file, line, tuple(map(self._variables.add, variables))))

    def _add(self, event: str, text: str, rows: list[int], hidden: int) -> None:
        step = {"event": event, "text": text, "frames": rows, "hidden": hidden, "printed": self._printed_length}
        screen: Any = getattr(getattr(sys.modules.get("turtle"), "Turtle", None), "_screen", None)
        if hasattr(screen, "_picture") and self._drawing_chars < _MOST_DRAWING_CHARS:
            svg = screen._picture()
            self._drawing_chars += 0 if svg in self._drawings.indexes else len(svg)
            step["drawing"] = self._drawings.add(svg)
        self._steps.append(step)


def _error_text(error: BaseException) -> str:
    message = (
        error.args[0] if len(error.args) == 1 and type(error.args[0]) is str else ", ".join(map(describe, error.args))
    )
    return f"{type(error).__name__}: {message[:300]}".removesuffix(": ")
