"""Calls a project's build backend, as PEPs 517 and 660 say. It runs in a child, in the project's folder."""

import os
import re
import sys
import tomllib
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from _sandtab import host, imports, wheels

_SETUPTOOLS = {"requires": ["setuptools>=40.8.0"], "build-backend": "setuptools.build_meta:__legacy__"}
# uv's backend is a compiled program. With no settings of its own, it packs the same package as Hatchling.
_HATCHLING = {"requires": ["hatchling"], "build-backend": "hatchling.build"}


def main(kind: str, wheel_folder: str) -> None:
    """`kind` is "wheel" or "editable"."""
    settings = _read_settings()
    imports.stop_fetching()
    _install(settings["requires"])
    sys.path[:0] = map(os.path.abspath, settings.get("backend-path", []))
    backend = resolve_name(settings["build-backend"])
    if not hasattr(backend, f"build_{kind}"):
        raise SystemExit(f"Its backend, {settings['build-backend']}, has no build_{kind}.")
    _install(getattr(backend, f"get_requires_for_build_{kind}", list)())
    getattr(backend, f"build_{kind}")(wheel_folder)


def _read_settings() -> dict[str, Any]:
    path = Path("pyproject.toml")
    try:
        project = tomllib.loads(path.read_text(encoding="utf-8")) if path.exists() else {}
    except ValueError as error:
        raise SystemExit(f"pyproject.toml is not valid: {error}") from None
    settings: dict[str, Any] = _SETUPTOOLS | project.get("build-system", {})
    requires = settings["requires"]
    if not isinstance(requires, list) or not all(isinstance(line, str) for line in requires):
        raise SystemExit("pyproject.toml is not valid: build-system.requires must be a list of strings")
    if settings["build-backend"] != "uv_build":
        return settings
    if "build-backend" in project.get("tool", {}).get("uv", {}):
        raise SystemExit("uv_build is a compiled program, so [tool.uv.build-backend] cannot be followed in Sandtab.")
    return _HATCHLING


def _install(lines: list[str]) -> None:
    """They go only into this process. Many projects name `wheel`, which setuptools has no need of any more."""
    try:
        if lines:
            host.block_on(wheels.install(lines, is_pinned=False))
    except wheels.PackageError as error:
        others = [line for line in lines if not re.match(r"wheel\b(?![-.])", line)]
        if others == lines:
            raise SystemExit(f"Its build needs {', '.join(lines)}. {error}") from None
        _install(others)
