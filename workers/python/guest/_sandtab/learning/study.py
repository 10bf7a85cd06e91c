"""Imports libraries for an image that contexts will share, and refuses those that would then act otherwise."""

import gc
import os
import random
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pickle import dumps
from types import ModuleType
from typing import Any

from _sandtab import frames, hooks, host, seeds

# These draw from the system as they are imported, and `seeds.reseed` draws again for them.
_RESEEDED = ("numpy.random", "multiprocessing.process")


def study(modules: list[str]) -> dict[str, Any]:
    """Returns the guest's part of a `Study`."""
    os.environ.update(host.ENVIRONMENT)
    count_before = len(sys.modules)
    with _noting_searches() as sought, _refusing_chance():
        for name in modules:
            import_module(name)
    gc.collect()
    return {"sought": sorted(sought), "moduleCount": len(sys.modules) - count_before}


@contextmanager
def _noting_searches() -> Iterator[set[str]]:
    sought: set[str] = set()

    class Finder:
        @staticmethod
        def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> None:
            sought.add(name.partition(".")[0])

    sys.meta_path.insert(0, Finder)
    yield sought
    sys.meta_path.remove(Finder)


@contextmanager
def _refusing_chance() -> Iterator[None]:
    """A library's own generators are seeded again in each copy. What it drew as it was imported cannot be."""
    urandom, seed = os.urandom, random.Random.seed
    drawers: list[str] = []
    states: list[tuple[Any, bytes]] = []
    is_watching = True

    def watch(generator: Any) -> None:
        if is_watching:
            states.append((generator.__getstate__, dumps(generator.__getstate__())))

    def noting_urandom(size: int, /) -> bytes:
        if is_watching:
            stack = frames.outward(sys._getframe(1))
            drawers.append(next(it.f_globals["__name__"] for it in stack if it.f_code.co_name == "<module>"))
        return urandom(size)

    def noting_seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
        seed(generator, a, version)
        if is_watching and a is None:
            seeds.generators.add(generator)
            watch(generator)

    def use(draw: Any, sow: Any) -> None:
        vars(os)["urandom"] = vars(random)["_urandom"] = draw
        random.Random.seed = sow  # type: ignore[method-assign]

    watch(vars(random)["_inst"])
    hooks.after_import("numpy.random", lambda module: watch(module.mtrand._rand))
    use(noting_urandom, noting_seed)
    yield
    use(urandom, seed)
    is_watching = False
    if drawn := [name for name in drawers if not name.startswith(_RESEEDED)]:
        raise RuntimeError(f"{drawn[0]} draws random bytes as it is imported")
    if any(dumps(get_state()) != state for get_state, state in states):
        raise RuntimeError("It draws random numbers as it is imported")
