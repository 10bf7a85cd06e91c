"""The memory behind `multiprocessing.Value` and `Array`, which processes/shared-memory.ts keeps alike in all."""

import ctypes
import errno
import math
from types import ModuleType

from . import forking, identity

# A child may write to an arena for as long as it lives, so none is ever freed. The heap reuses their space.
_arenas: list[Arena] = []


class Arena:
    def __init__(self, size: int) -> None:
        if identity.is_child:
            raise OSError(errno.ENOTSUP, "A child process cannot make a shared Value or Array. Make it in the cell.")
        self.size = size
        self.buffer = bytearray(size)
        _arenas.append(self)
        forking.shared_regions.append((ctypes.addressof(ctypes.c_char.from_buffer(self.buffer)), size))


def patch_heap(module: ModuleType) -> None:
    vars(module)["Arena"] = Arena
    module.Heap._DISCARD_FREE_SPACE_LEVEL = math.inf
