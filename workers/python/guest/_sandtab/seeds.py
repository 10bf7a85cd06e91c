"""Gives a copy of a shared image random numbers of its own."""

import os
import random
import sys
import tempfile
from weakref import WeakSet

generators: WeakSet[random.Random] = WeakSet()
"""Those that the image's libraries made for themselves, and gave no seed."""


def reseed() -> None:
    """Every copy would otherwise draw the same numbers."""
    random.seed()
    for generator in generators:
        generator.seed()
    if process := sys.modules.get("multiprocessing.process"):
        process.current_process().authkey = os.urandom(32)
    vars(tempfile)["_name_sequence"] = None
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()
