"""pandas holds whole numbers in 64 bits by itself, except where it is told `int` or gives positions."""

import sys
from functools import update_wrapper
from types import ModuleType
from typing import Any

import numpy as np

from .callers import by_name, split_class, split_module
from .owners import TOTALS_FOR_USER, is_users
from .rules import converting, counting, counting_in, on_types, typed
from .values import narrowed, wide_type, widened

_METHODS = by_name(
    {
        typed: "to_numpy",
        on_types: "view",
        counting: """argmax argmin argsort asof_locs get_indexer get_indexer_for get_indexer_non_unique get_loc
            get_locs get_slice_bound indexer_at_time indexer_between_time memory_usage searchsorted slice_locs""",
        counting_in(slice(1)): "factorize",
    }
)
_WITH_INDEXERS = by_name({counting_in(slice(1, None)): "join reindex sort_values sortlevel"})


def adapt(pandas: Any) -> None:
    modules = [vars(module) for name, module in sys.modules.copy().items() if name.startswith("pandas.")]
    for resolve in (pandas.core.dtypes.common.pandas_dtype, pandas.core.dtypes.common._get_dtype):
        _read_int_as_int64(resolve, modules)
    _spare_the_question(modules)
    indexes = [kind for name, kind in vars(pandas).items() if name.endswith("Index")]
    arrays = [getattr(pandas.arrays, name) for name in pandas.arrays.__all__]
    for cls in _with_bases(pandas.DataFrame, pandas.Series, pandas.Timedelta, *indexes, *arrays):
        split_class(cls, _METHODS, {})
    for cls in _with_bases(*indexes):
        split_class(cls, _WITH_INDEXERS, {})
    _widen_group_positions(pandas.core.groupby.groupby.BaseGroupBy)
    _check_positions(pandas.core.generic.NDFrame)
    split_module(pandas, {"factorize": _METHODS["factorize"], "cut": counting, "qcut": counting}, {})


def _widen_group_positions(groups: Any) -> None:
    own = groups.indices.fget

    def indices(self: Any) -> Any:
        return {key: widened(rows) for key, rows in own(self).items()} if is_users(sys._getframe(1)) else own(self)

    groups.indices = property(update_wrapper(indices, own))


def _check_positions(table: Any) -> None:
    """`iloc` comes here with a list or an array, which pandas would cut to 32 bits."""
    table.take = update_wrapper(converting(indices=narrowed)(table.take), table.take)


def _with_bases(*classes: type) -> set[type]:
    return {base for cls in classes for base in cls.__mro__ if base.__module__.startswith("pandas")}


def _read_int_as_int64(resolve: Any, modules: list[dict[str, Any]]) -> None:
    """Every `astype`, constructor and reader resolves a type with such a function, which each module has imported."""
    name = resolve.__name__
    # pandas's own code says "intp" where it means an index.
    resolve_wide = update_wrapper(
        lambda it: resolve(it if type(it) is str and it == "intp" else wide_type(it)), resolve
    )
    for names in modules:
        if names.get(name) is resolve:
            names[name] = resolve_wide


def _spare_the_question(modules: list[dict[str, Any]]) -> None:
    """Gives pandas a plain copy of numpy. To ask who is calling would add a tenth to its work on a small table."""
    plain = ModuleType("numpy")
    vars(plain).update(vars(np))
    for names in modules:
        if names.get("np") is np and not names["__file__"].startswith(TOTALS_FOR_USER):
            names["np"] = plain
