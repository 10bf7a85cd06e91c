"""Points at which the rest of the guest package joins in."""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from . import errors

_after_import: dict[str, list[Callable[[ModuleType], object]]] = {}
_after_cell: list[Callable[[], object]] = []


def after_import(module_name: str, callback: Callable[[ModuleType], object]) -> None:
    """Calls back once, with the module, as soon as it has been imported: at once if it already is.

    Call it at start-up, and not from another such callback, when the module may be half imported.
    """
    if module_name in sys.modules:
        callback(sys.modules[module_name])
        return
    _after_import.setdefault(module_name, []).append(callback)
    if Watcher not in sys.meta_path:
        sys.meta_path.insert(0, Watcher)


def after_cell(callback: Callable[[], object]) -> None:
    """Calls back at the end of every cell or session step, failed or not, before its output is closed."""
    _after_cell.append(callback)


def run_after_cell() -> None:
    for callback in _after_cell:
        _call(callback)


def _call(callback: Callable[..., object], *args: object) -> None:
    """A hook that fails is shown, and fails neither the cell nor the import."""
    try:
        callback(*args)
    except KeyboardInterrupt:
        if args:
            raise
    except Exception as error:
        errors.print_exception(error)


class Watcher:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in _after_import:
            return None
        for finder in sys.meta_path:
            if finder is not Watcher and (spec := finder.find_spec(name, path, target)):
                spec.loader = spec.loader and _NotifyingLoader(spec)  # type: ignore[assignment]
                return spec
        return None


class _NotifyingLoader:
    """Stands in for a module's loader until the module runs."""

    def __init__(self, spec: ModuleSpec) -> None:
        self._spec = spec
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        self._spec.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        for callback in _after_import.pop(self._spec.name, ()):
            _call(callback, module)
