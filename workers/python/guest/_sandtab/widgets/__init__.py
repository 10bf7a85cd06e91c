"""Joins the real ipywidgets to the page. Nothing else of this package is loaded until a cell imports a widget."""

from importlib import import_module
from importlib.machinery import PathFinder
from types import ModuleType

from _sandtab import hooks


def install() -> None:
    hooks.after_import("comm", _connect_comm)
    hooks.after_import("ipywidgets", lambda module: import_module(f"{__name__}.library").connect(module))
    hooks.after_import("tqdm.autonotebook", _prefer_widget_bars)


def _connect_comm(module: ModuleType) -> None:
    if hasattr(module, "BaseComm"):  # A file of the user's may have the same name.
        import_module(f"{__name__}.comms").connect(module)


def _prefer_widget_bars(autonotebook: ModuleType) -> None:
    """tqdm looks for ipykernel. Without ipywidgets its text bar stays, which is not worth a download to replace."""
    if PathFinder.find_spec("ipywidgets"):
        notebook = import_module("tqdm.notebook")
        vars(autonotebook).update(tqdm=notebook.tqdm, trange=notebook.trange)
