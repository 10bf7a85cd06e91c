"""Fast matrix products for a numpy that has no BLAS, in users' code and in libraries' alike.

kernel.wat takes the place of `matmul`'s loops for float64 and float32. `dot` has a loop of its own, so the kernel hands
a large one to `matmul` by way of this module.
"""

from pathlib import Path
from typing import Any

import numpy as np

from ..native import Library, word

# The words of numpy's `PyUFuncObject`, and of CPython's `PyCFunctionObject`, `PyMethodDescrObject` and `PyMethodDef`.
_LOOPS = 6
_OF_FUNCTION, _OF_METHOD = 2, 5
_CODE = 1
# `dot` has rules of its own for the class of its result, which are simple for these.
_PLAIN = (np.ndarray, np.matrix)
# With fewer multiplications, numpy's own loop would have finished before `matmul` began.
_FEWEST_TERMS = 30_000

_library = Library(Path(__file__).with_name("kernel.so"))


def adapt(numpy: Any) -> None:
    _library.lend(array_type=np.ndarray, large_dot=_large_dot)
    loops = word(id(numpy.matmul), _LOOPS).value
    _library.intercept("doubles", word(loops, numpy.matmul.types.index("dd->d")))
    _library.intercept("singles", word(loops, numpy.matmul.types.index("ff->f")))
    _library.intercept("dot", word(word(id(numpy._core._multiarray_umath.dot), _OF_FUNCTION).value, _CODE))
    _library.intercept("dot_method", word(word(id(vars(np.ndarray)["dot"]), _OF_METHOD).value, _CODE))


def _large_dot(left: Any, right: Any, /, out: Any = None, *more: Any, **options: Any) -> Any:
    """Leaves to numpy whatever is unusual or wrong, so that the errors are its own."""
    if more or options or type(left) not in _PLAIN or type(right) not in _PLAIN or left.ndim < 2:
        return NotImplemented
    if left.size * right.size < _FEWEST_TERMS * right.shape[-2]:
        return NotImplemented
    if not (left.dtype.kind in "biuf" and right.dtype.kind in "biuf" and left.shape[-1] == right.shape[-2]):
        return NotImplemented
    dtype = np.promote_types(left.dtype, right.dtype)
    shape = (*left.shape[:-1], *right.shape[:-2], right.shape[-1])
    kind = np.matrix if np.matrix in (type(left), type(right)) else np.ndarray
    if dtype.char not in "fd" or (kind is np.matrix and len(shape) > 2):
        return NotImplemented
    if out is None:
        out = np.ndarray.__new__(kind, shape, dtype)
    elif not (type(out) is np.ndarray and out.flags.carray and (out.shape, out.dtype) == (shape, dtype)):
        return NotImplemented
    depth = left.shape[-1]
    rows, columns = np.asarray(left).reshape(-1, depth), np.moveaxis(np.asarray(right), -2, 0).reshape(depth, -1)
    np.matmul(rows, columns, np.asarray(out).reshape(len(rows), columns.shape[1]), dtype=dtype)
    return out
