"""Keeps pdb to the user's code: out of our frames, out of its own wait for a command, and within the cell."""

import ast
import functools
from types import FrameType, ModuleType
from typing import Any
from weakref import WeakSet

from . import frames, hooks

_tracing: WeakSet[Any] = WeakSet()


def install() -> None:
    hooks.after_import("pdb", _adapt)


def _adapt(pdb: ModuleType) -> None:
    debugger = pdb.Pdb
    dispatch, get_stack, start_trace = debugger.trace_dispatch, debugger.get_stack, debugger.start_trace
    quit_command = debugger.do_quit

    def trace_dispatch(self: Any, frame: FrameType, event: str, argument: object) -> object:
        # CPython does not trace a trace function, but forgets that it is in one while the stack is suspended.
        if vars(self).get("_is_dispatching") or not frames.is_users(frame):
            return None if event == "call" else self.trace_dispatch
        self._is_dispatching = True
        try:
            return dispatch(self, frame, event, argument)
        finally:
            self._is_dispatching = False

    def get_users_stack(self: Any, frame: FrameType | None, traceback: object) -> tuple[list[Any], int]:
        stack, current = get_stack(self, frame, traceback)
        shown = [index for index, (each, _) in enumerate(stack) if not frames.is_hidden(each.f_code.co_filename)]
        if not shown:
            return stack, current
        return [stack[index] for index in shown], max(sum(index <= current for index in shown) - 1, 0)

    def start_trace_for_cell(self: Any) -> None:
        _tracing.add(self)
        start_trace(self)

    @functools.wraps(quit_command)
    def do_quit(self: Any, argument: str) -> object:
        self.mode = None  # Inline, it would ask whether to kill the process.
        return quit_command(self, argument)

    debugger.trace_dispatch, debugger.get_stack = trace_dispatch, get_users_stack
    debugger.start_trace = start_trace_for_cell
    debugger.do_quit = debugger.do_q = debugger.do_exit = do_quit
    hooks.after_cell(_stop_tracing)


def _stop_tracing() -> None:
    while _tracing:
        _tracing.pop().stop_trace()


def post_mortem(error: Any) -> None:
    import pdb

    pdb.post_mortem(error)


def step_through(tree: ast.Module, caller: FrameType) -> None:
    """Runs code under the debugger, as the caller's own."""
    import pdb

    pdb.Pdb().run(compile(tree, caller.f_code.co_filename, "exec"), caller.f_globals, caller.f_locals)
