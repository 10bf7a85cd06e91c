"""A frame's variables as text. None of the user's own code is called, since that could change how the run goes."""

import sys
from collections.abc import Container, Iterator, Mapping
from enum import Enum
from inspect import getattr_static
from itertools import islice
from types import BuiltinFunctionType, FunctionType, GeneratorType, MethodType, ModuleType
from typing import Any

from _sandtab import host
from _sandtab.previews import preview

_MOST_VARIABLES = 50
_UNCHANGING = (int, float, complex, str, bytes, tuple, frozenset, range, type(None), Enum, type, FunctionType)


def variables_of(
    scope: Mapping[str, object], wanted: Container[str] | None, seen: dict[int, str]
) -> Iterator[tuple[str, str, str]]:
    """Each one's name, its value, and the first name in `seen` for the same object, if that can be changed."""
    is_shown = (
        (name, value)
        for name, value in list(scope.items())
        if type(name) is str and name.isidentifier() and not name.startswith("__")
        if wanted is None or (name in wanted and not _is_imported(value))
    )
    for name, value in islice(is_shown, _MOST_VARIABLES):
        twin = "" if issubclass(type(value), _UNCHANGING) else seen.get(id(value), "")
        seen.setdefault(id(value), name)
        yield name, describe(value), twin


def describe(value: object) -> str:
    return preview(value, _stand_in)


def _is_imported(value: Any) -> bool:
    if issubclass(type(value), type | FunctionType):
        return not _is_users(value)
    return type(value) in (ModuleType, BuiltinFunctionType)


def _is_users(definition: Any) -> bool:
    module = sys.modules.get(definition.__module__)
    return definition.__module__ == "__main__" or str(getattr(module, "__file__", "")).startswith(host.WORKSPACE)


def _stand_in(value: Any) -> str | dict[str, object] | None:
    """Text, or attributes, in place of a repr that would be an address or the user's own."""
    kind = type(value)
    if kind in (FunctionType, MethodType):
        return f"function {value.__name__}"
    if kind is GeneratorType:
        return f"generator {value.__name__}"
    if issubclass(kind, type):
        return f"class {value.__name__}"
    if any(base.__name__ == "RawTurtle" for base in kind.__mro__):
        return f"{kind.__name__} at {vars(value).get('_position', '')}"
    if not _is_users(kind) or issubclass(kind, Enum):
        return f"{kind.__name__} object" if getattr_static(kind, "__repr__") is object.__repr__ else None
    for base in (int, float, str):
        if issubclass(kind, base):
            return str(base.__repr__(value))
    state: Any = object.__getstate__(value)
    attributes, slots = state if type(state) is tuple else (state, None)
    return {**(attributes or {}), **(slots or {})}
