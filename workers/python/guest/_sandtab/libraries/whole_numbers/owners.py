"""Whose code a frame runs, and so which width of integer it gets."""

import os
from enum import IntFlag
from functools import cache
from types import FrameType

from _sandtab.frames import OURS, SITE_PACKAGES, STANDARD_LIBRARY

HANDLERS = ("__array_ufunc__", "__array_function__")


def _installed(paths: str) -> tuple[str, ...]:
    return tuple(SITE_PACKAGES + path for path in paths.split())


# Here a library works on the user's behalf: it adds up a column, runs a model's last step, or compares `frame.dtypes`.
TOTALS_FOR_USER = _installed(
    """pandas/core/generic.py pandas/core/nanops.py pandas/core/array_algos/masked_ scipy/ndimage/_measurements.py
    scipy/spatial/distance.py scipy/stats/_entropy.py scipy/stats/_morestats.py scipy/stats/contingency.py"""
)
PREDICTS_FOR_USER = _installed("sklearn/pipeline.py")
COMPARES_FOR_USER = _installed("pandas/core/ops/")

_LIBRARIES = (SITE_PACKAGES, STANDARD_LIBRARY, "<frozen ")
_GO_BETWEENS = (
    OURS,
    STANDARD_LIBRARY,
    "<frozen ",
    *_installed("numpy/ scipy/_external/ scipy/_lib/ sklearn/externals/ sklearn/utils/_array_api.py"),
)
# Of libraries with compiled code, these parts make arrays of the user's lists. Elsewhere such a library makes indices.
_TAKE_WIDE = _installed(
    """pandas/core/common.py pandas/core/ops/ scipy/integrate/_quadrature.py scipy/interpolate/_polyint.py
    scipy/linalg/_special_matrices.py scipy/ndimage/_filters.py scipy/ndimage/_measurements.py
    scipy/signal/_filter_design.py scipy/signal/_signaltools.py scipy/sparse/_ scipy/spatial/distance.py
    scipy/stats/_axis_nan_policy.py scipy/stats/_distn_infrastructure.py scipy/stats/_mstats_ scipy/stats/_stats_py.py
    scipy/stats/_multivariate.py scipy/stats/contingency.py sklearn/utils/extmath.py sklearn/utils/multiclass.py
    sklearn/utils/validation.py"""
)


class Verdict(IntFlag):
    """What holds for all of a code object. hooks.wat has the same bits."""

    JUDGED = 1
    FETCHES_USERS = 2
    FETCHES_ORIGINALS = 4
    # The width that Python's ints get in an array. With neither, the frame's caller decides.
    WIDE = 8
    NARROW = 16


def is_users(frame: FrameType | None) -> bool:
    while frame and _belongs_to_caller(frame):
        frame = frame.f_back
    return frame is not None and not frame.f_code.co_filename.startswith(_LIBRARIES)


def judge(frame: FrameType) -> int:
    code = frame.f_code
    filename = code.co_filename
    if _belongs_to_caller(frame):
        return Verdict.JUDGED
    if not filename.startswith(_LIBRARIES):
        is_plain = code.co_code and code.co_name not in HANDLERS
        return Verdict.WIDE | Verdict.FETCHES_USERS if is_plain else Verdict.WIDE
    is_plain = filename.startswith(SITE_PACKAGES) and not filename.startswith(TOTALS_FOR_USER + PREDICTS_FOR_USER)
    verdict = Verdict.FETCHES_ORIGINALS if is_plain else Verdict.JUDGED
    if filename.startswith(_GO_BETWEENS):
        return verdict
    package = filename.removeprefix(SITE_PACKAGES).partition("/")[0]
    return verdict | (Verdict.WIDE if filename.startswith(_TAKE_WIDE) or not _is_compiled(package) else Verdict.NARROW)


def _belongs_to_caller(frame: FrameType) -> bool:
    """Code that is run from a string does, unless it is the main program."""
    return frame.f_code.co_filename == "<string>" and frame.f_globals.get("__name__") != "__main__"


@cache
def _is_compiled(package: str) -> bool:
    return any(name.endswith(".so") for _, _, names in os.walk(SITE_PACKAGES + package) for name in names)
