"""Sandtab's stand-in for IPython, imported under that name. `%pip install ipython` replaces it with the real one."""

import sys

from _sandtab.magics.ipython_imports import is_library
from _sandtab.magics.ipython_shell import Shell, shell

from . import core, display

__all__ = ["core", "display", "get_ipython", "version_info"]

# The release whose interface this follows. Libraries compare it to choose between old and new ways.
version_info = (9, 0, 0, "")
__version__ = "9.0.0"


def get_ipython() -> Shell | None:
    return None if is_library(sys._getframe(1)) else shell
