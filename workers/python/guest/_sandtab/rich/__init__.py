"""Rich output: objects as MIME bundles, `display`, and matplotlib's figures."""

import builtins
from typing import Any

from _sandtab import hooks

from . import figures
from .publish import display, format_result

__all__ = ["format_bundle", "install"]

format_bundle = format_result


def install() -> None:
    vars(builtins).update(display=display)
    figures.install()
    hooks.after_import("pandas", _configure_pandas)


def _configure_pandas(pandas: Any) -> None:
    # Outside Jupyter, pandas drops the columns that would not fit a terminal. This is its default for notebooks.
    pandas.set_option("display.max_columns", 20)
