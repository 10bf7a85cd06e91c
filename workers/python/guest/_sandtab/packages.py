"""`pip install`. The page resolves it. Where the page has no index, micropip may still reach one under `network`."""

import functools
import re
import sys
from importlib import import_module
from types import ModuleType
from typing import Any

import _sandtab_js as js

from . import wheels
from .wheels import PackageError

__all__ = ["PackageError", "install", "route_micropip"]


async def install(lines: list[str], micropip_options: dict[str, Any] | None = None) -> list[str]:
    """Returns notes for the user. Raises PackageError, which says which package, why, and what to do."""
    options = micropip_options or {}
    asked: set[str] = set()
    while True:
        # An index that guest code names is its own to reach, and the page's must not answer in its place.
        report = await wheels.install(lines, without_index=bool(options.get("index_urls")))
        if not (missing := report.get("missing")):
            return [*report["notes"], *map(_advise_restart, filter(_is_in_use, report["added"]))]
        if missing in asked or not js.hasNetwork():
            raise PackageError(report["refusal"])
        asked.add(missing)
        requires = await _ask_micropip(missing, report["refusal"], options)
        lines = lines if "--no-deps" in lines else [*lines, *requires]


def route_micropip(micropip: ModuleType) -> None:
    """micropip has no lock file here, and would look for numpy on an index that the guest cannot reach."""

    @functools.wraps(micropip.install)
    async def routed(requirements: str | list[str], *_flags: bool, deps: bool = True, **options: Any) -> None:
        lines = [requirements] if isinstance(requirements, str) else [*requirements]
        flags = {"--no-deps": not deps, "--pre": options.get("pre")}
        await install([*lines, *(flag for flag, is_on in flags.items() if is_on)], options)

    @functools.wraps(uninstall := micropip.uninstall)
    def unpinned(packages: str | list[str], **options: Any) -> None:
        before = wheels.installed()
        uninstall(packages, **options)
        js.unpin(*before.keys() - wheels.installed().keys())

    vars(micropip).update(install=routed, uninstall=unpinned)


def _is_in_use(added: wheels.Added) -> bool:
    return any(module in sys.modules for module in added["replacedModules"])


def _advise_restart(added: wheels.Added) -> str:
    return f"Another copy of {added['name']} is already imported. Restart to use {added['version']}."


async def _ask_micropip(wanted: str, refusal: str, options: dict[str, Any]) -> list[str]:
    """Installs that one package, and returns what it requires, which may be in the lock."""
    try:
        has_micropip = "missing" not in await wheels.install(["micropip"], without_index=True)
    except PackageError:
        has_micropip = False
    if not has_micropip:
        raise PackageError(refusal)
    try:
        await import_module("micropip").install.__wrapped__(wanted, deps=False, **options)
    except Exception as error:
        raise PackageError(
            f"{refusal} micropip could not get {wanted} ({str(error).partition('\n')[0]}). It needs a pure Python or "
            "Pyodide wheel, and the context's `network` to allow the origins that serve it."
        ) from None
    wheels.notice_changes()
    return import_module("importlib.metadata").requires(re.split("[=<>!~]", wanted)[0]) or []
