"""IPython's additions to Python: magics, `!` commands and `obj?`.

Only the rewriting and the object that it calls are imported at start-up. The magics load when one first runs.
"""

from .rewrite import transform

__all__ = ["transform"]
