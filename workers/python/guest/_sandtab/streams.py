"""Standard input, which goes on to ask the page, and the repair of streams that a cell closed."""

import builtins
import functools
import io
import os
import sys
from collections.abc import Buffer
from types import ModuleType
from typing import Any

import _sandtab_js as js

from . import hooks, host

_builtin_input = builtins.input
_prompt = ""
_is_secret = False


class _Input(io.RawIOBase):
    """Gives the lines that came with the run, and then what a person types."""

    name = "<stdin>"

    def __init__(self) -> None:
        self.was_read = False
        self.is_draining = False
        self.is_asking = False
        self._typed = b""

    def readable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 0

    def readinto(self, buffer: Buffer, /) -> int:
        self.was_read = True
        target = memoryview(buffer)
        if not self._typed and not self.is_draining:
            self.is_asking = True
            try:
                self._typed = os.read(0, len(target)) or _ask()
            finally:
                self.is_asking = False
        piece, self._typed = self._typed[: len(target)], self._typed[len(target) :]
        target[: len(piece)] = piece
        return len(piece)


def _ask() -> bytes:
    question = (_prompt, _is_secret)

    async def ask() -> Any:
        return await host.ask(js.input(*question)) if js.isInteractive() else None

    if not js.isInteractive():
        return b""
    host.flush()
    line = host.block_on(ask(), "Asking a person for input")
    return b"" if line is None else f"{line}\n".encode(errors="replace")


def _open(name: str) -> io.TextIOWrapper[Any]:
    if name == "stdin":
        return io.TextIOWrapper(io.BufferedReader(_Input()), encoding="utf-8")
    raw = io.FileIO(1 if name == "stdout" else 2, "w", closefd=False)
    raw.name = f"<{name}>"
    errors = "strict" if name == "stdout" else "backslashreplace"
    stream = io.TextIOWrapper(io.BufferedWriter(raw), encoding="utf-8", errors=errors, line_buffering=True)
    stream.mode = "w"  # type: ignore[misc]
    return stream


_streams = {name: _open(name) for name in ("stdin", "stdout", "stderr")}


def install() -> None:
    for name, stream in _streams.items():
        vars(sys).update({name: stream, f"__{name}__": stream})
    builtins.input = _input
    hooks.after_import("getpass", _patch_getpass)


def reset() -> None:
    """Between runs: input that one run left does not reach the next, and a closed stream works again."""
    _free_stdin()
    for name, stream in _streams.items():
        if _is_closed(stream):
            _reopen(name)
        current = vars(sys).get(name)
        if current is not _streams[name] and (current is None or _is_closed(current)):
            vars(sys)[name] = _streams[name]
    raw: _Input = _streams["stdin"].buffer.raw
    if raw.was_read:
        raw.is_draining = True
        _streams["stdin"].read()
        raw.was_read = raw.is_draining = False


def _free_stdin() -> None:
    """A task that is waiting for an answer holds the stream's lock, so whoever reads next gets a stream of its own."""
    stdin = _streams["stdin"]
    if not _is_closed(stdin) and stdin.buffer.raw.is_asking:
        _reopen("stdin")


def _reopen(name: str) -> None:
    old, new = _streams[name], _open(name)
    _streams[name] = vars(sys)[f"__{name}__"] = new
    if vars(sys).get(name) is old:
        vars(sys)[name] = new


def _is_closed(stream: object) -> bool:
    try:
        return getattr(stream, "closed", False) is True
    except ValueError:  # Detached.
        return True


@functools.wraps(_builtin_input)
def _input(prompt: object = "", /) -> str:
    return _read_line(str(prompt), is_secret=False)


def _read_line(prompt: str, is_secret: bool) -> str:
    global _prompt, _is_secret
    _free_stdin()
    _prompt, _is_secret = prompt, is_secret
    try:
        return _builtin_input(prompt)
    finally:
        _prompt, _is_secret = "", False


def _patch_getpass(module: ModuleType) -> None:
    """Nothing that is typed is echoed, so there is no terminal to set up or to warn about."""

    def getpass(prompt: str = "Password: ", stream: object = None, *, echo_char: str | None = None) -> str:
        return _read_line(prompt, is_secret=True)

    vars(module)["getpass"] = functools.wraps(module.getpass)(getpass)
