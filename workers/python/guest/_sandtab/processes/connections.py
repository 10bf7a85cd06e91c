"""Puts `multiprocessing.connection` on the system's pipes, where a desktop would use sockets. Managers rely on it."""

import errno
import os
import selectors
from types import ModuleType
from typing import Any

from . import pipes, system


def patch_connection(module: ModuleType) -> None:
    connection = module.Connection

    def pipe(duplex: bool = True) -> tuple[Any, Any]:
        first, second = pipes.pipe(duplex=duplex)
        return connection(first, writable=duplex), connection(second, readable=duplex)

    class Listener:
        """Only this context's processes can connect."""

        def __init__(self, address: object, family: str, backlog: int = 1) -> None:
            self._address = address
            self._last_accepted = None
            system.call("listen", str(address), True)

        def accept(self) -> Any:
            return connection(system.call("accept", str(self._address)))

        def close(self) -> None:
            system.call("listen", str(self._address), False)

    connection._send.__defaults__ = (pipes.write,)
    connection._recv.__defaults__ = (pipes.read,)
    vars(module).update(
        Pipe=pipe,
        SocketListener=Listener,
        SocketClient=lambda address: connection(system.call("connect", str(address))),
        arbitrary_address=lambda _family: f"listener-{os.urandom(8).hex()}",
        BUFSIZE=pipes.PIECE_BYTES,
        _WaitSelector=selectors.SelectSelector,
    )
    module.reduction.register(connection, _refuse_to_send)


def _refuse_to_send(_connection: object) -> None:
    raise OSError(errno.ENOTSUP, "A Connection cannot be sent to a running process. Give it to Process() instead.")
