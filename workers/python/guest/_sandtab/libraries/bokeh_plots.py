"""Bokeh's `show` displays a whole page with BokehJS in it, since an output can use nothing that another one loaded."""

import sys
from importlib import import_module
from typing import Any

from _sandtab.rich.publish import display


def adapt(io: Any) -> None:
    io.install_notebook_hook("jupyter", lambda *args, **options: None, _show, _refuse_app, overwrite=True)
    io.output_notebook()


def _show(plot: object, state: object, notebook_handle: object = None) -> None:
    if notebook_handle:
        print("push_notebook cannot change a plot in Sandtab. Show the plot again instead.", file=sys.stderr)
    page = import_module("bokeh.embed").file_html(plot, import_module("bokeh.resources").INLINE)
    display({"text/html": page, "text/plain": "<Bokeh plot>"}, raw=True)


def _refuse_app(*args: object, **options: object) -> None:
    raise RuntimeError("A Bokeh application needs a server, and Sandtab has none. Use CustomJS or ipywidgets.")
