"""Rich output: objects as MIME bundles, `display`, and matplotlib's figures."""

import builtins
from functools import partial
from importlib import import_module
from typing import Any

from _sandtab import hooks

from . import figures
from .publish import display, format_result

__all__ = ["format_bundle", "install"]

format_bundle = format_result

_CHART_ADAPTERS = {
    "altair": "altair_charts",
    "bokeh.io": "bokeh_plots",
    "itables.javascript": "itables_tables",
    "plotly.io._renderers": "plotly_figures",
}


def install() -> None:
    vars(builtins).update(display=display)
    figures.install()
    hooks.after_import("pandas", _configure_pandas)
    for library, adapter in _CHART_ADAPTERS.items():
        hooks.after_import(library, partial(_adapt, adapter))


def _adapt(adapter: str, library: object) -> None:
    import_module(f"_sandtab.libraries.{adapter}").adapt(library)


def _configure_pandas(pandas: Any) -> None:
    # Outside Jupyter, pandas drops the columns that would not fit a terminal. This is its default for notebooks.
    pandas.set_option("display.max_columns", 20)
