"""A column's missing count and distribution."""

from typing import Any

import numpy as np

from .text import shortened, text_of, texts_of

_BINS = 20
_COMMONEST = 3
_LABEL_CHARS = 100


def summarize(values: Any) -> dict[str, Any]:
    present = values.dropna()
    summary = {"missing": len(values) - len(present)}
    if present.empty:
        return summary
    return summary | (_spread(present) if values.dtype.kind in "iufMm" else _commonest(present))


def _spread(values: Any) -> dict[str, Any]:
    least, greatest = texts_of(values.array.take([values.argmin(), values.argmax()]), _LABEL_CHARS)
    numbers = (values.astype("int64") if values.dtype.kind in "Mm" else values).to_numpy()
    return {"spread": {"least": least, "greatest": greatest, "bins": _histogram(numbers[np.isfinite(numbers)])}}


def _histogram(numbers: Any) -> list[int]:
    """numpy's own fails on a range that is narrow for its size, such as one of large ids."""
    if len(numbers) == 0:
        return []
    if numbers.dtype.kind == "f":
        halves = numbers.astype(np.float64) / 2  # So that the widest range does not overflow.
        offsets = halves - halves.min()
        bins = _BINS if offsets.any() else 1
    else:
        unsigned = numbers.astype(np.uint64)
        offsets = unsigned - unsigned[numbers.argmin()]
        bins = min(_BINS, int(offsets.max()) + 1)
    places = np.minimum((offsets / (offsets.max() or 1) * bins).astype(np.intp), bins - 1)
    counts: list[int] = np.bincount(places, minlength=bins).tolist()
    return counts


def _commonest(values: Any) -> dict[str, Any]:
    counts = (values.map(text_of) if values.dtype == np.dtype(object) else values).value_counts(sort=False)
    counts = counts[counts > 0]  # A category may have no rows.
    commonest = [
        {"text": shortened(text_of(value), _LABEL_CHARS), "count": int(count)}
        for value, count in counts.nlargest(_COMMONEST).items()
    ]
    return {"distinct": len(counts), "commonest": commonest}
