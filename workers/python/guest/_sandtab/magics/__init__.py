"""IPython's additions to Python: magics, `!` commands, `obj?`, `get_ipython` and a stand-in for its package.

The magics themselves load when one first runs, and IPython itself when they are not enough.
"""

from . import ipython_imports, ipython_shell
from .handover import CellEvents, transform_tree
from .rewrite import add_percent, transform

__all__ = ["CellEvents", "add_percent", "install", "transform", "transform_tree"]


def install() -> None:
    ipython_shell.install()
    ipython_imports.install()
