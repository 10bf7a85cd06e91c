"""An object's signature and documentation, for an editor.

`inspect.signature` would run the user's code: properties, the `__repr__` of defaults, and annotations, which are
evaluated on demand. So it is only ever given a stand-in that has none of these.
"""

import annotationlib
import builtins
import inspect
import re
from contextlib import suppress
from functools import partial
from inspect import Parameter, Signature
from types import BuiltinFunctionType, CellType, FunctionType, MethodDescriptorType, MethodType, ModuleType
from typing import Any

from .lookup import UNKNOWN, attribute, is_a, resolve

_MOST_DOCUMENTATION = 20_000
_MOST_VALUE = 60
_SCALARS = (type(None), type(...), bool, int, float, complex, str, bytes)


def describe(namespace: dict[str, Any], expression: str) -> dict[str, Any] | None:
    try:
        value = resolve(expression, vars(builtins) | namespace, keeps_property=True)
    except SyntaxError, ValueError, LookupError, TypeError, RecursionError:
        return None
    if value is UNKNOWN:
        return None
    found: dict[str, Any] = {"type": _name(type(value)), "documentation": _documentation(value)[:_MOST_DOCUMENTATION]}
    if callable(value):
        try:
            found["call"] = _call(value)
        except TypeError, ValueError, RecursionError:
            found["call"] = {"parameters": _documented_parameters(found["documentation"]), "returns": ""}
    return found


def _name(definition: object) -> str:
    name = (
        type.__dict__["__name__"].__get__(definition) if is_a(definition, type) else attribute(definition, "__name__")
    )
    return name if type(name) is str else "…"


def _documentation(value: Any) -> str:
    if is_a(value, MethodType):
        value = value.__func__
    # The documentation of `int` says nothing about 5.
    if _is_exactly(value, (*_SCALARS, list, tuple, dict, set)):
        return _literal(value) or ""
    text = attribute(value, "__doc__")
    if text is None and is_a(value, type) and is_a(start := attribute(value, "__init__"), FunctionType):
        text = start.__doc__
    return inspect.cleandoc(text) if type(text) is str else ""


def _call(value: object) -> dict[str, Any]:
    signature = inspect.signature(_stand_in(value))
    parameters: list[str] = []
    previous = None
    for each in signature.parameters.values():
        if previous is Parameter.POSITIONAL_ONLY and each.kind is not previous:
            parameters.append("/")
        if each.kind is Parameter.KEYWORD_ONLY and previous not in (each.kind, Parameter.VAR_POSITIONAL):
            parameters.append("*")
        parameters.append(_parameter(each))
        previous = each.kind
    if previous is Parameter.POSITIONAL_ONLY:
        parameters.append("/")
    has_return = signature.return_annotation is not Signature.empty and not is_a(value, type)
    return {"parameters": parameters, "returns": signature.return_annotation if has_return else ""}


def _documented_parameters(documentation: str) -> list[str]:
    """Compiled functions often begin their documentation with the signature, in a paragraph of its own."""
    match = re.match(r"[\w.]+\(([^][()\n]+)\)(?: -+> .*)?(?:\n\n|$)", documentation)
    return match[1].split(", ") if match else ["…"]


def _parameter(parameter: Parameter) -> str:
    text = str(parameter.replace(annotation=Parameter.empty, default=Parameter.empty))
    is_annotated = parameter.annotation is not Parameter.empty
    if is_annotated:
        text += f": {parameter.annotation}"
    if parameter.default is not Parameter.empty:
        text += (" = " if is_annotated else "=") + (_literal(parameter.default) or "…")
    return text


def _literal(value: Any) -> str | None:
    """The text of a short value that is made of the language's own types."""
    if is_a(value, type, FunctionType, BuiltinFunctionType, ModuleType):
        return _name(value)

    def is_scalar(item: Any) -> bool:
        if type(item) is int:
            return item.bit_length() < 3 * _MOST_VALUE
        return len(item) < _MOST_VALUE if type(item) is str or type(item) is bytes else _is_exactly(item, _SCALARS)

    if _is_exactly(value, (tuple, list, set, dict)):
        is_short = len(value) < 10 and all(map(is_scalar, [*value, *(value.values() if type(value) is dict else ())]))
        return repr(value) if is_short else None
    return repr(value) if is_scalar(value) else None


def _is_exactly(value: object, kinds: tuple[type, ...]) -> bool:
    return any(type(value) is kind for kind in kinds)


def _stand_in(value: Any) -> Any:
    """A callable that takes what `value` takes. Raises ValueError if that cannot be known."""
    if is_a(value, MethodType):
        return MethodType(_stand_in(value.__func__), UNKNOWN)
    if is_a(value, BuiltinFunctionType):  # One that is bound would have its owner asked for its class.
        unbound = inspect.getattr_static(type(value.__self__), value.__name__, None)
        if is_a(unbound, MethodDescriptorType):
            return MethodType(unbound, UNKNOWN)
    if is_a(value, BuiltinFunctionType, MethodDescriptorType):
        return value
    if type(value) is partial:
        return partial(_stand_in(value.func), *value.args, **value.keywords)
    if is_a(value, type):
        return _constructor(value)
    if (wrapped := attribute(value, "__wrapped__")) is not UNKNOWN:
        return _stand_in(wrapped)
    if is_a(value, FunctionType):
        copy = _hollow(value)
        copy.__defaults__, copy.__kwdefaults__ = value.__defaults__, value.__kwdefaults__
        copy.__annotations__ = _annotations(value)
        return copy
    if is_a(call := attribute(value, "__call__"), MethodType):
        return _stand_in(call)
    raise ValueError("no signature")


def _constructor(kind: type) -> Any:
    for base in type.__dict__["__mro__"].__get__(kind):
        own = type.__dict__["__dict__"].__get__(base)
        for name in ("__init__", "__new__"):
            if name in own and is_a(method := attribute(base, name), FunctionType):
                return MethodType(_stand_in(method), UNKNOWN)
        if ("__init__" in own or "__new__" in own) and type(base) is type:
            return base
    raise ValueError("no signature")


def _hollow(function: FunctionType) -> FunctionType:
    """A copy that can reach no variable."""
    code = function.__code__
    return FunctionType(code, {"__builtins__": {}}, closure=tuple(CellType() for _ in code.co_freevars))


def _annotations(function: FunctionType) -> dict[str, Any]:
    """As they were written."""
    annotate = function.__annotate__
    if annotate is None:
        stored = function.__annotations__
        return {name: it if type(it) is str else _literal(it) or "…" for name, it in stored.items()}
    with suppress(Exception):  # One that a library made may need its variables.
        if type(annotate) is FunctionType:
            return annotationlib.call_annotate_function(_hollow(annotate), annotationlib.Format.STRING)
    return {}
