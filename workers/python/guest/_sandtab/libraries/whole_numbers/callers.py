"""Attributes that have one value for users' code, and keep their own for libraries."""

import dis
import pkgutil
from collections.abc import Callable
from enum import IntFlag
from functools import lru_cache
from importlib import import_module
from sys import _getframe
from types import CodeType, FrameType, FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

from _sandtab.lookup import Veil

from .compiled import hasten, set_on_type
from .owners import HANDLERS, is_users

type Function = Callable[..., Any]
type Rule = Callable[[Any], Any]

_FETCHES = frozenset(dis.opmap[name] for name in ("LOAD_ATTR", "LOAD_SUPER_ATTR", "IMPORT_FROM", "CALL_INTRINSIC_1"))


class First(IntFlag):
    """What a call's first argument is."""

    INT = 1
    WIDE_ARRAY = 2
    OTHER = 4
    ANY = 7


class Bypass(NamedTuple):
    """The calls that a rule would leave alone, and so need not see. Any `dtype` of theirs is a class, and not `int`."""

    first: First = First(0)
    dtype_place: int = 0


def _is_fetched_by_user(frame: FrameType, also: tuple[str, ...]) -> bool:
    """Compiled code has no frame, so what it fetches seems to come from its caller, which is then in mid-call."""
    code = frame.f_code
    if not is_users(frame):
        return code.co_filename.startswith(also) or code is pkgutil.resolve_name.__code__  # It unpickles a StandIn.
    if code.co_code[frame.f_lasti] in _FETCHES:
        # numpy hands its own functions to a handler, which may compare them by `is`.
        return not (code.co_name in HANDLERS and _is_before_identity_test(code, frame.f_lasti))
    return "getattr" in code.co_names and frame.f_lasti in _calls_of_getattr(code)


@lru_cache(64)
def _is_before_identity_test(code: CodeType, offset: int) -> bool:
    return next(each for each in dis.get_instructions(code) if each.offset > offset).opname == "IS_OP"


@lru_cache(64)
def _calls_of_getattr(code: CodeType) -> set[int]:
    """A call starts at the same place in the source as the name that it calls."""
    offsets, starts = set(), set()
    for each in dis.get_instructions(code):
        start = each.positions and (each.positions.lineno, each.positions.col_offset)
        if each.opname in ("LOAD_NAME", "LOAD_GLOBAL") and each.argval == "getattr":
            starts.add(start)
        elif each.opname == "CALL" and start in starts:
            starts.remove(start)
            offsets.add(each.offset)
    return offsets


class _Routed:
    """Its one slot is where hooks.wat can find it."""

    __slots__ = ("_route",)
    _route: tuple[Any, ...]


class StandIn(_Routed):
    """Passes for a function, ufunc or class in everything but `is`, and is called in its place.

    `call` may have a `bypass`. Its other attributes stand in for the original's methods of those names.
    """

    __slots__ = ("__call__", "__dict__", "__weakref__", "_address")

    def __init__(self, original: Any, call: Function, address: str) -> None:
        self.__call__ = call
        self._address = address
        self.__wrapped__ = original
        self.__doc__ = original.__doc__
        self.__module__ = getattr(original, "__module__", "numpy")
        methods = vars(call).copy()
        self._route = (original, *methods.pop("bypass", Bypass()))
        for name, method in methods.items():
            setattr(self, name, StandIn(getattr(original, name), method, f"{address}.{name}"))

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        is_bound = instance is not None and hasattr(type(self.__wrapped__), "__get__")
        return MethodType(self, instance) if is_bound else self

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        return type(self.__wrapped__)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.__wrapped__, name)

    def __dir__(self) -> list[str]:
        return dir(self.__wrapped__)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self.__wrapped__

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def __reduce__(self) -> tuple[Any, ...]:
        """The pickle names nothing of ours, so it also loads on a desktop."""
        return pkgutil.resolve_name, (self._address,)


class _ClassStandIn(StandIn):
    def __instancecheck__(self, instance: object) -> bool:
        return isinstance(instance, self.__wrapped__)

    def __subclasscheck__(self, subclass: type) -> bool:
        return issubclass(subclass, self.__wrapped__)

    def __mro_entries__(self, _bases: object) -> tuple[type]:
        return (self.__wrapped__,)

    def __getitem__(self, parameters: object) -> Any:
        return self.__wrapped__[parameters]

    def __or__(self, other: object) -> Any:
        return self.__wrapped__ | other

    def __ror__(self, other: object) -> Any:
        return other | self.__wrapped__


class _Split(_Routed, Veil):
    """hooks.wat answers the usual fetch from `_route`, and leaves the rest to `__get__`."""

    def __init__(self, original: Any, rule: Rule, also: tuple[str, ...], address: str, *place: object) -> None:
        self.original = original
        self._route = (original, None, *place)
        self._rule = rule
        self._also = also
        self._address = address

    def _for_users(self, function: Any) -> Any:
        if self._route[1] is None:
            made = self._rule(function)
            if isinstance(made, FunctionType):
                kind = _ClassStandIn if isinstance(function, type) else StandIn
                made = _stand_ins.setdefault((function, self._rule), kind(function, made, self._address))
            self._route = (self.original, made, *self._route[2:])
        return self._route[1]


class _ModuleAttribute(_Split):
    def __get__(self, module: ModuleType | None, owner: type | None = None) -> Any:
        if module is None:
            return self
        original, _, names, name = self._route
        if (value := names.get(name)) is not original:
            return value if name in names else names["__getattr__"](name)
        return self._for_users(original) if _is_fetched_by_user(_getframe(1), self._also) else original

    def __set__(self, module: ModuleType, value: object) -> None:
        """A user who patched the name puts back what they read, which libraries must not get."""
        original, _, names, name = self._route
        names[name] = original if value is self._for_users(original) else value

    def __delete__(self, module: ModuleType) -> None:
        del vars(module)[self._route[3]]


class _Method(_Split):
    def __init__(self, cls: type, name: str, rule: Rule, also: tuple[str, ...]) -> None:
        super().__init__(vars(cls)[name], rule, also, f"{cls.__module__}:{cls.__name__}.{name}")
        self._function = self.original.__get__(None, cls)
        self._is_special = name.startswith("__")
        self.__doc__ = self._function.__doc__

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        # The interpreter calls a special method with no instruction to fetch it.
        if is_users(_getframe(1)) if self._is_special else _is_fetched_by_user(_getframe(1), self._also):
            for_users = self._for_users(self._function)
            return for_users if instance is None else MethodType(for_users, instance)
        return self.original.__get__(instance, owner)


hasten([_ModuleAttribute, _Method], [StandIn, _ClassStandIn])

# Two names of one function, such as `abs` and `absolute`, share a stand-in.
_stand_ins: dict[tuple[object, Rule], StandIn] = {}


def by_name(table: dict[Rule, str]) -> dict[str, Rule]:
    return {name: rule for rule, names in table.items() for name in names.split()}


def split_module(module: ModuleType, rules: dict[str, Rule], also: dict[Rule, tuple[str, ...]]) -> None:
    """Splits those of the names that the module has. `also` gives the files of libraries that a rule serves too."""
    names = vars(module)
    members: dict[str, object] = {
        name: _ModuleAttribute(names[name], rule, also.get(rule, ()), f"{module.__name__}:{name}", names, name)
        for name, rule in rules.items()
        if name in names
    }
    members |= {"__module__": "builtins", "__reduce__": lambda self: (import_module, (self.__name__,))}
    module.__class__ = type("module", (type(module),), members)

    def refuse(name: str) -> None:
        raise AttributeError(f"module {module.__name__!r} has no attribute {name!r}", name=name, obj=module)

    # Where a module has no such function, the interpreter lets a hot loop read its dictionary, past any descriptor.
    names.setdefault("__getattr__", refuse)


def split_class(cls: type, rules: dict[str, Rule], also: dict[Rule, tuple[str, ...]]) -> None:
    """As `split_module`, for the methods that the class itself defines."""
    for name, rule in rules.items():
        if name in vars(cls):
            set_on_type(cls, name, _Method(cls, name, rule, also.get(rule, ())))
