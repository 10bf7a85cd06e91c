"""Puts our own WebAssembly in the place of a library's C function.

Such a change is one word of the heap, and the linker logs what `dlopen` loads, so images and checkpoints keep both.
"""

import ctypes
from pathlib import Path

from numpy._core import _multiarray_umath

WORD = ctypes.sizeof(ctypes.c_void_p)
# In a capsule, the pointer follows the object's header.
_CAPSULE_POINTER = 2


def word(address: int, index: int = 0) -> ctypes.c_size_t:
    """The field of a C struct, to read or to assign through `value`."""
    return ctypes.c_size_t.from_address(address + index * WORD)


def numpy_api(index: int) -> int:
    """An entry of the table that numpy offers to compiled extensions."""
    return word(word(id(_multiarray_umath._ARRAY_API), _CAPSULE_POINTER).value, index).value


class Library:
    """What the build makes of a `.wat` file. Its exports begin with `sandtab_`, as all libraries share their names."""

    def __init__(self, path: Path) -> None:
        self._exports = ctypes.CDLL(str(path))
        self._kept: list[object] = []

    def lend(self, **values: object) -> None:
        """Sets its variables: to a whole number itself, or to the address of any other object."""
        self._kept += values.values()
        for name, value in values.items():
            ctypes.c_size_t.in_dll(self._exports, f"sandtab_{name}").value = value if type(value) is int else id(value)

    def intercept(self, name: str, *pointers: ctypes.c_size_t) -> None:
        """Points them at its function of that name, which finds the one that they held in `next_<name>`."""
        self.lend(**{f"next_{name}": pointers[0].value})
        ours = ctypes.cast(self._exports[f"sandtab_{name}"], ctypes.c_void_p).value
        for pointer in pointers:
            pointer.value = ours or 0
