"""What a parcel's pickles call to make the things that `pickle` alone can only name. Earlier releases rely on each."""

import ast
import linecache
import marshal
import sys
from abc import ABCMeta
from collections.abc import Iterator
from functools import lru_cache
from importlib import import_module
from importlib.util import MAGIC_NUMBER
from types import CellType, CodeType, FunctionType, MappingProxyType
from typing import Any

from _sandtab import magics


def attribute(module: str, name: str) -> Any:
    return getattr(import_module(module), name)


def code(magic: bytes, bytecode: bytes, filename: str, outline: tuple[Any, ...]) -> CodeType:
    """Another version of Python cannot read the bytecode, and compiles the cell again."""
    if magic == MAGIC_NUMBER:
        loaded: CodeType = marshal.loads(bytecode)
        return loaded
    source = magics.transform("".join(linecache.getlines(filename)))
    whole = compile(source, filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    [found] = (it for it in _codes_in(whole) if outline_of(it) == outline)
    return found


def outline_of(code: CodeType) -> tuple[Any, ...]:
    return code.co_qualname, code.co_firstlineno, code.co_freevars


def _codes_in(outer: CodeType) -> Iterator[CodeType]:
    for inner in outer.co_consts:
        if isinstance(inner, CodeType):
            yield inner
            yield from _codes_in(inner)


def function(code: CodeType, scope: str | dict[str, Any], closure: tuple[CellType, ...] | None) -> FunctionType:
    """Given a module's name, its globals are that module's own, so that it goes on seeing what later cells assign."""
    return FunctionType(code, vars(import_module(scope)) if isinstance(scope, str) else scope, closure=closure)


def fill_function(function: FunctionType, state: tuple[dict[str, Any], dict[str, Any]]) -> None:
    attributes, own_globals = state
    function.__globals__.update(own_globals)
    for name, value in attributes.items():
        setattr(function, name, value)


def cell() -> CellType:
    return CellType()


def fill_cell(cell: CellType, contents: list[Any]) -> None:
    [cell.cell_contents] = contents


def blank_class(metaclass: type, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> type:
    """What the metaclass and `__init_subclass__` did is in the saved attributes, and is not done twice."""
    users = {base for first in bases for base in first.__mro__ if base.__module__ == "__main__"}
    hooks = {base: vars(base)["__init_subclass__"] for base in users if "__init_subclass__" in vars(base)}
    for base in hooks:
        type.__delattr__(base, "__init_subclass__")
    try:
        maker: Any = ABCMeta if issubclass(metaclass, ABCMeta) else type
        made: type = maker.__new__(metaclass, name, bases, body)
        return made
    finally:
        for base, hook in hooks.items():
            type.__setattr__(base, "__init_subclass__", hook)


def fill_class(kind: Any, state: tuple[dict[str, Any], list[type]]) -> None:
    attributes, registered = state
    for name, value in attributes.items():
        type.__setattr__(kind, name, value)
    for subclass in registered:
        ABCMeta.register(kind, subclass)


def enum_member(kind: Any, data_type: Any, data: tuple[Any, ...]) -> Any:
    return data_type.__new__(kind, *data)


def fill_object(target: object, attributes: dict[str, Any]) -> None:
    object.__getattribute__(target, "__dict__").update(attributes)


def cached(function: FunctionType, options: dict[str, Any]) -> Any:
    return lru_cache(**options)(function)


def in_main(make: Any, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """For such as `TypeVar`, which notes the module of whoever calls it."""
    return eval("make(*args, **options)", vars(sys.modules["__main__"]), locals())


def mapping_proxy(mapping: dict[Any, Any]) -> MappingProxyType[Any, Any]:
    return MappingProxyType(mapping)


def array_view(base: Any, shape: Any, dtype: Any, offset: int, strides: Any, is_writable: bool) -> Any:
    view = type(base)(shape, dtype, base.reshape(-1, order="A").view("u1"), offset, strides)
    view.flags.writeable = is_writable
    return view
