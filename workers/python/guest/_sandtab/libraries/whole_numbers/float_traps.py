"""Makes `np.errstate` and `np.seterr` take effect, though WebAssembly has no floating-point status flags.

While users' code asks to be told of errors, each ufunc, scalar operator and cast has its result looked at (`faults`).
At any other time numpy is untouched.
"""

import sys
import warnings
from collections.abc import Callable, Iterator
from functools import cache, wraps
from typing import Any, Self

import numpy as np

from . import faults, rules
from .callers import Function
from .compiled import HAS_VECTORCALL, flags_of, set_on_type
from .faults import Fault
from .owners import is_users

_DEFAULTS = {"divide": "warn", "over": "warn", "under": "ignore", "invalid": "warn"}
_WORDS = {"divide": "divide by zero", "over": "overflow", "under": "underflow", "invalid": "invalid value"}
_OPERATORS = {
    "add": "add",
    "sub": "subtract",
    "mul": "multiply",
    "truediv": "divide",
    "floordiv": "floor_divide",
    "mod": "remainder",
    "divmod": "divmod",
    "pow": "power",
}
_NUMPY_OWN = frozenset(each for each in vars(np).values() if isinstance(each, np.ufunc))
_errstate = np.errstate

_watchers: set[object] = set()
_ufunc_calls = 0


def watched_errstate(original: Any) -> type:
    class errstate(original):  # type: ignore[misc]
        __doc__, __module__, __qualname__ = original.__doc__, "numpy", "errstate"

        def __init__(self, **actions: Any) -> None:
            super().__init__(**actions)
            self._actions = actions

        def __enter__(self: Self) -> None:
            super().__enter__()
            _set_watching(self, any(action not in (None, "ignore") for action in self._actions.values()))

        def __exit__(self, *error: object) -> None:
            _set_watching(self, False)
            super().__exit__(*error)

        def __call__(self, function: Function) -> Function:
            @wraps(function)
            def call(*args: Any, **options: Any) -> Any:
                with errstate(**self._actions):
                    return function(*args, **options)

            return call

    return errstate


def watched_seterr(seterr: Function) -> Function:
    def call(*args: Any, **options: Any) -> Any:
        previous = seterr(*args, **options)
        _set_watching(seterr, any(action not in ("ignore", _DEFAULTS[kind]) for kind, action in np.geterr().items()))
        return previous

    return call


def _set_watching(watcher: object, is_watching: bool) -> None:
    was_on = bool(_watchers)
    (_watchers.add if is_watching else _watchers.discard)(watcher)
    if was_on == bool(_watchers):
        return
    for cls, name, plain, checked in _checks():
        set_on_type(cls, name, checked if _watchers else plain)
    # The methods `sum`, `mean` and `prod` call these, which were bound when numpy was imported.
    vars(sys.modules["numpy._core._methods"]).update(umr_sum=np.add.reduce, umr_prod=np.multiply.reduce)
    if not _watchers:
        flags_of(np.ufunc).value |= HAS_VECTORCALL  # Setting `__call__` took it away.


@cache
def _checks() -> list[tuple[type, str, object, Function]]:
    return [(cls, name, vars(cls)[name], check(getattr(cls, name))) for cls, name, check in _places()]


def _places() -> Iterator[tuple[type, str, Callable[[Any], Function]]]:
    yield np.ufunc, "__call__", _checked_call
    yield np.ufunc, "outer", _checked_outer
    yield np.ufunc, "reduce", _checked_reduction
    yield np.ufunc, "accumulate", _checked_reduction
    yield np.ndarray, "astype", _checked_cast
    for code in np.typecodes["AllFloat"] + "bBhHiIlLqQ":
        scalar = np.dtype(code).type
        # Whole scalars find their other errors by themselves.
        for operator in _OPERATORS if issubclass(scalar, np.inexact) else ["truediv"]:
            for name in vars(scalar).keys() & {f"__{operator}__", f"__r{operator}__"}:
                yield scalar, name, _checked_operator


def _is_heeded(ufunc: Any, operands: tuple[Any, ...]) -> bool:
    """An operand that takes over a ufunc, as a Series does, calls it again with arrays."""
    if ufunc not in _NUMPY_OWN or {*np.geterr().values()} == {"ignore"}:
        return False
    own = np.ndarray.__array_ufunc__
    return all(getattr(type(each), "__array_ufunc__", own) is own for each in operands)


def _checked_call(plain: Function) -> Function:
    def call(ufunc: Any, /, *args: Any, **options: Any) -> Any:
        global _ufunc_calls
        _ufunc_calls += 1
        if not _is_heeded(ufunc, args):
            return plain(ufunc, *args, **options)
        operands = args[: ufunc.nin]
        if len(args) > ufunc.nin or "out" in options:  # The result may be written over one of them.
            operands = tuple(each.copy() if isinstance(each, np.ndarray) else each for each in operands)
        result = plain(ufunc, *args, **options)
        _report(ufunc.__name__, faults.of_ufunc(ufunc, operands, result, options.get("where", True)))
        return result

    return call


def _checked_outer(plain: Function) -> Function:
    def outer(ufunc: Any, left: Any, right: Any, /, **options: Any) -> Any:
        result = plain(ufunc, left, right, **options)
        if _is_heeded(ufunc, (left, right)):
            column = np.reshape(left, np.shape(left) + (1,) * np.ndim(right))
            _report(ufunc.__name__, faults.of_ufunc(ufunc, (column, right), result, options.get("where", True)))
        return result

    return outer


def _checked_reduction(plain: Function) -> Function:
    def reduce(ufunc: Any, /, array: Any, *args: Any, **options: Any) -> Any:
        if ufunc not in (np.add, np.multiply) or not _is_heeded(ufunc, (array,)):
            return plain(ufunc, array, *args, **options)
        given = dict(zip(("axis", "dtype", "out", "keepdims", "initial", "where"), args, strict=False)) | options
        values = np.array(array, copy=True if given.get("out") is not None else None)
        result = plain(ufunc, array, *args, **options)
        _report(plain.__name__, faults.of_reduction(ufunc, plain.__name__, values, result, given))
        return result

    return reduce


def _checked_cast(plain: Function) -> Function:
    for_users = rules.typed(plain)

    def astype(array: Any, /, *args: Any, **options: Any) -> Any:
        result = (for_users if is_users(sys._getframe(1)) else plain)(array, *args, **options)
        _report("cast", faults.of_cast(np.asarray(array), np.asarray(result)))
        return result

    return astype


def _checked_operator(plain: Function) -> Function:
    name = plain.__name__.strip("_")
    is_reflected = name not in _OPERATORS
    ufunc = vars(np)[_OPERATORS[name.removeprefix("r")]]

    def operate(scalar: Any, other: Any, *modulus: Any) -> Any:
        calls = _ufunc_calls
        result = plain(scalar, other, *modulus)
        if calls == _ufunc_calls and result is not NotImplemented:  # It may have left the work to the ufunc.
            operands = (other, scalar) if is_reflected else (scalar, other)
            _report(f"scalar {ufunc.__name__}", faults.of_ufunc(ufunc, operands, result, True))
        return result

    return operate


def _report(operation: str, search: Iterator[Fault]) -> None:
    """Does what numpy would on finding the flags set."""
    actions = np.geterr()
    if {*actions.values()} == {"ignore"}:
        return
    with _errstate(all="ignore"):
        found = {*search}
    flags = sum(1 << bit for bit, kind in enumerate(_WORDS) if kind in found)
    for kind in filter(found.__contains__, _WORDS):
        message = f"{_WORDS[kind]} encountered in {operation}"
        handler: Any = np.geterrcall()
        match actions[kind]:
            case "raise":
                raise FloatingPointError(message)
            case "warn":
                warnings.warn(message, RuntimeWarning, stacklevel=1)
            case "print":
                print(f"Warning: {message}", file=sys.stderr)
            case "call" | "log" if handler is None:
                raise NameError(f"There is no handler for {message}. Set one with numpy.seterrcall.")
            case "call":
                handler(_WORDS[kind], flags)
            case "log":
                handler.write(f"Warning: {message}\n")
