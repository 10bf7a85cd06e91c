"""The changes that Python's own means cannot make to numpy, or not at the same speed."""

import ctypes
import dis
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ..native import WORD, Library, numpy_api, word
from .owners import judge
from .values import NARROW, narrowed_key

# The words of CPython's `PyTypeObject`, `PyMappingMethods` and `PyWrapperDescrObject`.
_AS_MAPPING, _CALL, _FLAGS, _DESCR_GET, _NEW = 14, 16, 21, 34, 39
_GET_ITEM, _SET_ITEM = 1, 2
_WRAPPED = 6
IMMUTABLE, HAS_VECTORCALL = 1 << 8, 1 << 11

# numpy has a class of dtypes for Python's ints. Its table of functions follows four other fields of such a class.
_INT_DTYPE_CLASS = 355
_SLOTS = type(np.dtypes.Int64DType).__basicsize__ // WORD - 4
_DISCOVER, _DEFAULT = 0, 2
# The table of types lies about 26,000 words after `ndarray` in numpy's static data.
_WORDS_TO_SEARCH = 50_000

_library = Library(Path(__file__).with_name("hooks.so"))
_library.lend(
    extra=ctypes.pythonapi.PyUnstable_Eval_RequestCodeExtraIndex(None),
    judge=judge,
    narrow=NARROW,
    wide=np.dtype(np.int64),
    ndarray=np.ndarray,
    int64=np.int64,
    load_attr=dis.opmap["LOAD_ATTR"],
    dtype_name="dtype",
    narrow_key=narrowed_key,
)


def flags_of(cls: type) -> ctypes.c_size_t:
    return word(id(cls), _FLAGS)


def set_on_type(cls: type, name: str, value: object) -> None:
    """As `setattr`, which compiled types refuse."""
    flags = flags_of(cls)
    immutable = flags.value & IMMUTABLE
    flags.value &= ~IMMUTABLE
    try:
        setattr(cls, name, value)
    finally:
        flags.value |= immutable


def hasten(splits: list[type], stand_ins: list[type]) -> None:
    """Has hooks.wat answer the usual `__get__` of the first classes, and the usual `__call__` of the second."""
    _library.intercept("fetch", *(word(id(cls), _DESCR_GET) for cls in splits))
    _library.intercept("call", *(word(id(cls), _CALL) for cls in stand_ins))


def widen_python_ints() -> None:
    """Takes over the two places where numpy picks a type for a Python int, whatever function or operator is asking."""
    slots = word(numpy_api(_INT_DTYPE_CLASS), _SLOTS).value
    _library.intercept("discover", word(slots, _DISCOVER))
    _library.intercept("default", word(slots, _DEFAULT))
    _promote_booleans_to_int64()


def retype_new_arrays(rule: Callable[[Any], Any]) -> None:
    """Applies a rule to the arguments of `np.ndarray(...)`."""
    _library.lend(retype=rule(lambda *args, **options: (args, options)))
    _library.intercept("new", *_inherited(lambda cls: word(id(cls), _NEW)))


def check_subscripts() -> None:
    """numpy casts an array of indices to 32 bits without a look at its values."""
    for name, index, methods in (
        ("get_item", _GET_ITEM, ["__getitem__"]),
        ("set_item", _SET_ITEM, ["__setitem__", "__delitem__"]),
    ):
        slots = _inherited(lambda cls: word(word(id(cls), _AS_MAPPING).value, index))  # noqa: B023
        _library.intercept(name, *slots, *(word(id(vars(np.ndarray)[each]), _WRAPPED) for each in methods))


def _inherited(slot_of: Callable[[type], ctypes.c_size_t]) -> list[ctypes.c_size_t]:
    """The slot of `ndarray`, and the copies of it in the subclasses that exist already."""
    return [slot for slot in map(slot_of, _family(np.ndarray)) if slot.value == slot_of(np.ndarray).value]


def _family(cls: Any) -> Iterator[type]:
    yield cls
    for subclass in cls.__subclasses__():
        yield from _family(subclass)


def _promote_booleans_to_int64() -> None:
    """Makes `mask * 1000` int64, at no cost to any operator.

    numpy reads the type of that result from one variable, which it does not export. Of the words that point to the
    32-bit type, it is the one that changes the answer.
    """
    narrow, wide = id(type(NARROW)), id(np.dtypes.Int64DType)
    words = np.frombuffer((ctypes.c_size_t * _WORDS_TO_SEARCH).from_address(id(np.ndarray)), np.uintp)
    for place in np.flatnonzero(words == narrow).tolist():
        words[place] = wide
        if np.result_type(np.bool_, 1) == np.int64:
            return
        words[place] = narrow
    raise RuntimeError(f"numpy {np.__version__} keeps 32 bits for a boolean array times a whole number")
