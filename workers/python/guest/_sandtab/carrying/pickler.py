"""A pickler that takes a cell's functions and classes by value, since the new `__main__` has none to look up.

cloudpickle would do much of this, but is not at hand offline, gives each function a copy of its globals, and cannot
pass code to another version of Python.
"""

import functools
import marshal
import pickle
import sys
import typing
from _abc import _get_dump
from annotationlib import Format, get_annotations
from contextlib import suppress
from enum import Enum
from importlib import import_module
from importlib.util import MAGIC_NUMBER
from types import (
    BuiltinFunctionType,
    CellType,
    CodeType,
    FunctionType,
    GetSetDescriptorType,
    MappingProxyType,
    MemberDescriptorType,
    ModuleType,
    NoneType,
)
from typing import Any, BinaryIO

from . import arrays, rebuild
from .origins import Imported, is_library

type Reduced = tuple[Any, ...]

_PROTOCOL = 5
_HEAP_TYPE = 1 << 9
_WORTH_SHARING = 1000
_FUNCTION_ATTRIBUTES = (
    "__name__",
    "__qualname__",
    "__module__",
    "__doc__",
    "__defaults__",
    "__kwdefaults__",
    "__dict__",
    "__type_params__",
)
# A class must be made with these, and makes the next for itself.
_CLASS_BODY = ("__module__", "__slots__", "__orig_bases__")
_REMADE = ("_abc_impl", "__annotate_func__", "__annotations_cache__", "__annotations__", *_CLASS_BODY)
# A copy of one of these would not do what it does, and they do not know how to be pickled by name.
_MARKERS = {
    "dataclasses": ("MISSING", "KW_ONLY", "_FIELD", "_FIELD_CLASSVAR", "_FIELD_INITVAR", "_HAS_DEFAULT_FACTORY"),
    "os": ("environ",),
    "random": ("_inst",),
    "numpy.random.mtrand": ("_rand",),
}


class Shared:
    """What the pickles of one parcel have in common."""

    def __init__(self) -> None:
        self.places: dict[int, tuple[int, int]] = {}
        """By id, each object that is written: the number of its variable, and its place in that one's list."""
        self.scopes: dict[int, dict[str, Any]] = {}
        """By id, what stands for the globals of functions that no module holds, such as a script's."""
        self._alive: list[list[object]] = []

    def add(self, objects: list[object]) -> None:
        number = len(self._alive)
        self._alive.append(objects)
        self.places.update((id(it), (number, place)) for place, it in enumerate(objects))


class Pickler(pickle.Pickler):
    """Writes one variable."""

    def __init__(self, file: BinaryIO, shared: Shared) -> None:
        super().__init__(file, _PROTOCOL)
        self.modules: dict[str, None] = {}
        """Those that loading will import."""
        self.lenders: set[int] = set()
        """The numbers of the earlier variables whose objects it shares."""
        self._shared = shared
        self._met: dict[int, object] = {}
        self._has_identity: dict[type, bool] = {}
        self._named = {id(vars(sys.modules["__main__"])): ("__main__", "__dict__")} | {
            id(getattr(sys.modules[module], name)): (module, name)
            for module, names in _MARKERS.items()
            if module in sys.modules
            for name in names
        }

    def write(self, value: object) -> None:
        self.dump(value)
        if isinstance(value, str | bytes | tuple | frozenset) and len(value) > _WORTH_SHARING:
            self._met[id(value)] = value
        objects = [it for key, it in self._met.items() if key not in self._shared.places]
        self._met = {}
        self.dump(objects)
        self._shared.add(objects)

    def persistent_id(self, value: object) -> object:
        key = id(value)
        if place := self._shared.places.get(key):
            self.lenders.add(place[0])
            return place
        kind = type(value)
        if (has_identity := self._has_identity.get(kind)) is None:
            has_identity = self._has_identity[kind] = _has_identity(kind)
        if not has_identity:
            return None
        if key in self._named:
            return ":".join(self._named[key])
        if not (issubclass(kind, type) or kind is FunctionType) or is_by_value(value):
            self._met[key] = value
        return None

    def reducer_override(self, value: Any) -> Any:
        kind = type(value)
        if kind is Imported:
            self.modules[value.module] = None
            return value.__reduce__()
        if issubclass(kind, ModuleType):
            name = value.__name__
            if sys.modules.get(name) is not value or _is_ours(name):
                raise pickle.PicklingError(f"The module {name} cannot be imported")
            self.modules[name] = None
            return import_module, (name,)
        if issubclass(kind, type) or kind is FunctionType:
            return self._reduce_definition(value)
        if issubclass(kind, Enum) and is_by_value(kind):
            return _reduce_member(value)
        return _reduce_other(value, kind)

    def _reduce_definition(self, value: Any) -> Any:
        is_function = type(value) is FunctionType
        if value.__module__ == rebuild.__name__:
            return NotImplemented
        if not is_by_value(value) and not _is_ours(value.__module__):
            self.modules[value.__module__] = None
            return NotImplemented
        if _is_ours(value.__globals__.get("__name__") if is_function else value.__module__):
            return _public_name_of(value).__reduce__()
        return _reduce_function(value, self._shared.scopes) if is_function else _reduce_class(value)


def _has_identity(kind: type) -> bool:
    """Whether two copies of one of its objects could be told apart. A library's hashable value equals its copy."""
    if issubclass(kind, ModuleType | BuiltinFunctionType | CodeType | Imported | pickle.PickleBuffer | NoneType):
        return False
    return kind.__hash__ in (None, object.__hash__) or not is_library(kind.__module__)


def _is_ours(module: object) -> bool:
    return str(module).startswith("_sandtab")


def _public_name_of(value: Any) -> Imported:
    """Sandtab's own code changes between builds, and can be named only where it stands in for another's."""
    name = value.__name__
    for home, module in [*sys.modules.items()]:
        if is_library(home) and not _is_ours(home) and getattr(module, "__dict__", {}).get(name) is value:
            return Imported(home, name)
    raise pickle.PicklingError(f"{name} belongs to this build of Sandtab")


def is_by_value(value: Any) -> bool:
    """For a function or a class: whether no import leads to it."""
    if isinstance(value, type) and not value.__flags__ & _HEAP_TYPE:
        return False
    found: Any = None if value.__module__ == "__main__" else sys.modules.get(value.__module__)
    for name in value.__qualname__.split("."):
        found = getattr(found, name, None)
    return found is not value


def _reduce_function(function: FunctionType, scopes: dict[int, dict[str, Any]]) -> Reduced:
    name = function.__globals__.get("__name__")
    module = name if getattr(sys.modules.get(name or ""), "__dict__", None) is function.__globals__ else None
    used = () if module else {"__name__", *_names_in(function.__code__)} & function.__globals__.keys()
    attributes = {name: getattr(function, name) for name in _FUNCTION_ATTRIBUTES}
    state = attributes | _annotations_of(function), {name: function.__globals__[name] for name in used}
    args = function.__code__, module or scopes.setdefault(id(function.__globals__), {}), function.__closure__
    return rebuild.function, args, state, None, None, rebuild.fill_function


def _names_in(code: CodeType) -> set[str]:
    return set(code.co_names).union(*(_names_in(it) for it in code.co_consts if isinstance(it, CodeType)))


def _reduce_class(kind: type) -> Reduced:
    def is_its_own_slot(value: object) -> bool:
        return isinstance(value, GetSetDescriptorType | MemberDescriptorType) and value.__objclass__ is kind

    own = vars(kind)
    body = {name: own[name] for name in _CLASS_BODY if name in own} | {"__qualname__": kind.__qualname__}
    state = {name: value for name, value in own.items() if name not in _REMADE and not is_its_own_slot(value)}
    args = type(kind), kind.__name__, kind.__bases__, body
    # What `register` was given is kept out of sight.
    registered = [it() for it in _get_dump(kind)[0] if it()] if "_abc_impl" in own else []
    return rebuild.blank_class, args, (state | _annotations_of(kind), registered), None, None, rebuild.fill_class


def _annotations_of(owner: Any) -> dict[str, Any]:
    """Python works them out when first asked, with a function that holds the class's whole body."""
    try:
        annotations = get_annotations(owner)
    except Exception:
        annotations = get_annotations(owner, format=Format.STRING)
    return {"__annotations__": annotations} if annotations else {}


def _reduce_member(member: Any) -> Reduced:
    data_type = type(member)._member_type_
    data = () if data_type is object else data_type.__getnewargs__(member)
    return rebuild.enum_member, (type(member), data_type, data), vars(member), None, None, rebuild.fill_object


def _reduce_other(value: Any, kind: type) -> Any:
    if kind is CodeType:
        return rebuild.code, (MAGIC_NUMBER, marshal.dumps(value), value.co_filename, rebuild.outline_of(value))
    if kind is CellType:
        with suppress(ValueError):  # It may be empty.
            return rebuild.cell, (), [value.cell_contents], None, None, rebuild.fill_cell
        return rebuild.cell, ()
    if kind is property:
        return property, (value.fget, value.fset, value.fdel, value.__doc__)
    if kind is classmethod or kind is staticmethod:
        return kind, (value.__func__,)
    if kind is MappingProxyType:
        return rebuild.mapping_proxy, (dict(value),)
    # These would be pickled by their names in `__main__`.
    if kind is functools._lru_cache_wrapper and value.__module__ == "__main__":
        return rebuild.cached, (value.__wrapped__, value.cache_parameters())
    if kind is typing.TypeVar and value.__module__ in ("__main__", "typing"):
        options = {"bound": value.__bound__, "covariant": value.__covariant__, "contravariant": value.__contravariant__}
        return rebuild.in_main, (kind, (value.__name__, *value.__constraints__), options)
    if kind is typing.NewType and value.__module__ == "__main__":
        return rebuild.in_main, (kind, (value.__name__, value.__supertype__), {})
    if kind is typing.TypeAliasType and value.__module__ == "__main__":
        return rebuild.in_main, (kind, (value.__name__, value.__value__), {"type_params": value.__type_params__})
    return arrays.reduce(value, _PROTOCOL)
