"""Works out from an operation's operands and result which floating-point flags a processor would have set."""

from collections.abc import Iterator
from functools import reduce
from typing import Any, Literal

import numpy as np
from numpy import asarray, isfinite, isinf, isnan

type Fault = Literal["divide", "over", "under", "invalid"]

# An infinity from finite operands is a division by zero where this operand is zero, and otherwise an overflow.
_DIVISORS = {"divide": 1, "divmod": 1, "floor_divide": 1, "reciprocal": 0, "power": 0, "float_power": 0}
_ONLY_POLES = {"log", "log2", "log10", "log1p", "arctanh"}
_WHOLE_DIVISIONS = {"floor_divide", "remainder", "fmod", "divmod"}
# These give zero only by underflow, unless the first so many operands hold a zero.
_NEVER_ZERO = {"multiply": 2, "divide": 1, "square": 1, "power": 1, "float_power": 1, "ldexp": 1}
_NEVER_ZERO |= {"exp": 0, "exp2": 0, "reciprocal": 0}


def of_ufunc(ufunc: Any, given: tuple[Any, ...], results: Any, where: Any) -> Iterator[Fault]:
    name = ufunc.__name__
    operands = [asarray(float(each) if type(each) is int and each.bit_length() > 63 else each) for each in given]
    if any(each.dtype.kind not in "biufc" for each in operands):
        return
    for result in map(asarray, results if isinstance(results, tuple) else [results]):
        if result.dtype.kind in "iu" and name in _WHOLE_DIVISIONS:
            yield from _of_whole_division(name, operands, result, where)
        elif result.dtype.kind in "fc" and ufunc.signature:
            is_finite = all(isfinite(each).all() for each in operands)
            yield from _of_totals(result, is_finite, not any(isnan(each).any() for each in operands))
        elif result.dtype.kind in "fc":
            yield from _of_floats(ufunc, operands, result, where)


def of_reduction(ufunc: Any, method: str, values: Any, result: Any, options: dict[str, Any]) -> Iterator[Fault]:
    result = asarray(result)
    if result.dtype.kind not in "fc" or values.dtype.kind not in "biufc":
        return
    lanes = {name: options[name] for name in ("axis", "keepdims", "where") if name in options}

    def throughout(holds: Any) -> Any:
        return getattr(np.logical_and, method)(holds, **lanes)

    initial = options.get("initial")
    if not isinstance(initial, int | float | np.number):
        initial = 1
    if not isfinite(result).all():
        yield from _of_totals(result, throughout(isfinite(values)) & isfinite(initial), throughout(~isnan(values)))
    if ufunc is np.multiply and initial and ((result == 0) & throughout(values != 0)).any():
        yield "under"


def of_cast(values: Any, result: Any) -> Iterator[Fault]:
    if values.dtype.kind == "f" and result.dtype.kind in "iu":
        # A processor converts to 32 or 64 bits with a sign, and numpy cuts that down.
        bits = 64 if result.dtype.itemsize == 8 or result.dtype == np.uint32 else 32
        limit = np.float64(2 ** (bits - 1))
        if not ((values >= -limit) & (values < limit * (1 + (result.dtype == np.uint64)))).all():
            yield "invalid"
    elif values.dtype.kind in "iuf" and result.dtype.kind == "f":
        if (isinf(result) & isfinite(values)).any():
            yield "over"
        if (_is_tiny(result) & (result != values)).any():
            yield "under"


def _of_totals(result: Any, was_finite: Any, had_no_nan: Any) -> Iterator[Fault]:
    if (~isfinite(result) & was_finite).any():
        yield "over"
    if (isnan(result) & had_no_nan).any():
        yield "invalid"


def _of_whole_division(name: str, operands: list[Any], result: Any, where: Any) -> Iterator[Fault]:
    dividend, divisor = operands
    if _anywhere(divisor == 0, result, where):
        yield "divide"
    is_too_large = (dividend == np.iinfo(result.dtype).min) & (divisor == -1)
    if name in ("floor_divide", "divmod") and result.dtype.kind == "i" and _anywhere(is_too_large, result, where):
        yield "over"


def _of_floats(ufunc: Any, operands: list[Any], result: Any, where: Any) -> Iterator[Fault]:
    name = ufunc.__name__
    if not isfinite(result).all():
        grew = isinf(result) & _all(map(isfinite, operands)) & where
        is_pole = operands[_DIVISORS[name]] == 0 if name in _DIVISORS else np.bool_(name in _ONLY_POLES)
        if (grew & is_pole).any():
            yield "divide"
        if (grew & ~is_pole).any():
            yield "over"
        if (isnan(result) & _all(~isnan(each) for each in operands) & where).any():
            yield "invalid"
    if name in _NEVER_ZERO and result.dtype.kind == "f" and (tiny := _is_tiny(result) & where).any():
        tiny = tiny & _all(map(isfinite, operands)) & _all(each != 0 for each in operands[: _NEVER_ZERO[name]])
        first, *rest = (np.broadcast_to(each, result.shape)[tiny] for each in operands)
        # A tiny result that is exact is no underflow. Of the powers, only those of two can be.
        if name in ("power", "float_power", "exp", "exp2"):
            is_exact = abs(np.frexp(result[tiny])[0]) == 0.5
        else:
            is_exact = result[tiny] == ufunc(first.astype(np.longdouble), *rest)
        if ((result[tiny] == 0) | ~is_exact).any():
            yield "under"


def _is_tiny(result: Any) -> Any:
    return abs(result) < np.finfo(result.dtype).smallest_normal


def _all(conditions: Iterator[Any]) -> Any:
    return reduce(np.logical_and, conditions, np.True_)


def _anywhere(condition: Any, result: Any, where: Any) -> Any:
    return np.broadcast_to(condition & where, result.shape).any()
