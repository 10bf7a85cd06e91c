"""One use of a magic: its arguments, and the code that used it."""

import ast
import getopt
import inspect
import linecache
import re
import shlex
from dataclasses import dataclass
from types import FrameType
from typing import Any

from _sandtab import host

from .rewrite import transform

_reference = re.compile(r"\{\{|\}\}|\$\$|\$?\{(?P<expression>[^{}]+)\}|\$(?P<name>[^\W\d]\w*)")
_comment = re.compile(r"""(?:^|\s)#[^'"]*$""")


class UsageError(Exception):
    """A magic was used wrongly, or is unavailable."""

    __module__ = "builtins"


@dataclass
class Invocation:
    name: str
    line: str
    caller: FrameType
    cell: str | None = None

    def error(self, message: str) -> UsageError:
        return UsageError(f"{'%' if self.cell is None else '%%'}{self.name}: {message}")

    def names(self) -> dict[str, Any]:
        """The caller's local and global variables."""
        own, shared = self.caller.f_locals, self.caller.f_globals
        return shared if own is shared else {**shared, **own}

    def expanded(self) -> str:
        """The line with `{expression}` and `$name` filled in. What cannot be evaluated is left as it is."""

        def fill(match: re.Match[str]) -> str:
            if match.lastgroup is None:
                return match[0][0]
            try:
                return str(eval(match[match.lastgroup], self.names()))
            except Exception:
                return match[0]

        return _reference.sub(fill, self.line)

    def arguments(
        self, short: str = "", long: tuple[str, ...] = (), *, in_any_order: bool = False
    ) -> tuple[dict[str, str], list[str]]:
        """The options, as getopt describes them, and the words after them."""
        parse = getopt.gnu_getopt if in_any_order else getopt.getopt
        try:
            options, words = parse(shlex.split(_comment.sub("", self.expanded())), short, list(long))
        except getopt.GetoptError as error:
            raise self.error(error.msg) from None
        except ValueError as error:
            raise self.error(str(error)) from None
        return dict(options), words

    def parse(self, code: str, *, is_body: bool) -> ast.Module:
        """Parses code from the magic's line, or the body below it, at the position that it has in the caller."""
        filename, row = self.caller.f_code.co_filename, self.caller.f_lineno
        tree = ast.parse("\n" * (row if is_body else row - 1) + transform(code), filename)
        if not is_body:
            column = max(linecache.getline(filename, row).encode().rfind(code.encode()), 0)
            for node in ast.walk(tree):
                for attribute in ("col_offset", "end_col_offset"):
                    if hasattr(node, attribute):
                        setattr(node, attribute, getattr(node, attribute) + column)
        return tree

    def execute(self, tree: ast.Module) -> Any:
        """Runs code as the caller's own, and gives the value of its last expression."""
        last = tree.body[-1] if tree.body else None
        if not isinstance(last, ast.Expr):
            return self._evaluate(tree, "exec")
        self._evaluate(ast.Module(tree.body[:-1], []), "exec")
        return self._evaluate(ast.Expression(last.value), "eval")

    def _evaluate(self, tree: ast.Module | ast.Expression, mode: str) -> Any:
        code = compile(tree, self.caller.f_code.co_filename, mode, ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
        value = eval(code, self.caller.f_globals, self.caller.f_locals)
        return host.block_on(value, f"await in %{self.name}") if code.co_flags & inspect.CO_COROUTINE else value
