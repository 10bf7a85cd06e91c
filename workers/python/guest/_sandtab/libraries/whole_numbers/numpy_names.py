"""Which of numpy's names take which rule. The rest give the same answer in either width."""

import sys
from functools import update_wrapper
from types import ModuleType
from typing import Any

import numpy as np

from . import compiled, failed_solves, float_traps, rules, warning_places
from .callers import Rule, by_name, split_class, split_module
from .compiled import set_on_type
from .owners import COMPARES_FOR_USER, TOTALS_FOR_USER, is_users
from .rules import chain, converting, counting, counting_in
from .values import narrowed, narrowed_key, wide_type

_ALSO: dict[Rule, tuple[str, ...]] = {rules.totalling: TOTALS_FOR_USER}

_UFUNCS = """abs absolute add bitwise_and bitwise_invert bitwise_left_shift bitwise_not bitwise_or bitwise_right_shift
    bitwise_xor ceil conj conjugate divmod floor floor_divide fmax fmin fmod gcd invert lcm left_shift matmul matvec
    maximum minimum mod multiply negative positive pow power reciprocal remainder right_shift sign square subtract trunc
    vecdot vecmat"""
_FUNCTIONS = by_name(
    {
        lambda _: np.int64: "int_ intp long",
        lambda _: np.uint64: "uint uintp ulong",
        rules.typed: """array asanyarray asarray asarray_chkfinite ascontiguousarray asfortranarray asmatrix clip concat
            concatenate einsum empty empty_like eye frombuffer fromfile fromfunction fromiter fromregex full full_like
            geomspace hstack identity linspace loadtxt logspace masked_all mean nanmean ones ones_like require stack tri
            vstack zeros zeros_like""",
        rules.ranging: "arange",
        rules.on_types: "astype can_cast dtype fromstring issubdtype promote_types result_type",
        rules.inferring_fields: "genfromtxt",
        converting(indices=narrowed): "put_along_axis take take_along_axis",
        converting(obj=narrowed_key): "delete insert",
        converting(kth=narrowed): "partition",
        rules.totalling: """cumprod cumsum cumulative_prod cumulative_sum nancumprod nancumsum nanprod nansum prod
            product sum trace""",
        counting: """argmax argmin argsort argwhere bincount count count_masked count_nonzero diag_indices
            diag_indices_from digitize flatnonzero flatnotmasked_edges indices ix_ lexsort mask_indices matrix_rank
            nanargmax nanargmin nonzero notmasked_edges searchsorted tril_indices tril_indices_from triu_indices
            triu_indices_from""",
        chain(converting(kth=narrowed), counting): "argpartition",
        chain(converting(indices=narrowed), counting): "unravel_index",
        chain(converting(multi_index=narrowed_key), counting): "ravel_multi_index",
        counting_in(slice(1, None)): "intersect1d unique unique_all unique_counts unique_inverse",
        counting_in(slice(1)): "histogram",
        rules.widening_first: "vander",
        rules.picking: "where",
        float_traps.watched_errstate: "errstate",
        float_traps.watched_seterr: "seterr",
    }
)
_METHODS = by_name(
    {
        rules.on_types: "view",
        rules.typed: "astype getfield mean",
        rules.totalling: "cumprod cumsum prod sum trace",
        counting: "argmax argmin argpartition argsort count nonzero searchsorted",
        converting(indices=narrowed): "take",
    }
)
_TEXT = by_name({counting: "count find index rfind rindex str_len"})
_ANY_GENERATOR = by_name({rules.drawing_from: "choice permutation"})
_OLD_GENERATOR = _ANY_GENERATOR | by_name(
    {
        rules.drawing_integers: "randint",
        counting: "random_integers",
        rules.drawing_counts: "binomial geometric hypergeometric logseries multinomial negative_binomial poisson zipf",
    }
)
_GENERATOR = _ANY_GENERATOR | by_name({rules.drawing_integers: "integers"})


def adapt(numpy: Any) -> None:
    compiled.widen_python_ints()
    compiled.retype_new_arrays(rules.typed_at(1))
    compiled.check_subscripts()
    _accept_wide_indices(numpy)
    failed_solves.report_failed_solves(numpy.linalg)
    warning_places.install()
    for dtype in (np.intc, np.intp, np.int64, np.uintp, np.uint64):
        _compare_as_on_desktop(type(np.dtype(dtype)))
    for dtype, code in ((np.intp, "i"), (np.uintp, "I")):
        _spell_as_on_desktop(type(np.dtype(dtype)), code)
    # A repr names the type unless it is the default one.
    unnamed = numpy._core.arrayprint._typelessdata
    unnamed[unnamed.index(np.intp)] = np.int64

    for cls in (np.ndarray, np.generic, np.matrix):
        split_class(cls, _METHODS, _ALSO)
    for cls in (np.matrix, np.recarray, np.memmap):
        split_class(cls, {"__new__": rules.typed}, {})
    split_class(np.iinfo, {"__init__": converting(int_type=wide_type)}, {})
    split_class(np.vectorize, {"__init__": converting(otypes=wide_type)}, {})
    split_module(numpy, _FUNCTIONS | by_name({rules.elementwise: _UFUNCS}), _ALSO)
    split_module(numpy.linalg, _FUNCTIONS, _ALSO)


def adapt_masked(masked: Any) -> None:
    masked.core.default_filler.update(i=np.int64(999_999), u=np.uint64(999_999))
    # Its `trace` takes a type only to cast the total to.
    tracing = {"trace": rules.widening_first}
    split_class(masked.MaskedArray, _METHODS | tracing | {"__new__": rules.typed}, _ALSO)
    split_module(masked, _FUNCTIONS | tracing, _ALSO)


def adapt_copy(copy: ModuleType) -> None:
    """For a library's own copy of numpy's names, through which it adds up the user's values."""
    split_module(copy, by_name({rules.totalling: "prod sum"}), _ALSO)


def adapt_records(records: ModuleType) -> None:
    split_module(records, by_name({rules.typed: "array fromarrays fromrecords"}), {})


def adapt_text(strings: ModuleType) -> None:
    # numpy would promote the bounds by the variable that `compiled` changes for booleans, and then find no loop.
    vars(sys.modules["numpy._core.strings"])["_slice"] = _slice_text
    split_module(strings, _TEXT, {})


def adapt_random(random: Any) -> None:
    # scipy.stats passes the user's counts to it.
    _narrow(random.RandomState, "binomial", n=narrowed)
    random.binomial = random.mtrand._rand.binomial
    split_class(random.RandomState, _OLD_GENERATOR, {})
    split_class(random.Generator, _GENERATOR, {})
    split_module(random, _OLD_GENERATOR, {})


def _slice_text(text: Any, *bounds: Any) -> Any:
    inside = (np.clip(bound, -(2**31) + 1, 2**31 - 1).astype(np.intp, casting="same_kind") for bound in bounds)
    return sys.modules["numpy._core.umath"]._slice(text, *inside)


def _narrow(cls: type, name: str, **changes: Any) -> None:
    method = getattr(cls, name)
    narrowing = update_wrapper(converting(**changes)(method), method)
    narrowing.__module__ = cls.__module__
    set_on_type(cls, name, narrowing)


def _accept_wide_indices(numpy: Any) -> None:
    """These change for libraries too, which pass users' arrays on. `np.repeat` and the like call the methods."""
    _narrow(np.ndarray, "choose", self=narrowed)
    _narrow(np.ndarray, "put", indices=narrowed)
    _narrow(np.ndarray, "repeat", repeats=narrowed)
    _narrow(np.ndarray, "searchsorted", sorter=narrowed)
    _narrow(np.ufunc, "reduceat", indices=narrowed)
    _narrow(np.ufunc, "at", indices=narrowed_key)
    _narrow(np.flatiter, "__getitem__", key=narrowed_key)
    _narrow(np.flatiter, "__setitem__", key=narrowed_key)
    numpy.bincount = update_wrapper(converting(x=narrowed)(np.bincount), np.bincount)


def _spell_as_on_desktop(dtype_class: type, code: str) -> None:
    """Users' code reads "l" as int64, so a 32-bit type must give it another letter."""
    own = vars(np.dtype)["char"].__get__
    set_on_type(dtype_class, "char", property(lambda self: code if is_users(sys._getframe(1)) else own(self)))


def _compare_as_on_desktop(dtype_class: type) -> None:
    """Makes `array.dtype == int` ask about int64."""

    def comparing(compare: Any) -> Any:
        def call(self: object, other: object) -> Any:
            if other is int or type(other) is str:
                frame = sys._getframe(1)
                if is_users(frame) or frame.f_code.co_filename.startswith(COMPARES_FOR_USER):
                    other = wide_type(other)
            return compare(self, other)

        return call

    for name in ("__eq__", "__ne__"):
        set_on_type(dtype_class, name, comparing(getattr(dtype_class, name)))
