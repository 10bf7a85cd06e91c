"""What shares memory in numpy and pandas, which their own pickles lose track of."""

import sys
from typing import Any

from . import rebuild


def reduce(value: Any, protocol: int) -> Any:
    kind = type(value)
    if kind is getattr(sys.modules.get("numpy"), "ndarray", None):
        return _reduce_view(value)
    # Frames share their arrays until one is written to. A pickle would keep the sharing, and forget to copy then.
    is_manager = str(kind.__module__).startswith("pandas.") and kind.__name__.endswith("BlockManager")
    if is_manager and any(block.refs.has_reference() for block in value.blocks):
        return value.copy(deep=True).__reduce_ex__(protocol)
    return NotImplemented


def _reduce_view(view: Any) -> Any:
    """A write to a view must go on showing in the array that it was cut from."""
    base = view.base
    if type(base) is not type(view) or view.size == 0 or not base.flags.forc or not base.flags.writeable:
        return NotImplemented
    if any(dtype.hasobject or not dtype.isnative for dtype in (view.dtype, base.dtype)):
        return NotImplemented
    offset = view.__array_interface__["data"][0] - base.__array_interface__["data"][0]
    return rebuild.array_view, (base, view.shape, view.dtype, offset, view.strides, view.flags.writeable)
