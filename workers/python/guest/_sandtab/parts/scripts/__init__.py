"""Runs code as `python path` would, but in the context's own `__main__`, so that its variables stay."""

import asyncio
import linecache
import os
import sys
import threading

import _sandtab_js as js

from _sandtab import host, imports, threads

_POLL_SECONDS = 0.02


async def run(code: str, path: str) -> None:
    """Unlike a cell, it has no magics, no `await` at the top level and no result."""
    filename = f"{host.WORKSPACE}/{path}"
    source = code.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    # Tracebacks quote the code that ran, whatever the file holds by then.
    linecache.cache[filename] = (len(source), None, [f"{line}\n" for line in source.split("\n")], filename)
    compiled = compile(source, filename, "exec", dont_inherit=True)
    names = vars(sys.modules["__main__"])
    names["__file__"] = filename
    sys.argv = [os.path.relpath(filename)]
    if (folder := os.path.dirname(filename)) not in sys.path:
        sys.path.insert(0, folder)
    await imports.prefetch_source(source)
    earlier_threads = set(threading.enumerate())
    js.expectSlowCode()
    exec(compiled, names)
    while any(map(_holds_up_exit, set(threading.enumerate()) - earlier_threads)):
        await asyncio.sleep(_POLL_SECONDS)


def _holds_up_exit(thread: threading.Thread) -> bool:
    """A pool's workers would wait for more work for ever."""
    return not thread.daemon and any(it.ident == thread.ident for it in threads.at_work())
