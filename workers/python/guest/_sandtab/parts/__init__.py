"""The packages in this folder are left out of the worker's script. Each is fetched from the page when it is needed."""

from importlib import import_module
from types import ModuleType

from _sandtab import wheels


async def load(name: str) -> ModuleType:
    await wheels.install_part(name)
    return import_module(f"{__name__}.{name}")
