"""The old build's half: it writes the parcel."""

import linecache
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from json import dumps
from types import FunctionType, ModuleType, NoneType
from typing import Any

from _sandtab import history, host, shell, wheels

from . import INDEX_SIZE_BYTES, Entry, Step, extras
from .origins import Imported, Origins
from .pickler import Pickler, Shared

# Pickling these runs nobody's code.
_SCALARS = (bool, int, float, complex, str, bytes, NoneType)
# Python and the shell bind these themselves.
_NOT_VARIABLES = {
    *vars(ModuleType("")),
    *("_", "__builtins__", "__annotate__", "__annotations__", "__conditional_annotations__", "__warningregistry__"),
}
_GENERATORS = {"random": "getstate", "numpy.random": "get_state"}


class Packing:
    def __init__(self, path: str) -> None:
        self._file = open(path, "wb")  # noqa: SIM115
        self._cells = {
            name: "".join(entry[2])  # type: ignore[misc]
            for name, entry in linecache.cache.items()
            if name.startswith("<cell ")
        }
        self._origins = Origins(self._cells)
        self._names = [name for name in shell.namespace if isinstance(name, str) and name not in _NOT_VARIABLES]
        self._steps: list[tuple[str, object]] = []
        self._shared = Shared()
        self._entries: list[Entry] = []
        self._modules: dict[str, None] = {}

    async def begin(self) -> list[Step]:
        for name in self._names:
            value = self._origins.find(name, shell.namespace[name])
            if type(value) in _SCALARS:
                self._write(name, value, "")
            else:
                self._steps.append((name, value))
        # Loading an object may call its methods, which use these.
        self._steps.sort(key=lambda it: not issubclass(type(it[1]), ModuleType | Imported | type | FunctionType))
        return [{"name": name, "kind": type(value).__name__} for name, value in self._steps]

    def take(self, step: int) -> None:
        name, value = self._steps[step]
        self._write(name, value, type(value).__name__)

    def end(self, surroundings: dict[str, Any]) -> None:
        """`surroundings` has the `folder` and the `links` of the workspace, which this worker does not have."""
        packages = {name.partition(".")[0] for name in self._modules}
        # `import a.b` binds only `a`.
        modules = [name for name in self._origins.modules if name.partition(".")[0] in packages]
        with self._file as file:
            index = {
                **surroundings,
                "names": self._names,
                "entries": self._entries,
                "modules": list(dict.fromkeys([*modules, *self._modules])),
                "versions": wheels.installed(),
                "generators": self._write_generators({*packages, "random"}),
                "extras": {name: self._write_extra(give) for name, give in extras.items()},
                "cells": self._cells,
                "inputs": [it if isinstance(it, str) else "" for it in history.inputs],
                "path": [it for it in sys.path if isinstance(it, str) and not it.startswith("/lib/")],
                "environment": {
                    name: value
                    for name, value in os.environ.items()
                    if value != host.ENVIRONMENT.get(name) and "/lib/python" not in value
                },
            }
            file.write(file.write(dumps(index).encode()).to_bytes(INDEX_SIZE_BYTES))

    def _write(self, name: str, value: object, kind: str) -> None:
        at = self._file.tell()
        pickler = Pickler(self._file, self._shared)
        try:
            pickler.write(value)
        except BaseException:
            self._file.truncate(self._file.seek(at))
            return
        for number in pickler.lenders:
            self._entries[number]["lends"] = True
        self._entries.append({"name": name, "kind": kind, "at": at, "lends": False})
        self._modules |= pickler.modules

    def _write_extra(self, give: Callable[[], bytes]) -> tuple[int, int] | None:
        """Gives where it lies and its size, or None if it is lost."""
        with suppress(Exception):
            return self._file.tell(), self._file.write(give())
        return None

    def _write_generators(self, packages: set[str]) -> dict[str, int]:
        """Gives where each module's random state lies."""
        places = {}
        for module, get in _GENERATORS.items():
            if module in sys.modules and module.partition(".")[0] in packages:
                with suppress(Exception):
                    at = self._file.tell()
                    Pickler(self._file, Shared()).dump(getattr(sys.modules[module], get)())
                    places[module] = at
        return places
