"""IPython's additions to Python: magics, `!` commands, `obj?`, `get_ipython` and a stand-in for its package.

Importing this package makes them available to cells. The magics themselves load when one first runs.
"""

from . import ipython_imports, ipython_shell
from .rewrite import transform

__all__ = ["transform"]

ipython_shell.install()
ipython_imports.install()
