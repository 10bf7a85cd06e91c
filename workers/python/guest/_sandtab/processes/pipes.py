"""Makes reading a pipe wait. Below Python a read cannot, and fails with EAGAIN."""

import builtins
import functools
import io
import os
import select
import selectors
from collections.abc import Buffer, Iterable
from typing import Any

from . import identity, system

PIECE_BYTES = 2**20
_UNCHECKED_BYTES = 2**18
"""How much may be written before the writer waits for room."""

_native_read, _native_write, _native_open, _native_select = os.read, os.write, io.open, select.select
_unchecked: dict[int, int] = {}


def pipe(*, duplex: bool = False) -> tuple[int, int]:
    install()
    first, second = system.call("pipe", duplex)
    return first, second


@functools.wraps(_native_read)
def read(fd: int, length: int, /) -> bytes:
    while True:
        try:
            return _native_read(fd, length)
        except BlockingIOError:
            if not _is_pipe(fd) or not system.call("fetch", fd, length, None if os.get_blocking(fd) else 0):
                raise


async def read_async(fd: int) -> bytes:
    await system.call_async("fetch", fd, PIECE_BYTES, None)
    return _native_read(fd, PIECE_BYTES)


@functools.wraps(_native_write)
def write(fd: int, data: Buffer, /) -> int:
    if _unchecked.get(fd, 0) >= _UNCHECKED_BYTES:
        del _unchecked[fd]
        system.call("drain", fd)
    written = _native_write(fd, data)
    _unchecked[fd] = _unchecked.get(fd, 0) + written
    return written


class _Reader(io.FileIO):
    def readinto(self, buffer: Buffer, /) -> int:
        target = memoryview(buffer).cast("B")
        try:
            data = read(self.fileno(), len(target))
        except BlockingIOError:
            return None  # type: ignore[return-value]
        target[: len(data)] = data
        return len(data)

    def read(self, size: int | None = -1, /) -> bytes:
        return self.readall() if size is None or size < 0 else io.RawIOBase.read(self, size)

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self.read(PIECE_BYTES), b""))


@functools.wraps(_native_open)
def open_file(file: Any, mode: str = "r", *args: Any, **options: Any) -> Any:
    is_stdin = identity.is_child and isinstance(file, str) and file == "/dev/stdin"
    if is_stdin or (type(file) is int and "r" in mode and _is_pipe(file)):
        return _open_reader(os.dup(0) if is_stdin else file, mode, *args, **options)
    return _native_open(file, mode, *args, **options)


def _open_reader(
    fd: int,
    mode: str,
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    closefd: bool = True,
    opener: object = None,
) -> Any:
    raw = _Reader(fd, "r", closefd)
    if buffering == 0:
        return raw
    buffered = io.BufferedReader(raw)
    return buffered if "b" in mode else io.TextIOWrapper(buffered, encoding or "utf-8", errors, newline)


@functools.wraps(_native_select)
def select_ready(reads: Iterable[Any], writes: Iterable[Any], errors: Any, timeout: float | None = None, /) -> Any:
    by_fd = [{it if isinstance(it, int) else it.fileno(): it for it in each} for each in (reads, writes)]
    if not any(_is_pipe(fd) for each in by_fd for fd in each):
        return _native_select([*by_fd[0].values()], [*by_fd[1].values()], errors, timeout)
    ready = system.call("poll", [*by_fd[0]], [*by_fd[1]], system.milliseconds(timeout))
    return [by_fd[0][fd] for fd in ready[0]], [by_fd[1][fd] for fd in ready[1]], []


def _is_pipe(fd: int) -> bool:
    return bool(system.call("isPipe", fd))


@functools.cache
def install() -> None:
    """Called once this process has a pipe. Until then, `open` and the rest are the native ones."""
    read.__module__, write.__module__, open_file.__module__ = "os", "os", "io"  # Where pickle will look for them.
    vars(os).update(read=read, write=write)
    vars(io)["open"] = vars(builtins)["open"] = open_file
    vars(select)["select"] = select_ready
    selectors.SelectSelector._select = staticmethod(select_ready)  # type: ignore[attr-defined]
    vars(selectors).update(DefaultSelector=selectors.SelectSelector, PollSelector=selectors.SelectSelector)
