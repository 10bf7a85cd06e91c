"""Each rule takes one of numpy's functions, and makes the function that acts as it does on a desktop."""

import inspect
import sys
from typing import Any

import numpy as np
from numpy import generic, int64, integer, ndarray, uint64

from .callers import Bypass, First, Function, Rule
from .values import NARROW, SEQUENCES, rebuilt, wide_type, widened

_TOTAL_TYPES = {code: uint64 if code.isupper() else int64 for code in "?bhilBHIL"}
_NUMPY_VALUES = (ndarray, generic)


def _positional(function: Function) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return []
    return [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]


def _place(names: list[str], name: str) -> int:
    return names.index(name) if name in names else sys.maxsize


def _convert(function: Function, changes: list[tuple[int, str, Function]]) -> Function:
    """A change gives the position and the name by which an argument may come, and what to do with it."""

    def call(*args: Any, **options: Any) -> Any:
        for place, name, change in changes:
            if place < len(args):
                if (changed := change(args[place])) is not args[place]:
                    args = (*args[:place], changed, *args[place + 1 :])
            elif name in options:
                options[name] = change(options[name])
        return function(*args, **options) if options else function(*args)

    return call


def converting(**changes: Function) -> Rule:
    """Changes the arguments of these names."""

    def rule(function: Function) -> Function:
        names = _positional(function)
        return _convert(function, [(_place(names, name), name, change) for name, change in changes.items()])

    return rule


def chain(inner: Rule, outer: Rule) -> Rule:
    """The inner rule is the one that can see the function's signature."""
    return lambda function: outer(inner(function))


def _bypassed(call: Function, bypass: Bypass) -> Function:
    vars(call)["bypass"] = bypass
    return call


def typed_at(place: int) -> Rule:
    """For a function that takes `dtype` at this position, or by name."""
    return lambda function: _bypassed(_convert(function, [(place, "dtype", wide_type)]), Bypass(First.ANY, place))


def typed(function: Function) -> Function:
    call: Function = typed_at(_place(_positional(function), "dtype"))(function)
    return call


def on_types(function: Function) -> Function:
    """For a function whose arguments may each be a type."""
    return lambda *args, **options: function(*map(wide_type, args), **_with_wide_type(options))


def _with_wide_type(options: dict[str, Any]) -> dict[str, Any]:
    return {**options, "dtype": wide_type(options["dtype"])} if "dtype" in options else options


def _by_default(function: Function, untyped: Function) -> Function:
    """Leaves a call that names no type, and no array to fill, to `untyped`."""
    names, with_type = _positional(function), typed(function)
    dtype_place, out_place = _place(names, "dtype"), _place(names, "out")

    def call(*args: Any, **options: Any) -> Any:
        if options or len(args) > dtype_place or len(args) > out_place:
            dtype = args[dtype_place] if len(args) > dtype_place else options.get("dtype")
            out = args[out_place] if len(args) > out_place else options.get("out")
            if dtype is not None or out is not None:
                return with_type(*args, **options)
            return untyped(*args, **options)
        return untyped(*args)

    return call


def counting(function: Function) -> Function:
    """For a function whose whole numbers are indices or counts."""
    in_general = _by_default(function, lambda *args, **options: widened(function(*args, **options)))
    return lambda *args, **options: (
        in_general(*args, **options) if options or len(args) > 1 else widened(function(*args))
    )


def inferring_fields(function: Function) -> Function:
    """For a function that may work out a structured type from text."""

    def untyped(*args: Any, **options: Any) -> Any:
        result = function(*args, **options)
        if not isinstance(result, ndarray) or not result.dtype.names:
            return widened(result)
        fields = [(name, result.dtype[name]) for name in result.dtype.names]
        return result.astype([(name, int64 if dtype is NARROW else dtype) for name, dtype in fields])

    return _by_default(function, untyped)


def counting_in(part: slice) -> Rule:
    """For a function that gives counts in this part of a tuple, and values in the rest."""

    def rule(function: Function) -> Function:
        def call(*args: Any, **options: Any) -> Any:
            result = function(*args, **options)
            if not isinstance(result, tuple):
                return result
            items = [*result]
            items[part] = map(widened, items[part])
            return rebuilt(result, items)

        return call

    return rule


def _typed_as(function: Function) -> Function:
    """Gives a function that calls it with a type, in place of any that the arguments have."""
    place = _place(_positional(function), "dtype")

    def call(dtype: object, args: tuple[Any, ...], options: dict[str, Any]) -> Any:
        if len(args) > place:
            return function(*args[:place], dtype, *args[place + 1 :], **options)
        options["dtype"] = dtype
        return function(*args, **options)

    return call


def totalling(function: Function) -> Function:
    """For sums and products, which a desktop works out in 64 bits however small the values' type."""
    call_as, first = _typed_as(function), "".join(_positional(function)[:1])

    def untyped(*args: Any, **options: Any) -> Any:
        if not args and first not in options:
            return function(**options)
        values = args[0] if args else options.pop(first)
        if isinstance(values, SEQUENCES):
            values = np.asarray(values)
        args = (values, *args[1:])
        if isinstance(values, _NUMPY_VALUES):
            dtype = _TOTAL_TYPES.get(values.dtype.char)
            return call_as(dtype, args, options) if dtype else function(*args, **options)
        return widened(function(*args, **options))

    return _bypassed(_by_default(function, untyped), Bypass(First.WIDE_ARRAY, _place(_positional(function), "dtype")))


def widening_first(function: Function) -> Function:
    """For a function that adds or multiplies its first argument's values, and cannot be told in which type."""

    def call(*args: Any, **options: Any) -> Any:
        if args and isinstance(args[0], ndarray) and (dtype := _TOTAL_TYPES.get(args[0].dtype.char)):
            args = (args[0].astype(dtype), *args[1:])
        return function(*args, **options)

    return call


def totalling_sparse(total: Function) -> Function:
    def untyped(matrix: Any, *args: Any, **options: Any) -> Any:
        dtype = _TOTAL_TYPES.get(matrix.dtype.char)
        return total(matrix.astype(dtype) if dtype else matrix, *args, **options)

    return _by_default(total, untyped)


def ranging(arange: Function) -> Function:
    def call(*args: Any, dtype: Any = None, **options: Any) -> Any:
        if len(args) == 4:
            return call(*args[:-1], dtype=args[-1], **options)
        return widened(arange(*args, **options)) if dtype is None else arange(*args, dtype=wide_type(dtype), **options)

    return _bypassed(call, Bypass(First.INT, 3))


def drawing_integers(function: Function) -> Function:
    """A seed gives the same integers in either width, but only 64 bits take every bound."""
    place, call_as = _place(_positional(function), "dtype"), _typed_as(function)
    default = inspect.signature(function).parameters["dtype"].default

    def call(*args: Any, **options: Any) -> Any:
        dtype = args[place] if len(args) > place else options.get("dtype", default)
        result = call_as(wide_type(dtype), args, options)
        return int(result) if dtype is int and type(result) is int64 else result

    return call


def drawing_counts(function: Function) -> Function:
    """The old generator works in 32 bits, and gives the largest of them for anything larger."""

    def call(*args: Any, **options: Any) -> Any:
        result = function(*args, **options)
        if (result if type(result) is int else result.max(initial=0)) == 2**31 - 1:
            raise OverflowError(f"{function.__name__} drew more than 32 bits. Use numpy.random.default_rng() for that.")
        return widened(result)

    return call


def drawing_from(function: Function) -> Function:
    """For `choice` and `permutation`, which take either values or their number."""
    names = _positional(function)
    place = int(names[:1] == ["self"])

    def call(*args: Any, **options: Any) -> Any:
        source = args[place] if len(args) > place else options.get(names[place])
        result = function(*args, **options)
        return widened(result) if isinstance(source, int | integer) else result

    return call


def elementwise(ufunc: Any) -> Function:
    def call(*args: Any, **options: Any) -> Any:
        # For nothing but Python's ints, numpy goes by the loop that it chose for whoever asked first.
        if {*map(type, args)} == {int}:
            args = (np.asarray(args[0]), *args[1:])
        return ufunc(*args, **_with_wide_type(options))

    _bypassed(call, Bypass(~First.INT, sys.maxsize))
    if ufunc.nin == 2:
        reducing = totalling if ufunc.__name__ in ("add", "multiply") else typed
        vars(call).update({name: reducing(getattr(ufunc, name)) for name in ("reduce", "accumulate", "reduceat")})
        vars(call)["outer"] = typed(ufunc.outer)
    return call


def picking(where: Function) -> Function:
    return lambda *args, **options: widened(where(*args)) if len(args) == 1 and not options else where(*args, **options)
