"""The object that rewritten cells call to run a magic, which is also what `get_ipython()` returns."""

import builtins
import sys
from collections.abc import Awaitable
from types import FrameType, ModuleType
from typing import Any

from _sandtab import host
from _sandtab.rich.publish import display

from . import handover, wrappers
from .rewrite import AWAITED_CELL_MAGICS, AWAITED_MAGICS, SHELL_NAME

# Other names are an AttributeError, so that code which probes for a kernel downloads nothing.
_ONLY_IN_IPYTHON = frozenset({
    "ast_node_interactivity", "ast_transformers", "display_formatter", "display_pub", "ev", "events", "ex",
    "execution_count", "extension_manager", "find_cell_magic", "find_line_magic", "find_magic", "history_manager",
    "magics_manager", "push", "register_magic_function", "register_magics", "reset", "run_cell", "showtraceback",
    "user_global_ns", "user_module", "user_ns_hidden", "var_expand",
})  # fmt: skip


class Shell:
    """The part of IPython's shell that notebooks, and scripts exported from them, call."""

    def __init__(self) -> None:
        self.config: dict[str, Any] = {}

    def __getattr__(self, name: str) -> Any:
        if name not in _ONLY_IN_IPYTHON:
            raise AttributeError(f"Sandtab's shell has no attribute {name!r}")
        try:
            return getattr(handover.load(), name)
        except handover.Unavailable as error:
            raise AttributeError(f"get_ipython().{name} is unavailable. {error}") from None

    def __setattr__(self, name: str, value: object) -> None:
        object.__setattr__(handover.load() if name in _ONLY_IN_IPYTHON else self, name, value)

    @property
    def user_ns(self) -> dict[str, Any]:
        return vars(handover.main)

    def run_line_magic(self, magic_name: str, line: str, caller: FrameType | None = None) -> Any:
        return _run_line(magic_name, line, caller or sys._getframe(1))

    def start_line_magic(self, magic_name: str, line: str) -> Awaitable[Any]:
        started: Awaitable[Any] = _magics().call_line(magic_name, line, sys._getframe(1))
        return started

    def run_cell_magic(self, magic_name: str, line: str, cell: str, caller: FrameType | None = None) -> Any:
        result = _magics().call_cell(magic_name, line, cell, caller or sys._getframe(1))
        return host.block_on(result, f"%%{magic_name}") if magic_name in AWAITED_CELL_MAGICS else result

    def start_cell_magic(self, magic_name: str, line: str, cell: str) -> Awaitable[Any]:
        started: Awaitable[Any] = _magics().call_cell(magic_name, line, cell, sys._getframe(1))
        return started

    def show_result(self, value: object) -> None:
        """Shows an expression that is not the cell's last, under `ast_node_interactivity`."""
        if value is not None:
            display(value)

    def wrap_cell(self, magic_name: str, line: str) -> None:
        """Applies a wrapping magic from here to the end of the cell."""
        wrappers.enter(_magics().wrapper(magic_name, line, sys._getframe(1)))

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
    handover.main = sys.modules["__main__"]
    setattr(builtins, SHELL_NAME, shell)
