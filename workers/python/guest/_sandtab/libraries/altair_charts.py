"""Altair's charts go out as Vega-Lite, which the page draws, where its own renderers would load Vega from a CDN."""

from typing import Any

_RENDERERS = ("colab", "default", "html", "jupyterlab", "kaggle", "mimetype", "nteract", "zeppelin")


def adapt(altair: Any) -> None:
    def render(spec: dict[str, Any], **options: object) -> dict[str, Any]:
        major = altair.VEGALITE_VERSION.partition(".")[0]
        return {f"application/vnd.vegalite.v{major}+json": spec, "text/plain": "<Vega-Lite chart>"}

    for name in _RENDERERS:
        altair.renderers.register(name, render)
    altair.renderers.enable("default")
