"""Plotly's figures go out as JSON, which the page draws, whichever notebook or browser a renderer was meant for."""

from types import SimpleNamespace
from typing import Any

from _sandtab.rich.publish import display

# Each of these would load plotly.js from a CDN, a file or an earlier output.
_RENDERERS = (
    "azure", "browser", "cocalc", "colab", "databricks", "iframe", "iframe_connected", "kaggle", "notebook",
    "notebook_connected",
)  # fmt: skip


def adapt(module: Any) -> None:
    for name in _RENDERERS:
        module.renderers[name] = module.renderers["plotly_mimetype"]
    module.renderers.default = "plotly_mimetype"
    # `show` refuses to work without these two, and uses no more of them than this.
    module.ipython_display = SimpleNamespace(display=_display)
    module.nbformat = SimpleNamespace(__version__="5.0.0")


def _display(bundle: dict[str, Any], raw: bool) -> None:
    display({"text/plain": "<Plotly figure>", **bundle}, raw=raw)
