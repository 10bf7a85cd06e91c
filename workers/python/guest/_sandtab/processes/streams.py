"""asyncio's subprocesses. The loop cannot watch descriptors, so tasks read the pipes instead of transports."""

import asyncio
import os
import signal
import subprocess
from collections.abc import Buffer
from contextlib import suppress
from typing import Any

from . import children, pipes, system


async def create_subprocess_exec(*argv: Any, limit: int = 2**16, **options: Any) -> Process:
    return Process(subprocess.Popen(argv, bufsize=0, **options), limit)


async def create_subprocess_shell(cmd: Any, limit: int = 2**16, **options: Any) -> Process:
    return Process(subprocess.Popen(cmd, shell=True, bufsize=0, **options), limit)


class Process:
    """As `asyncio.subprocess.Process`."""

    def __init__(self, popen: subprocess.Popen[bytes], limit: int) -> None:
        self._popen = popen
        self._tasks = [asyncio.ensure_future(self._watch())]
        self.pid = popen.pid
        self.stdin = popen.stdin and _Writer(popen.stdin)
        self.stdout = popen.stdout and self._follow(popen.stdout, limit)
        self.stderr = popen.stderr and self._follow(popen.stderr, limit)

    @property
    def returncode(self) -> int | None:
        return self._popen.returncode

    async def wait(self) -> int | None:
        await asyncio.shield(self._tasks[0])
        return self.returncode

    async def communicate(self, input: bytes | None = None) -> tuple[bytes | None, bytes | None]:
        if self.stdin:
            with suppress(BrokenPipeError):
                self.stdin.write(input or b"")
            self.stdin.close()
        out, err = [await stream.read() if stream else None for stream in (self.stdout, self.stderr)]
        await self.wait()
        return out, err

    def send_signal(self, number: int) -> None:
        os.kill(self.pid, number)

    def terminate(self) -> None:
        self.send_signal(signal.SIGTERM)

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)

    async def _watch(self) -> None:
        self._popen.returncode = await children.wait_async(self.pid)

    def _follow(self, file: Any, limit: int) -> asyncio.StreamReader:
        reader = asyncio.StreamReader(limit)

        async def feed() -> None:
            with file:
                while data := await pipes.read_async(file.fileno()):
                    reader.feed_data(data)
            reader.feed_eof()

        self._tasks.append(asyncio.ensure_future(feed()))
        return reader


class _Writer:
    def __init__(self, file: Any) -> None:
        self._file = file
        self.close = file.close
        self.write_eof = file.close
        self.writelines = file.writelines

    def write(self, data: Buffer) -> None:
        self._file.write(data)

    def is_closing(self) -> bool:
        return bool(self._file.closed)

    async def drain(self) -> None:
        await system.call_async("drain", self._file.fileno())

    async def wait_closed(self) -> None:
        """Closing never waits."""
