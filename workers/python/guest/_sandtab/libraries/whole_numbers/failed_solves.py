"""WebAssembly has no floating-point status flags, which is how numpy learns of a failed solve."""

from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy import isfinite, isnan

from .callers import Function

_SINGULAR, _NOT_DEFINITE = "Singular matrix", "Matrix is not positive definite"
_FAILURES = {
    "inv": _SINGULAR,
    "solve": _SINGULAR,
    "solve1": _SINGULAR,
    "cholesky_lo": _NOT_DEFINITE,
    "cholesky_up": _NOT_DEFINITE,
}


def report_failed_solves(linalg: Any) -> None:
    """The compiled routines answer a matrix that they cannot take with NaN throughout, and count on the flag."""
    routines = vars(linalg._umath_linalg)
    checked = {name: _checked(routines[name], message) for name, message in _FAILURES.items()}
    linalg._linalg._umath_linalg = SimpleNamespace(**routines | checked)


def _checked(routine: Any, message: str) -> Function:
    result_axes = -1 if routine.__name__ == "solve1" else (-2, -1)

    def call(*operands: Any, **options: Any) -> Any:
        result = routine(*operands, **options)
        # `cond` ignores the flag, and reads NaN as an infinite condition number.
        if isnan(result).any() and np.geterr()["invalid"] == "call":
            matrices, *sides = operands
            has_failed = isnan(result).all(result_axes) & isfinite(matrices).all((-2, -1))
            if (has_failed & all(isfinite(side).all() for side in sides)).any():
                raise np.linalg.LinAlgError(message)
        return result

    return call
