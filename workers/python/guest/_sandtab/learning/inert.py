"""Tells which statements touch nothing but their own variables, so that no library could notice when they ran.

It is a closed list. It need not hold against code that sets out to cheat, which would only confuse its own context.
"""

import ast
import builtins
import os
import sys

_BUILTINS = frozenset(
    """abs all any bin bool bytes chr complex dict display divmod enumerate filter float format frozenset hex int
    isinstance iter len list map max min next oct ord pow print range repr reversed round set slice sorted str sum tuple
    type zip""".split()  # noqa: SIM905
)
# These, and all beneath them, at most read.
_STANDARD_NAMES = tuple(
    f"{name}."
    for name in """collections fractions itertools json math re statistics string textwrap platform.python_version
    os.getcwd os.listdir os.path os.walk sys.platform sys.version sys.version_info""".split()  # noqa: SIM905
)
# Importing these does something.
_ACTIVE_MODULES = ("antigravity", "this")


def is_local(name: str, places: list[str]) -> bool:
    return any(os.path.lexists(f"{place}/{name}{suffix}") for place in places for suffix in ("", ".py", ".pyc"))


class Judge:
    """Takes statements in the order in which they run. `places` are the folders in which the user's modules lie."""

    def __init__(self, places: list[str]) -> None:
        self._places = places
        self._imported: dict[str, str] = {}

    def libraries_of(self, statement: ast.stmt) -> list[str] | None:
        """The libraries that it imports, or None if it does more than that and is not inert."""
        if not isinstance(statement, ast.Import | ast.ImportFrom):
            return [] if self._is_inert(statement) else None
        modules = self._bind(statement)
        packages = [module.partition(".")[0] for module in modules]
        if any(not name or name in _ACTIVE_MODULES or is_local(name, self._places) for name in packages):
            return None
        return [module for module in modules if module.partition(".")[0] not in sys.stdlib_module_names]

    def _bind(self, statement: ast.Import | ast.ImportFrom) -> list[str]:
        if isinstance(statement, ast.Import):
            for alias in statement.names:
                package = alias.name.partition(".")[0]
                self._imported[alias.asname or package] = alias.name if alias.asname else package
            return [alias.name for alias in statement.names]
        module = "." * statement.level + (statement.module or "")
        self._imported |= {alias.asname or alias.name: f"{module}.{alias.name}" for alias in statement.names}
        return [module, *(f"{module}.{alias.name}" for alias in statement.names if alias.name != "*")]

    def _is_inert(self, node: ast.AST) -> bool:
        match node:
            case ast.Import() | ast.ImportFrom() | ast.Await() | ast.AsyncFor() | ast.AsyncWith() | ast.ClassDef():
                return False
            case ast.Attribute(attr=attr, ctx=ctx) if attr.startswith("_") or not isinstance(ctx, ast.Load):
                return False
            case ast.Call(func=ast.Name("open"), args=[path], keywords=[] | [ast.keyword("encoding")]):
                return not isinstance(path, ast.Starred) and self._is_inert(path)
            case ast.Name() | ast.Attribute() if dotted := self._imported_name(node):
                return f"{dotted}.".startswith(_STANDARD_NAMES)
            case ast.Name(name, ast.Load()):
                # After `import *`, any name may be a library's.
                return name in _BUILTINS or not ("*" in self._imported or hasattr(builtins, name))
        return all(map(self._is_inert, ast.iter_child_nodes(node)))

    def _imported_name(self, node: ast.AST) -> str | None:
        if isinstance(node, ast.Attribute) and (owner := self._imported_name(node.value)):
            return f"{owner}.{node.attr}"
        return self._imported.get(node.id) if isinstance(node, ast.Name) else None
