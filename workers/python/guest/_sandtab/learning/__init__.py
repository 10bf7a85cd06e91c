"""Makes imports that this site has seen before take less time. All but the bytecode's hooks load when first needed."""

import sys
from importlib import import_module

from _sandtab import hooks

from . import bytecode

_MANY_MODULES = 60
"""A cell that loads fewer has nothing to gain from an image."""

_module_count = 0


def install() -> None:
    bytecode.install()
    hooks.after_cell(_report_slow_imports)


def count_from_here() -> None:
    global _module_count
    _module_count = len(sys.modules)


def _report_slow_imports() -> None:
    if len(sys.modules) - _module_count >= _MANY_MODULES:
        loaded = [*sys.modules][_module_count:]
        import_module(".opening", __name__).report(loaded)
    count_from_here()
