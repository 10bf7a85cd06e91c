"""The new build's half: it reads a parcel into a new context."""

import linecache
import os
import sys
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from json import loads
from pickle import Unpickler
from typing import Any

from _sandtab import history, imports, shell, wheels

from . import INDEX_SIZE_BYTES, Entry, Step, extras, rebuild

_SETTERS = {"random": "setstate", "numpy.random": "set_state"}
_NOTE = (
    "The version of Sandtab has changed, and all variables that could be copied were carried over. Libraries' "
    "settings, earlier results in Out, listeners, background work and files outside the workspace start afresh."
)


class Unpacking:
    def __init__(self, path: str) -> None:
        self._file = file = open(path, "rb")  # noqa: SIM115
        file.seek(-INDEX_SIZE_BYTES, os.SEEK_END)
        size = int.from_bytes(file.read())
        file.seek(-INDEX_SIZE_BYTES - size, os.SEEK_END)
        self._index = loads(file.read(size))
        self._steps: list[Callable[[], None]] = []
        self._lent: dict[int, list[object]] = {}
        self._unimported: set[str] = set()
        self._blocked: list[str] = []

    async def begin(self) -> list[Step]:
        index = self._index
        _restore_surroundings(index)
        modules = [name for name in index["modules"] if name not in sys.modules]
        await imports.prefetch_source(
            "\n".join(f"import {name}" for name in modules if all(map(str.isidentifier, name.split("."))))
        )
        self._unimported = set(modules)
        self._steps = [partial(self._import, name) for name in modules]
        steps: list[Step] = [{"name": name, "kind": f"import {name}", "isSlow": True} for name in modules]
        for number, entry in enumerate(index["entries"]):
            if entry["kind"]:
                self._steps.append(partial(self._load, number, entry))
                steps.append({"name": entry["name"], "kind": entry["kind"]})
            else:
                with suppress(MemoryError):
                    self._load(number, entry)
        return steps

    def take(self, step: int) -> None:
        with suppress(BaseException), warnings.catch_warnings(action="ignore"):
            self._steps[step]()

    def end(self, _surroundings: object) -> dict[str, list[str]]:
        """Returns the `OpenReport`, with `blocked`: the names that were lost only for sharing with one that failed."""
        index = self._index
        with self._file as file:
            lost = [name for name, place in index["extras"].items() if not self._load_extra(name, place)]
            for module, at in index["generators"].items():
                with suppress(Exception):
                    file.seek(at)
                    getattr(import_module(module), _SETTERS[module])(Unpickler(file).load())
        os.unlink(file.name)
        for name in self._unimported:
            if sys.modules.get(name, False) is None:
                del sys.modules[name]
        now = wheels.installed()
        moved = [
            f"{name} from {was} to {now[name]}" for name, was in index["versions"].items() if now.get(name, was) != was
        ]
        notes = [_NOTE, *([f"These packages changed: {', '.join(moved)}."] if moved else [])]
        notes += (f"The {name} could not be carried over." for name in lost)
        lost_names = [name for name in index["names"] if name not in shell.namespace]
        return {"lostNames": lost_names, "notes": notes, "blocked": self._blocked}

    def _import(self, name: str) -> None:
        import_module(name)
        self._unimported.discard(name)

    def _load(self, number: int, entry: Entry) -> None:
        # An import that failed or hung would do so again for each variable that needs it.
        for name in self._unimported if entry["kind"] else ():
            sys.modules.setdefault(name, None)  # type: ignore[arg-type]
        self._file.seek(entry["at"])
        unpickler = Unpickler(self._file)
        unpickler.persistent_load = partial(self._borrow, entry)  # type: ignore[method-assign]
        value = unpickler.load()
        if entry["lends"]:
            self._lent[number] = unpickler.load()
        shell.namespace[entry["name"]] = value

    def _load_extra(self, name: str, place: list[int] | None) -> bool:
        if place:
            with suppress(MemoryError):
                self._file.seek(place[0])
                extras[name] = partial(bytes, self._file.read(place[1]))
        return name in extras

    def _borrow(self, entry: Entry, place: Any) -> object:
        if isinstance(place, str):
            return rebuild.attribute(*place.split(":"))
        if place[0] not in self._lent:
            self._blocked.append(entry["name"])
        return self._lent[place[0]][place[1]]


def _restore_surroundings(index: dict[str, Any]) -> None:
    for name, source in index["cells"].items():
        linecache.cache[name] = (len(source), None, [f"{line}\n" for line in source.split("\n")[:-1]], name)
    history.inputs[:] = index["inputs"]
    sys.path[:0] = [it for it in index["path"] if it not in sys.path]
    os.environ.update(index["environment"])
    if "TZ" in os.environ:
        time.tzset()
    for path, target in index["links"]:
        with suppress(OSError):
            os.symlink(target, path)
    with suppress(OSError):
        os.chdir(index["folder"])
