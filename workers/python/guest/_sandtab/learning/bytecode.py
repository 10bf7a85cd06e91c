"""Has the standard library and wheels load from the bytecode that the host keeps, where it has any."""

import _imp
import marshal
import re
import sys
import warnings
import zipimport
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from importlib.util import MAGIC_NUMBER
from types import CodeType
from typing import Any

import _sandtab_js as js
from pyodide.ffi import JsException, to_js

from _sandtab import frames

_CACHED = re.compile(rf"(/.*)/__pycache__/([^/]+)\.{sys.implementation.cache_tag}\.pyc")
# As in PEP 552, for a file that is not to be checked against its source.
_UNCHECKED_HEADER = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
# The places in an entry of a zip file's directory, as zipimport keeps it.
_SIZE, _OFFSET = 3, 4

_zipimport: Any = zipimport
_last_zipped: dict[tuple[str, bytes], CodeType] = {}


def install() -> None:
    get_data, compile_zipped = SourceFileLoader.get_data, _zipimport._compile_source

    def get_data_or_kept(loader: SourceFileLoader, path: str) -> bytes:
        """To the importer, kept bytecode is a file in `__pycache__` like any other."""
        cached = _CACHED.fullmatch(str(path))
        kept = cached and _kept(lambda: js.wheelBytecode(f"{cached[1]}/{cached[2]}.py"))
        return _UNCHECKED_HEADER + kept if kept else get_data(loader, path)

    def compile_zipped_once(path: str, source: bytes) -> CodeType:
        # zipimport compiles each module twice: once to find its name, and once to run it.
        if code := _last_zipped.pop((path, source), None):
            return code
        _last_zipped.clear()
        code = _last_zipped[path, source] = _standard_code(path) or compile_zipped(path, source)
        return code

    SourceFileLoader.get_data = get_data_or_kept  # type: ignore[method-assign, assignment]
    _zipimport._compile_source = compile_zipped_once


def compile_source(source: Any, name: str) -> Any:
    """Gives no bytes for a file that fails or warns as it is compiled, so that its import does the same."""
    with warnings.catch_warnings(action="error"):
        try:
            return to_js(marshal.dumps(compile(source.to_bytes(), name, "exec", dont_inherit=True)))
        except Exception:
            return to_js(b"")


def _standard_code(path: str) -> CodeType | None:
    directory = _zipimport._zip_directory_cache.get(frames.STANDARD_LIBRARY.rstrip("/"), {})
    entry = directory.get(path.removeprefix(frames.STANDARD_LIBRARY)) if path.startswith("/") else None
    if not entry or not (kept := _kept(lambda: js.standardBytecode(entry[_OFFSET], entry[_SIZE]))):
        return None
    code: CodeType = marshal.loads(kept)
    _imp._fix_co_filename(code, path)  # type: ignore[attr-defined]
    return code


def _kept(find: Callable[[], Any]) -> bytes | None:
    try:
        found = find()
    except JsException:  # Pyodide imports while a heap is being restored, before `js` leads anywhere.
        return None
    kept: bytes | None = None if found is None else found.to_bytes()
    return kept
