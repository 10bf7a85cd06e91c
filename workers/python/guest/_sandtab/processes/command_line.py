"""The command line of `python`."""

import builtins
import getopt
import linecache
import os
import runpy
import sys
import time
import warnings
from importlib import import_module
from types import ModuleType
from typing import Any

from .. import fonts, host, seeds
from ..event_loop import can_block

_USAGE_ERROR = 2
# These change nothing here: output is never held for long, and no bytecode or site file is used.
_IGNORED = "bBEIqsSuX:"


def run(argv: list[str], cwd: str, env: dict[str, str]) -> int:
    """Returns the exit code."""
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    if "TZ" in env:
        time.tzset()
    seeds.reseed()
    sys.orig_argv = [sys.executable, *argv]
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main)["__builtins__"] = builtins
    try:
        _start(argv, vars(main))
    except SystemExit as request:
        if request.code is None or isinstance(request.code, int):
            return request.code or 0
        print(request.code, file=sys.stderr)
        return 1
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
        return 1
    return 0


def _start(argv: list[str], namespace: dict[str, Any]) -> None:
    options, rest = _parse(argv)
    warnings._processoptions([value for name, value in options if name == "-W"])  # type: ignore[attr-defined]
    given = dict(options)
    if "-V" in given or "--version" in given:
        print("Python", sys.version.split()[0])
        return
    sys.path[:0] = [os.path.abspath(it) for it in os.environ.get("PYTHONPATH", "").split(":") if it]
    if given.get("-m") == "pip":
        import_module("_sandtab.magics.pip_process").run_as_child(rest)
    elif "-m" in given:
        sys.argv, sys.path[:0] = ["-m", *rest], [os.getcwd()]
        runpy._run_module_as_main(given["-m"])  # type: ignore[attr-defined]
    elif "-c" in given or not rest or rest[0] == "-":
        sys.argv, sys.path[:0] = ["-c", *rest] if "-c" in given else rest or [""], [""]
        name, source = ("<string>", given["-c"]) if "-c" in given else ("<stdin>", sys.stdin.read())
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        _fetch_fonts(source)
        exec(compile(source, name, "exec", dont_inherit=True), namespace)
    else:
        sys.argv = rest
        _run_script(os.path.abspath(rest[0]), namespace)


def _parse(argv: list[str]) -> tuple[list[tuple[str, str]], list[str]]:
    """What follows `-c` or `-m` and its value is the program's, even if it looks like an option."""
    options: list[tuple[str, str]] = []
    rest = list(argv)
    while rest and rest[0].startswith("-") and rest[0] != "-" and not {"-c", "-m"} & dict(options).keys():
        takes_next = rest[0][-1] in "cmWX" and not set(rest[0][1:-1]) & set("cmWX-")
        words, rest = rest[: 1 + takes_next], rest[1 + takes_next :]
        try:
            options += getopt.getopt(words, f"c:m:W:V{_IGNORED}", ["version"])[0]
        except getopt.GetoptError as error:
            print(f"python: {error.msg} in Sandtab", file=sys.stderr)
            raise SystemExit(_USAGE_ERROR) from None
    return options, rest


def _run_script(path: str, namespace: dict[str, Any]) -> None:
    if os.path.isdir(path) or path.endswith((".zip", ".pyz")):
        sys.path.insert(0, path)
        runpy._run_module_as_main("__main__", alter_argv=False)  # type: ignore[attr-defined]
        return
    try:
        with open(path, "rb") as file:
            source = file.read()
    except OSError as error:
        print(f"python: can't open file {path!r}: [Errno {error.errno}] {error.strerror}", file=sys.stderr)
        raise SystemExit(_USAGE_ERROR) from None
    sys.path.insert(0, os.path.dirname(path))
    namespace["__file__"] = path
    _fetch_fonts(source.decode(errors="replace"))
    exec(compile(source, path, "exec", dont_inherit=True), namespace)


def _fetch_fonts(source: str) -> None:
    if fonts.is_due(source) and can_block():
        host.block_on(fonts.fetch())
