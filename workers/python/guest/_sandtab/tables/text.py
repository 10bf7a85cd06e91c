"""A value as the text that stands for it. No number passes through a float on its way to the page."""

from decimal import Decimal
from typing import Any

import pandas as pd


def text_of(value: object) -> str:
    try:
        # str refuses an int of more than 4,300 digits.
        return str(Decimal(value) if type(value) is int else value)
    except Exception as error:
        return f"<{type(value).__name__}, whose __str__ raised {type(error).__name__}>"


def texts_of(values: Any, most_chars: int) -> list[str | None]:
    """For a pandas array. A missing value is None, and dates that have no time of day are given without one."""
    texts = [None if missing else text_of(value) for value, missing in zip(values, pd.isna(values), strict=True)]
    if values.dtype.kind == "M" and all(text.endswith(" 00:00:00") for text in texts if text):
        texts = [text and text.removesuffix(" 00:00:00") for text in texts]
    return [text and shortened(text, most_chars) for text in texts]


def shortened(text: str, most_chars: int) -> str:
    return text if len(text) <= most_chars else f"{text[:most_chars]}…"
