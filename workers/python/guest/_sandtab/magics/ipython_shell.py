"""The object that rewritten cells call to run a magic, which is also what `get_ipython()` returns."""

import builtins
import sys
from collections.abc import Awaitable
from types import FrameType, ModuleType
from typing import Any

from _sandtab import host

from . import wrappers
from .rewrite import AWAITED_MAGICS, SHELL_NAME


class Shell:
    """The part of IPython's shell that notebooks, and scripts exported from them, call."""

    def __init__(self) -> None:
        self.config: dict[str, Any] = {}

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
        wrappers.enter(_magics().wrapper(magic_name, line, sys._getframe(1)))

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
    """Imports the magics on first use, which keeps them out of start-up."""
    from . import table

    return table


shell = Shell()


def install() -> None:
    setattr(builtins, SHELL_NAME, shell)
