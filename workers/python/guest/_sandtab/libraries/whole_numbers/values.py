"""Turns single arguments and results into what they would be on a desktop, and indices back."""

import re
from collections import deque
from typing import Any

import numpy as np
from numpy import asarray, generic, int64, intp

NARROW = np.dtype(intp)
SEQUENCES = (list, tuple, range, deque)

# A desktop casts each of these to an index: both 64-bit types, and both of C's unsigned 32-bit ones.
_WIDER_THAN_INDEX = "qQIL"
# One may follow a byte order and a shape, and be one of several fields.
_SPELLING = re.compile(r"(?<![^\s,<>=|\d)])(?:(int[_p]?|long|[lnp])|uintp?|ulong|[LNP])(?![^\s,])")


def wide_type(spec: Any) -> Any:
    """Reads `int` and its other names as int64, also among the fields of a structured type."""
    if type(spec) is type:
        return int64 if spec is int else spec
    if type(spec) is str:
        return _SPELLING.sub(lambda found: "q" if found[1] else "Q", spec)
    match spec:
        case list():
            return [(each[0], wide_type(each[1]), *each[2:]) if _is_field(each) else wide_type(each) for each in spec]
        case tuple():
            return tuple(map(wide_type, spec))
        case {"formats": formats}:
            return {**spec, "formats": [*map(wide_type, formats)]}
        case dict():
            return {name: wide_type(field) for name, field in spec.items()}
    return spec


def _is_field(entry: object) -> bool:
    return isinstance(entry, tuple) and len(entry) > 1


def widened(result: Any) -> Any:
    """Widens an array, scalar or Series, or each of a tuple of them."""
    if type(result) is intp:
        return int64(int(result))
    if isinstance(result, tuple):
        return rebuilt(result, [*map(widened, result)])
    return result.astype(int64) if getattr(result, "dtype", None) is NARROW else result


def rebuilt(original: tuple[Any, ...], items: list[Any]) -> tuple[Any, ...]:
    """Keeps the names of a named tuple, and the further attributes that scipy's results have."""
    made = tuple.__new__(type(original), items)
    getattr(made, "__dict__", {}).update(getattr(original, "__dict__", {}))
    return made


def narrowed(indices: Any) -> Any:
    """numpy refuses int64 for an index or a count in some places, and in others drops its upper half."""
    if isinstance(indices, SEQUENCES):
        array = asarray(indices)
    elif hasattr(indices, "__array__"):
        array = np.asanyarray(indices)
    else:
        return indices
    if array.dtype.char not in _WIDER_THAN_INDEX:
        return indices
    try:
        return array.astype(intp, casting="same_value")
    except ValueError:
        largest = max(int(array.min()), int(array.max()), key=abs)
        raise IndexError(f"{largest} is out of bounds for an index or a count, which has 32 bits here") from None


def narrowed_key(key: Any) -> Any:
    """As `narrowed`, for whatever a subscript may hold."""
    if isinstance(key, tuple):
        return tuple(map(_narrowed_part, key))
    return _narrowed_part(key)


def _narrowed_part(part: Any) -> Any:
    """A single index stays as it is, since an array in its place would make a copy of what should be a view."""
    if isinstance(part, int | generic):
        narrowed(asarray(part))
        return part
    return narrowed(part)
