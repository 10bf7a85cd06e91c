"""Gives a copy of a shared image random numbers of its own."""

import random
import sys
import tempfile


def reseed() -> None:
    """Every copy would otherwise draw the same numbers."""
    random.seed()
    vars(tempfile)["_name_sequence"] = None
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()
