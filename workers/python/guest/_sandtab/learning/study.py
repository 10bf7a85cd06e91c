"""Imports libraries for an image that contexts will share, and refuses those that would then act otherwise."""

import gc
import os
import random
import sys
from collections.abc import Container, Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from pickle import dumps
from types import ModuleType
from typing import Any

from _sandtab import frames, hooks, host, seeds

# These draw as they are imported, and copies may share the outcome all the same.
_HARMLESS_DRAWERS = (
    # `seeds.reseed` draws again for them.
    "numpy.random",
    "multiprocessing.process",
    "sympy.core.symbol",
    # The order in which it tries its rules.
    "sympy.core.random",
    # The name of a semaphore, which it drops at once.
    "joblib._multiprocessing_helpers",
    # The numbers in the examples of its docstrings.
    "scipy.stats._new_distributions",
)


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
    drawers: dict[int, str] = {}
    states: list[tuple[Any, bytes]] = []
    is_watching = True

    def watch(generator: Any) -> None:
        if is_watching:
            states.append((generator.__getstate__, dumps(generator.__getstate__())))

    def noting_urandom(size: int, /) -> bytes:
        drawn = urandom(size)
        if is_watching:
            drawers[int.from_bytes(drawn)] = _module_being_imported()
        return drawn

    def noting_seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
        seed(generator, a, version)
        if is_watching and a is None:
            seeds.generators.add(generator)
            if not _module_being_imported().startswith(_HARMLESS_DRAWERS):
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
    for generator in _unused_numpy_generators(drawers):
        drawers.pop(generator.seed_seq.entropy, None)
        seeds.numpy_generators.append(generator)
    if drawn := sorted({name for name in drawers.values() if not name.startswith(_HARMLESS_DRAWERS)}):
        raise RuntimeError(f"Random bytes are drawn as these are imported: {', '.join(drawn)}")
    if any(dumps(get_state()) != state for get_state, state in states):
        raise RuntimeError("It draws random numbers as it is imported")


def _unused_numpy_generators(entropies: Container[int]) -> list[Any]:
    """Those that the system seeded with one of these, and that have given nothing yet."""

    def is_unused(generator: Any) -> bool:
        entropy = getattr(generator.seed_seq, "entropy", None)
        if not isinstance(entropy, int) or entropy not in entropies or generator.seed_seq.n_children_spawned:
            return False
        return dumps(generator.state) == dumps(type(generator)(entropy).state)

    module = sys.modules.get("numpy.random")
    return [it for it in gc.get_objects() if module and issubclass(type(it), module.BitGenerator) and is_unused(it)]


def _module_being_imported() -> str:
    stack = frames.outward(sys._getframe(1))
    return next((it.f_globals.get("__name__", "") for it in stack if it.f_code.co_name == "<module>"), "")
