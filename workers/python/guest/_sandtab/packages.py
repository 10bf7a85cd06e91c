"""`pip install`. The page resolves it, also when micropip is asked."""

import functools
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

import _sandtab_js as js

from . import wheels
from .wheels import PackageError

__all__ = ["PackageError", "install", "route_micropip"]


async def install(lines: list[str]) -> wheels.Report:
    """Raises PackageError, which says which package, why, and what to do."""
    report = await wheels.install(lines)
    if "unbuilt" in report:
        report = await _build_and_install(lines, report["unbuilt"])
    report["notes"] += map(_advise_restart, filter(_is_in_use, report["added"]))
    return report


async def _build_and_install(lines: list[str], projects: list[wheels.Project]) -> wheels.Report:
    from pathlib import Path
    from tempfile import TemporaryDirectory, mkdtemp

    await wheels.install_part("projects")
    builder = import_module("_sandtab.parts.projects")
    with TemporaryDirectory(prefix="pip-build-", dir="/tmp") as scratch:
        paths: dict[str, Path] = {}
        for project in projects:
            if project["location"] not in paths:
                paths[project["location"]] = await builder.build(project, Path(mkdtemp(dir=scratch)))
        report = await wheels.install(lines, {it["line"]: f"{paths[it['location']]}{it['extras']}" for it in projects})
    if "unbuilt" in report:
        raise PackageError("The requirements files changed during the build, so nothing was installed.")
    return report


def route_micropip(micropip: ModuleType) -> None:
    """micropip has no lock file here, and would look for numpy on an index that the guest cannot reach."""

    import inspect
    import tempfile

    signature, defaults = inspect.signature(micropip.install), micropip.install.__self__
    defaults.index_urls = []

    @functools.wraps(micropip.install)
    async def routed(*args: Any, **options: Any) -> None:
        given = signature.bind(*args, **options).arguments
        flags = {"--no-deps": not given.get("deps", True), "--pre": given.get("pre")}
        indexes = [f"--index-url {url}" for url in _listed(given.get("index_urls") or defaults.index_urls)]
        constraints = defaults.constraints if given.get("constraints") is None else given["constraints"]
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="constraints-") as file:
            print(*_listed(constraints), sep="\n", file=file, flush=True)
            lines = [*_listed(given["requirements"]), *indexes, f"--constraint {file.name}"]
            await install([*lines, *(flag for flag, is_on in flags.items() if is_on)])

    @functools.wraps(uninstall := micropip.uninstall)
    def unpinned(packages: str | list[str], **options: Any) -> None:
        before = wheels.installed()
        uninstall(packages, **options)
        js.unpin(*before.keys() - wheels.installed().keys())

    vars(micropip).update(install=routed, uninstall=unpinned)


def _listed(given: str | list[str]) -> list[str]:
    return [given] if isinstance(given, str) else [*given]


def _is_in_use(added: wheels.Added) -> bool:
    return any(module in sys.modules for module in added["replacedModules"])


def _advise_restart(added: wheels.Added) -> str:
    return f"Another copy of {added['name']} is already imported. Restart to use {added['version']}."
