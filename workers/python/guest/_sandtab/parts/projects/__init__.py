"""Turns a project's sources into a wheel, for `pip install .`. Its own backend does the work, in a child process."""

import os
import re
import tarfile
import zipfile
from json import dumps
from pathlib import Path

from _sandtab import wheels
from _sandtab.processes import children, system

# The child may have started without this part, and must not import the project's files in place of its own.
_START = """import sys; del sys.path[0]
from _sandtab import host, parts
host.block_on(parts.load("projects"), "Building a project")
from _sandtab.parts.projects import backend
backend.main(*sys.argv[1:])"""
_LOG_LINES = 30
_NO_COMPILER = re.compile(r"^error: .*'\S*(cc|clang|\+\+|cargo)'")


async def build(project: wheels.Project, scratch: Path) -> Path:
    """Gives the wheel, which lies in the empty folder `scratch`."""
    location, is_editable = project["location"], project["isEditable"]
    source = Path(wheels.caller.get().folder, location).resolve()
    if not source.exists():
        raise wheels.PackageError(f"There is no folder or archive {location}.")
    if is_editable and not source.is_dir():
        raise wheels.PackageError(f"{location} is not a folder, so it cannot be installed with -e.")
    folder = source if source.is_dir() else _unpack(source, scratch / "sources")
    if not any((folder / name).is_file() for name in ("pyproject.toml", "setup.py")):
        raise wheels.PackageError(f"{location} is not installable: it has neither pyproject.toml nor setup.py.")

    log = scratch / "log"
    code = await _run(["python", "-c", _START, "editable" if is_editable else "wheel", str(scratch)], folder, log)
    wheel = next(scratch.glob("*.whl"), None)
    if code != 0 or wheel is None:
        lines = log.read_text(errors="replace").splitlines()[-_LOG_LINES:]
        needs_compiler = any(map(_NO_COMPILER.search, lines))
        cause = "needs compiling, and Sandtab has no compiler" if needs_compiler else "could not be built"
        raise wheels.PackageError("\n".join([f"{location} {cause} (exit code {code}).", *lines]))
    _record_origin(wheel, source, is_editable)
    return wheel


async def _run(argv: list[str], folder: Path, log: Path) -> int:
    """The child is pip's own, so that what ends pip ends the build."""
    caller = wheels.caller.get()
    with open(os.devnull, "rb") as nothing, log.open("ab") as output:
        command = children.describe(argv, str(folder), caller.env, [nothing.fileno(), *[output.fileno()] * 2])
        pid = children.adopt(await system.call_async("spawn", *command, *filter(None, [caller.pid])))
        try:
            return await children.wait_async(pid)
        finally:
            children.abandon(pid)


def _unpack(archive: Path, to: Path) -> Path:
    try:
        with tarfile.open(archive) as members:
            members.extractall(to, filter="data")
    except tarfile.TarError as error:
        raise wheels.PackageError(f"{archive.name} is not a sound archive of sources: {error}") from None
    inside = list(to.glob("*"))
    return inside[0] if len(inside) == 1 and inside[0].is_dir() else to


def _record_origin(wheel: Path, source: Path, is_editable: bool) -> None:
    """As PEP 610 has it, for `pip freeze` and its like."""
    details = {"dir_info": {"editable": True} if is_editable else {}} if source.is_dir() else {"archive_info": {}}
    with zipfile.ZipFile(wheel, "a") as archive:
        for folder in {name.partition("/")[0] for name in archive.namelist()}:
            if folder.endswith(".dist-info"):
                archive.writestr(f"{folder}/direct_url.json", dumps({"url": source.as_uri(), **details}))
