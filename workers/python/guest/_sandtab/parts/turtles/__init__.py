"""`import turtle`: CPython's own module, on a drawing in the page.

The build adds two files to this folder. `cpython.txt` is CPython's turtle.py, and `colours.json` has Tk's colours.
"""

import sys
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType, SimpleNamespace

from . import pen, screen

_SOURCE = Path(__file__).with_name("cpython.txt")


class _Loader:
    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, turtle: ModuleType) -> None:
        # It derives classes from these as it loads. Nothing makes an instance of those.
        widgets = {name: type(name, (), {}) for name in ("Canvas", "Frame", "Tk")}
        sys.modules["tkinter"] = SimpleNamespace(**widgets, simpledialog=None, mainloop=None)  # type: ignore[assignment]
        turtle.__file__ = str(_SOURCE)
        try:
            exec(compile(_SOURCE.read_text(encoding="utf-8"), _SOURCE, "exec", dont_inherit=True), vars(turtle))
        finally:
            del sys.modules["tkinter"]
        screen.adapt(turtle)
        pen.adapt(turtle)


def spec() -> ModuleSpec:
    return ModuleSpec("turtle", _Loader())  # type: ignore[arg-type]
