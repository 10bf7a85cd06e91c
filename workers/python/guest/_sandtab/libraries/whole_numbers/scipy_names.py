"""The few parts of scipy that do not narrow a user's int64 by themselves."""

from functools import update_wrapper
from typing import Any

import numpy as np

from .callers import Function, split_module
from .rules import converting, counting
from .values import NARROW, narrowed


def adapt_peaks(finding: Any) -> None:
    finding._arg_peaks_as_expected = converting(value=narrowed)(finding._arg_peaks_as_expected)
    widths = finding._peak_widths
    finding._peak_widths = update_wrapper(lambda *args: widths(*args[:4], *map(narrowed, args[4:])), widths)


def adapt_schur(schur: Any) -> None:
    """Its tables know int64 by the letter that it has on a desktop."""
    for table in (schur._array_kind, schur._array_precision):
        table["q"] = table["l"]


def adapt_special(special: Any) -> None:
    """Given an order in int64, a function such as `eval_legendre` would fall back on a less exact loop for floats."""
    names = [name for name, value in vars(special).items() if isinstance(value, np.ufunc) and _order_places(value)]
    split_module(special, dict.fromkeys(names, _narrowing_orders) | {"factorial": counting, "factorialk": counting}, {})


def _order_places(ufunc: Any) -> set[int]:
    inputs = (loop[: ufunc.nin] for loop in ufunc.types)
    return {place for codes in inputs for place, code in enumerate(codes) if code == NARROW.char}


def _narrowing_orders(ufunc: Any) -> Function:
    places = _order_places(ufunc)

    def call(*args: Any, **options: Any) -> Any:
        return ufunc(*(_narrow_order(each) if at in places else each for at, each in enumerate(args)), **options)

    return call


def _narrow_order(order: Any) -> Any:
    """A Series stays one, so that the result has its index."""
    narrow = narrowed(order)
    return order.astype(NARROW) if narrow is not order and hasattr(order, "astype") else narrow
