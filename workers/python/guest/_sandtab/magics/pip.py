"""pip's command line, over Sandtab's own installer."""

import getopt
import re
import site
from pathlib import Path

from _sandtab import packages

from .file_commands import CommandError

# None of these changes what is installed here.
_IGNORED = (
    "break-system-packages", "disable-pip-version-check", "force-reinstall", "no-cache-dir", "no-input",
    "no-warn-script-location", "prefer-binary", "progress-bar=", "root-user-action=", "upgrade", "user", "verbose",
)  # fmt: skip


async def pip(arguments: list[str]) -> list[str]:
    try:
        options, words = getopt.gnu_getopt(arguments, "qr:Uv", ["quiet", "requirement=", *_IGNORED])
    except getopt.GetoptError as error:
        raise packages.PackageError(f"pip: {error.msg} in Sandtab, so nothing was installed") from None
    command, *names = words or [""]
    if command == "install":
        for option, value in options:
            if option in ("-r", "--requirement"):
                names += _read_requirements(Path(value))
        report = await _install(names)
        return [] if any(option in ("-q", "--quiet") for option, _ in options) else [report]
    if command == "freeze":
        return [f"{name}=={version}\n" for name, version in _installed().items()]
    if command == "list":
        return [f"{name:<24} {version}\n" for name, version in {"Package": "Version", **_installed()}.items()]
    raise CommandError(f"pip {command}".rstrip() + " is unavailable: Sandtab has pip install, pip list and pip freeze.")


async def _install(requirements: list[str]) -> str:
    if not requirements:
        raise CommandError("pip install: name at least one package")
    before = _installed()
    await packages.install(requirements)
    added = [f"{name}-{version}" for name, version in _installed().items() if before.get(name) != version]
    if added:
        return f"Successfully installed {' '.join(added)}\n"
    return f"Requirement already satisfied: {' '.join(requirements)}\n"


def _installed() -> dict[str, str]:
    """Read from folder names, as importlib.metadata takes long to import."""
    found = (path.stem.partition("-") for folder in site.getsitepackages() for path in Path(folder).glob("*.dist-info"))
    return dict(sorted((name.lower().replace("_", "-"), version) for name, _, version in found))


def _read_requirements(path: Path) -> list[str]:
    if not path.is_file():
        raise packages.PackageError(f"pip: there is no requirements file {path}")
    text = path.read_text(encoding="utf-8-sig").replace("\\\n", " ")
    lines = [line for raw in text.splitlines() if (line := re.sub(r"(^|\s)#.*", "", raw).strip())]
    for line in lines:
        if line.startswith("-"):
            raise packages.PackageError(f"pip: {path} has the option {line}, which is unavailable in Sandtab")
    return lines
