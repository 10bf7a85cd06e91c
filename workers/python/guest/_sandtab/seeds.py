"""Gives a copy of a shared image random numbers of its own."""

import os
import random
import sys
import tempfile
from typing import Any
from weakref import WeakSet

generators: WeakSet[random.Random] = WeakSet()
"""Those that the image's libraries made for themselves, and gave no seed."""
numpy_generators: list[Any] = []
"""The same for numpy's `BitGenerator`s."""


def reseed() -> None:
    """Every copy would otherwise draw the same numbers."""
    random.seed()
    for generator in generators:
        generator.seed()
    for bits in numpy_generators:
        bits.__setstate__(type(bits)().__getstate__())
    if symbol := sys.modules.get("sympy.core.symbol"):
        # It keeps apart the dummies of two interpreters that exchange pickles.
        symbol.Dummy._base_dummy_index = random.randint(10**6, 9 * 10**6)
    if process := sys.modules.get("multiprocessing.process"):
        process.current_process().authkey = os.urandom(32)
    vars(tempfile)["_name_sequence"] = None
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()
