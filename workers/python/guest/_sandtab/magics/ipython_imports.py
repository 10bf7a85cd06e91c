"""Lets code written for Jupyter import IPython, and fetches it only for what the stand-in lacks."""

import builtins
import sys
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from _sandtab import frames, hooks
from _sandtab.rich import publish
from _sandtab.rich.bundles import NO_WIDGETS

from . import handover
from .ipython_shell import shell

_STAND_IN = str(Path(__file__).with_name("stand_in") / "__init__.py")


def install() -> None:
    vars(builtins).update(get_ipython=get_ipython)
    # After the finder of installed packages, so that a real IPython wins, and before the one that fetches them.
    sys.meta_path.insert(sys.meta_path.index(PathFinder) + 1, _Finder())
    hooks.after_import("IPython.core.display_functions", _connect_real_ipython)


def get_ipython() -> Any:
    """The object that runs magics."""
    caller = sys._getframe(1)
    if is_library(caller) and not caller.f_globals.get("__name__", "").startswith("IPython."):
        raise NameError("name 'get_ipython' is not defined")
    return handover.real or shell


def is_library(caller: FrameType) -> bool:
    """Libraries are told that IPython is not running, as those that find a shell use internals that ours lacks."""
    return "/site-packages/" in caller.f_code.co_filename


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name == "IPython":
            return spec_from_file_location(name, _STAND_IN)
        # Only a real import may raise. Libraries probe with importlib.util.find_spec, which must answer None.
        if sys._getframe(2).f_code.co_name != "_find_and_load_unlocked":
            return None
        if name == "ipywidgets":
            raise ModuleNotFoundError(NO_WIDGETS, name=name)
        if name.startswith("IPython.") and _is_standing_in():
            if _is_imported_by_library():  # It is finding out whether IPython is there, and will do without.
                message = f"Sandtab stands in for IPython.display, but not {name}. Run %pip install ipython to get it."
                raise ModuleNotFoundError(message, name=name)
            return ModuleSpec(name, _RealModule())  # type: ignore[arg-type]
        return None

    def invalidate_caches(self) -> None:
        """Runs after every install, and unloads the stand-in once a real IPython is installed."""
        if _is_standing_in() and PathFinder.find_spec("IPython"):
            for name in [name for name in sys.modules if name.partition(".")[0] == "IPython"]:
                del sys.modules[name]


class _RealModule:
    """Replaces the stand-in with IPython, and the module that it was given with IPython's own."""

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        del sys.modules[name]
        try:
            handover.load()
        except handover.Unavailable as error:
            raise ModuleNotFoundError(f"{name} is unavailable. {error}", name=name) from None
        import_module(name)


def _is_imported_by_library() -> bool:
    for frame in frames.outward(sys._getframe()):
        filename = frame.f_code.co_filename
        if not frames.is_hidden(filename) and not frames.is_standard(filename):
            return is_library(frame)
    return False


def _is_standing_in() -> bool:
    return getattr(sys.modules.get("IPython"), "__file__", None) == _STAND_IN


def _connect_real_ipython(display_functions: ModuleType) -> None:
    """Sends a real IPython's displays to the page. With no shell of its own running, it would only print a repr."""
    for name in ("clear_output", "display", "publish_display_data", "update_display"):
        setattr(display_functions, name, getattr(publish, name))
