"""Keeps what is written to a memory map whose file has been closed, as `numpy.memmap`'s always is.

A map here is a copy, which Emscripten writes back through the descriptor that made it. Once that is closed, the writes
are lost, or go to whichever file has its number by then. So each map gets a descriptor of its own.
"""

import mmap as builtin
import operator
import os
from contextlib import suppress
from types import ModuleType
from typing import Any, Self

_Map: Any = builtin.mmap


class mmap(_Map):  # type: ignore[misc]
    __slots__ = ("_descriptor",)
    __module__, __doc__ = "mmap", _Map.__doc__
    _descriptor: int | None

    def __new__(cls, fileno: int, *args: Any, **options: Any) -> Self:
        own = None if operator.index(fileno) == -1 else os.dup(fileno)
        try:
            made: Self = _Map.__new__(cls, -1 if own is None else own, *args, **options)
        except BaseException:
            if own is not None:
                os.close(own)
            raise
        made._descriptor = own
        return made

    def close(self) -> None:
        _Map.close(self)
        own, self._descriptor = getattr(self, "_descriptor", None), None
        if own is not None:
            os.close(own)

    def __exit__(self, *_error: object) -> None:
        self.close()

    def __del__(self) -> None:
        # In a circle of garbage a view may still hold it, and the descriptor must then stay open for the last write.
        with suppress(BufferError, OSError):
            self.close()


def adapt(module: ModuleType) -> None:
    vars(module)["mmap"] = mmap
