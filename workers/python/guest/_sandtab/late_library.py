"""Waits for the standard library's zip, which on a first visit is still downloading when the first cell runs."""

import re
import zipimport
from typing import Any

import _sandtab_js as js

from . import host
from .event_loop import can_block

# These are in the image, and start nothing that could want the zip where Python cannot wait, as a callback might.
_AT_HAND = r"(?:collections|datetime|functools|itertools|json|math|random|re|string|time)"
_PLAIN_IMPORT = re.compile(rf"^(?:from {_AT_HAND} import|import {_AT_HAND}(?:, {_AT_HAND})*$)", re.MULTILINE)
_TELLING_WORDS = ("import", "__sandtab_shell__", "get_ipython", "/lib")


def install() -> None:
    """Covers what a cell's text does not show, such as a codec's import or a traceback's line of source."""
    importer: Any = zipimport
    read = importer._get_data

    def read_once_here(archive: str, entry: Any) -> Any:
        if not js.hasLibrary():
            if js.stopReason() or not can_block():
                raise OSError("Python's standard library is still downloading")
            host.block_on(arrival())
        return read(archive, entry)

    importer._get_data = read_once_here


async def arrival() -> None:
    if not js.hasLibrary():
        try:
            await host.ask(js.awaitLibrary())
        except RuntimeError as error:
            raise OSError(f"Python's standard library is missing: {error}") from None


async def arrival_before(source: str) -> None:
    """Lets a cell go ahead unless it may import more, use a magic, or open the zip for itself."""
    if not js.hasLibrary() and any(word in _PLAIN_IMPORT.sub("", source) for word in _TELLING_WORDS):
        await arrival()
