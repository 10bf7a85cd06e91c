"""`pip install`: from the lock file through the page, from wheels in the workspace, or else through micropip."""

import functools
import os
import shutil
import zipfile
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

import _sandtab_js as js

from . import frames, wheels
from .requirements import Requirement, normalize
from .wheels import PackageError

__all__ = ["PackageError", "install"]


async def install(requirements: list[str]) -> None:
    """Raises PackageError, which says which package, why, and what to do."""
    await _Installation().add_all(requirements)


async def adopt(mounted: list[wheels.Mounted], requirements: list[str]) -> None:
    """The install task: the worker has put the given wheels in place, and what they require may still be missing."""
    wheels.record(mounted)
    installation = _Installation()
    for wheel in mounted:
        # The lock file knows better than a wheel of its own what that needs in a browser.
        if not wheel["imports"]:
            await installation.add_dependencies(wheel["name"], frozenset())
    await installation.add_all(requirements)


def route_through_us(micropip: ModuleType) -> None:
    """micropip has no lock file here, so `micropip.install("numpy")` would look for it on an index."""
    original = micropip.install

    @functools.wraps(original)
    async def routed(requirements: str | list[str], *_flags: bool, deps: bool = True, **options: Any) -> None:
        await _Installation(deps, options).add_all([requirements] if isinstance(requirements, str) else requirements)

    vars(micropip)["install"] = routed


class _Installation:
    def __init__(self, with_dependencies: bool = True, micropip_options: dict[str, Any] | None = None) -> None:
        self.with_dependencies = with_dependencies
        self.micropip_options = micropip_options or {}
        self.followed: set[tuple[str, frozenset[str]]] = set()

    async def add_all(self, texts: list[str]) -> None:
        """Wheels go in first, as they may be what the others require."""
        given = [text for text in texts if text.partition("?")[0].endswith(".whl") and " @ " not in text]
        named = [Requirement.parse(text) for text in texts if text not in given]
        for name in [await self.add_wheel(location) for location in given]:
            await self.add_dependencies(name, frozenset())
        for requirement in named:
            if requirement.applies():
                await self.add(requirement)

    async def add(self, requirement: Requirement) -> None:
        name, specifier = requirement.name, requirement.specifier
        follow = bool(requirement.extras)
        if requirement.url:
            await self.add_wheel(requirement.url)
            follow = True
        elif name not in wheels.versions:
            try:
                await wheels.fetch("packages", [name])
            except PackageError as refusal:
                await self.ask_micropip(name + specifier, refusal)
                follow = True
        if not requirement.accepts(version := wheels.versions.get(name, "")):
            raise PackageError(
                f"{name}{specifier} cannot be had: the version here is {version}. "
                "Allow that version, or install a wheel of the one that you need."
            )
        if follow:
            await self.add_dependencies(name, requirement.extras)

    async def add_dependencies(self, name: str, extras: frozenset[str]) -> None:
        folder = _metadata_folder(name)
        if not self.with_dependencies or not folder or (name, extras) in self.followed:
            return
        self.followed.add((name, extras))
        headers = (folder / "METADATA").read_text("utf-8", "replace").partition("\n\n")[0]
        for line in headers.splitlines():
            key, _, value = line.partition(":")
            if key.lower() == "requires-dist" and (requirement := Requirement.parse(value)).applies(extras):
                try:
                    await self.add(requirement)
                except PackageError as error:
                    raise PackageError(f"{name} needs {requirement.name}. {error}") from None

    async def add_wheel(self, location: str) -> str:
        """Returns the name of its package."""
        file_name = location.partition("?")[0].rpartition("/")[2]
        parts = file_name.removesuffix(".whl").split("-")
        if len(parts) < 5:
            raise PackageError(f"{file_name} is not named as a wheel is: name-version-python-abi-platform.whl")
        if parts[-1] != "any" and "wasm32" not in parts[-1]:
            raise PackageError(f"{file_name} is built for {parts[-1]}. Use a pure Python wheel, or one for Pyodide.")
        name = normalize(parts[0])
        if location.startswith(("http://", "https://")):
            await self.ask_micropip(location)
            return name
        path = os.path.realpath(location.removeprefix("emfs:").removeprefix("file:"))
        if not os.path.isfile(path):
            raise PackageError(f"There is no wheel {location}. Write it to the workspace first.")
        if not zipfile.is_zipfile(path):
            raise PackageError(f"{location} is damaged: it is not a zip file.")
        _uninstall(name)
        js.mountWheelFile(path)
        wheels.record([{"name": name, "version": parts[1], "imports": []}])
        return name

    async def ask_micropip(self, wanted: str, refusal: PackageError | None = None) -> None:
        """For one package: what that requires is looked for in the lock file first."""
        try:
            await wheels.fetch("packages", ["micropip"])
        except PackageError as error:
            raise refusal or PackageError(f"{wanted} can only be fetched by micropip. {error}") from None
        try:
            await import_module("micropip").install.__wrapped__(wanted, deps=False, **self.micropip_options)
        except Exception as error:
            raise PackageError(
                f"{refusal or ''} micropip could not get {wanted} ({str(error).partition('\n')[0]}). It needs a pure "
                "Python or Pyodide wheel, and the context's `network` to allow the origins that serve it. "
                "Or pass the wheel's URL in `packages`, or install it from the workspace.".lstrip()
            ) from None
        folders = Path(frames.SITE_PACKAGES).glob("*.dist-info")
        found = (folder.stem.rpartition("-") for folder in folders)
        wheels.record([{"name": normalize(name), "version": version, "imports": []} for name, _, version in found])


def _metadata_folder(name: str) -> Path | None:
    folders = Path(frames.SITE_PACKAGES).glob("*.dist-info")
    return next((folder for folder in folders if normalize(folder.stem.rpartition("-")[0]) == name), None)


def _uninstall(name: str) -> None:
    if not (folder := _metadata_folder(name)):
        return
    with suppress(FileNotFoundError):
        for line in (folder / "RECORD").read_text("utf-8").splitlines():
            with suppress(OSError):
                (folder.parent / line.rsplit(",", 2)[0]).unlink()
    shutil.rmtree(folder)
