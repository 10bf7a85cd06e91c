"""Finds what the cells imported, which is imported again and not copied."""

import ast
import sys
import warnings
from contextlib import suppress
from typing import Any

from _sandtab import host, imports, magics

from . import rebuild

_PLAIN = (bool, int, float, complex, str, bytes, tuple, frozenset, list, dict, set, type(None))


class Imported:
    """A library's own object, such as `rcParams`, of which a copy would be of no use."""

    def __init__(self, module: str, name: str) -> None:
        self.module, self.name = module, name

    def __reduce__(self) -> tuple[Any, ...]:
        return rebuild.attribute, (self.module, self.name)


class Origins:
    def __init__(self, cells: dict[str, str]) -> None:
        statements = [statement for source in cells.values() for statement in _imports_in(source)]
        self.modules = [name for it in statements for name in imports.imported_by(it) if name in sys.modules]
        self._places = [
            (statement.module, alias)
            for statement in statements
            if isinstance(statement, ast.ImportFrom) and statement.module and is_library(statement.module)
            for alias in statement.names
        ]

    def find(self, name: str, value: object) -> object:
        """Gives an `Imported` if the variable still holds what `from a_library import` gave it, or else the value."""
        for module, alias in self._places if type(value) not in _PLAIN else ():
            source = name if alias.name == "*" else alias.name
            with suppress(Exception):
                if (alias.asname or source) == name and rebuild.attribute(module, source) is value:
                    return Imported(module, source)
        return value


def is_library(module: str) -> bool:
    file = getattr(sys.modules.get(module), "__file__", None) or ""
    return module in sys.modules and module != "__main__" and not file.startswith(f"{host.WORKSPACE}/")


def _imports_in(source: str) -> list[ast.Import | ast.ImportFrom]:
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
        nodes = ast.walk(ast.parse(magics.transform(source))) if "import" in source else ()
        return [node for node in nodes if isinstance(node, ast.Import | ast.ImportFrom)]
    return []
