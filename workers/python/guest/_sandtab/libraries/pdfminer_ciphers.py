"""pdfminer imports cryptography at once, yet needs it only for an encrypted file. This has it fetched only then."""

import sys
from functools import reduce
from importlib import import_module
from typing import Any, cast

_MODULES = ("cryptography.hazmat.backends", "cryptography.hazmat.primitives.ciphers")


def adapt(_: object) -> None:
    absent = [name for name in _MODULES if name not in sys.modules]
    sys.modules.update({name: cast(Any, _Deferred(name)) for name in absent})
    try:
        import_module("pdfminer.pdfdocument")
    finally:
        for name in absent:
            del sys.modules[name]


class _Deferred:
    """Stands for a module, or for a name within one, which is imported when that is called."""

    def __init__(self, module: str, *names: str) -> None:
        self._module, self._names = module, names

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return _Deferred(self._module, *self._names, name)

    def __call__(self, *args: Any, **options: Any) -> Any:
        target: Any = reduce(getattr, self._names, import_module(self._module))
        return target(*args, **options)
