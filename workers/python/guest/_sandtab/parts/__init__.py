"""The packages in this folder are left out of the worker's script. Each is fetched from the page when it is needed."""

from importlib import import_module
from json import loads
from pathlib import Path
from types import ModuleType

import _sandtab_js as js

from _sandtab import host, wheels

FOLDER = Path(__file__).parent


async def fetch(name: str) -> None:
    """Raises PackageError if the page cannot get it."""
    if (FOLDER / name).is_dir():
        return
    try:
        files = loads(await host.ask(js.fetchPart(name)))
    except RuntimeError as error:
        raise wheels.PackageError(str(error)) from None
    (FOLDER / name).mkdir(exist_ok=True)
    for file_name, source in files.items():
        (FOLDER / name / file_name).write_text(source, encoding="utf-8")
    wheels.notice_changes()


async def load(name: str) -> ModuleType:
    await fetch(name)
    return import_module(f"{__name__}.{name}")
