"""What rewritten cells call, and what `get_ipython()` returns."""

import builtins
import sys
from collections.abc import Awaitable, Iterator
from contextlib import ExitStack, contextmanager
from types import FrameType, ModuleType
from typing import Any

from _sandtab import hooks, host

SHELL_NAME = "__sandtab_shell__"

AWAITED_MAGICS = frozenset({"cat", "ls", "pip", "run", "sx", "system"})
"""Line magics that are coroutines. A cell awaits them, which needs nothing of the browser; a function has to block."""

WRAPPING_MAGICS = frozenset({"capture", "time"})
"""Cell magics that are context managers round ordinary code."""


class UsageError(Exception):
    """A magic was used wrongly, or is unavailable."""

    __module__ = "builtins"


class Shell:
    """The part of IPython's shell that notebooks, and scripts exported from them, call."""

    def __init__(self) -> None:
        self.config: dict[str, Any] = {}
        self._wrappers = ExitStack()

    @property
    def user_ns(self) -> dict[str, Any]:
        return vars(sys.modules["__main__"])

    def run_line_magic(self, magic_name: str, line: str) -> Any:
        return _run_line(magic_name, line, sys._getframe(1))

    def start_line_magic(self, magic_name: str, line: str) -> Awaitable[Any]:
        started: Awaitable[Any] = _magics().call_line(magic_name, line, sys._getframe(1))
        return started

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        return _magics().call_cell(magic_name, line, cell, sys._getframe(1))

    def wrap_cell(self, magic_name: str, line: str) -> None:
        """Applies a wrapping magic from here to the end of the cell."""
        self._wrappers.enter_context(_magics().wrapper(magic_name, line, sys._getframe(1)))

    def end_cell(self) -> None:
        self._wrappers.close()

    @contextmanager
    def own_wrappers(self) -> Iterator[None]:
        """For a cell that runs inside another, whose wrapping magics must end with it."""
        outer, self._wrappers = self._wrappers, ExitStack()
        try:
            with self._wrappers:
                yield
        finally:
            self._wrappers = outer

    def magic(self, line: str) -> Any:
        name, _, rest = line.removeprefix("%").partition(" ")
        return _run_line(name, rest, sys._getframe(1))

    def system(self, cmd: str) -> None:
        _run_line("system", cmd, sys._getframe(1))

    def getoutput(self, cmd: str) -> Any:
        return _run_line("sx", cmd, sys._getframe(1))


def _run_line(name: str, line: str, caller: FrameType) -> Any:
    result = _magics().call_line(name, line, caller)
    return host.block_on(result, "This command, inside a function,") if name in AWAITED_MAGICS else result


def _magics() -> ModuleType:
    from . import table

    return table


shell = Shell()


def install() -> None:
    setattr(builtins, SHELL_NAME, shell)
    hooks.after_cell(shell.end_cell)
