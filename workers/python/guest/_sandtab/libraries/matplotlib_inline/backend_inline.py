"""What notebooks call in matplotlib-inline. As a backend it is Sandtab's own."""

from importlib import import_module
from typing import Any

from _sandtab.rich import figures


def set_matplotlib_formats(*formats: str, **_options: object) -> None:
    figures.set_format(*formats)


def show(*_args: object, **_options: object) -> None:
    figures.show_open_figures()


flush_figures = show


def __getattr__(name: str) -> Any:
    """matplotlib itself loads only when this is used as a backend."""
    if name not in ("FigureCanvas", "FigureManager"):
        raise AttributeError(f"Sandtab's stand-in for matplotlib_inline.backend_inline has no {name}")
    return getattr(import_module(figures.BACKEND.removeprefix("module://")), name)
