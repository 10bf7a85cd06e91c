"""Runs cells in `__main__`, as IPython does."""

import __future__

import ast
import builtins
import linecache
import sys
from inspect import CO_COROUTINE
from json import dumps
from types import CodeType, ModuleType
from typing import Any

import _sandtab_js as js

from . import edited_modules, fonts, history, imports, late_library, magics, rich
from .assignments import assigned_by

_FUTURE_FLAGS = __future__.annotations.compiler_flag | __future__.barry_as_FLUFL.compiler_flag

_main = sys.modules["__main__"] = ModuleType("__main__")
namespace: dict[str, Any] = vars(_main)
namespace["__builtins__"] = builtins

_flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT


async def run_cell(code: str, execution_count: int) -> dict[str, Any]:
    filename = f"<cell {execution_count}>"
    typed = code.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    # An entry with no time is never checked against a file.
    linecache.cache[filename] = (len(typed), None, [f"{line}\n" for line in typed.split("\n")], filename)
    history.record_input(execution_count, typed)
    with magics.CellEvents(typed, execution_count):
        return await _run(magics.transform(magics.add_percent(typed, namespace)), filename, execution_count)


async def _run(source: str, filename: str, execution_count: int) -> dict[str, Any]:
    await late_library.arrival_before(source)
    tree = magics.transform_tree(_parse(source, filename))
    parts = [part for part in _compile(tree, source, filename) if part]
    if "import" in source:
        edited_modules.forget_outdated(imports.imported_by(tree), source)
        await imports.prefetch(tree)
    if fonts.is_due(source):
        await fonts.fetch()

    if any(part.co_names for part in parts) and (names := [*filter(is_users, assigned_by(parts, namespace))]):
        js.assigns(dumps(names))

    value = None
    js.expectSlowCode()
    for compiled in parts:
        value = eval(compiled, namespace)
        if compiled.co_flags & CO_COROUTINE:
            value = await value
    if value is None:
        return {}
    history.record_result(execution_count, value, namespace)
    bundle = rich.format_bundle(value)
    return {"result": {"data": bundle[0], "metadata": bundle[1]}} if bundle else {}


def _parse(source: str, filename: str) -> ast.Module:
    def parse(text: str) -> ast.Module:
        tree: ast.Module = compile(text, filename, "exec", _flags | ast.PyCF_ONLY_AST, dont_inherit=True)
        return tree

    try:
        return parse(source)
    except IndentationError as error:
        # Code pasted from inside a function is indented throughout. As a block, its strings and columns stay whole.
        try:
            match parse(f"if 1:\n{source}").body:
                case [ast.If(body=body, orelse=[])]:
                    return ast.increment_lineno(ast.Module(body, []), -1)
        except SyntaxError:
            pass
        raise error from None


def _compile(tree: ast.Module, source: str, filename: str) -> tuple[CodeType | None, CodeType | None]:
    """The statements, and the last one apart if its value is the result. Nothing runs unless both compile."""
    global _flags
    body, last = tree.body, None
    if body and isinstance(final := body[-1], ast.Expr) and not _ends_with_semicolon(final, source):
        body, last = body[:-1], ast.Expression(final.value)
    statements = compile(ast.Module(body, []), filename, "exec", _flags, dont_inherit=True) if body else None
    if statements:
        _flags |= statements.co_flags & _FUTURE_FLAGS
    return statements, compile(last, filename, "eval", _flags, dont_inherit=True) if last else None


def _ends_with_semicolon(statement: ast.stmt, source: str) -> bool:
    if ";" not in source:
        return False
    line = source.split("\n")[(statement.end_lineno or 1) - 1]
    return line.encode()[statement.end_col_offset :].lstrip().startswith(b";")


class Bindings:
    """Tells which names were bound or deleted since it was made, without keeping any large object alive."""

    def __init__(self) -> None:
        self._ids = dict(zip(namespace, map(id, namespace.values()), strict=True))
        # The next number is often given the address of the last.
        self._numbers = [value for value in namespace.values() if type(value) is int or type(value) is float]

    def __contains__(self, name: object) -> bool:
        return name in self._ids

    def changes(self) -> dict[str, list[str]]:
        bound = [name for name, value in namespace.items() if self._ids.get(name) != id(value)]
        deleted = self._ids.keys() - namespace.keys()
        return {"bound": list(filter(is_users, bound)), "deleted": sorted(filter(is_users, deleted))}


def is_users(name: object) -> bool:
    return isinstance(name, str) and name != "_" and not name.startswith("__")
