"""pip's command line, over Sandtab's own installer."""

import getopt
import sys

from _sandtab import packages, wheels

# Each of these becomes a line of its own, as in a requirements file.
_PASSED_ON = ("constraint=", "extra-index-url=", "index-url=", "no-deps", "pre", "requirement=", "upgrade")
# None of these changes what is installed here.
_IGNORED = (
    "break-system-packages", "disable-pip-version-check", "force-reinstall", "ignore-installed", "no-cache-dir",
    "no-input", "no-warn-script-location", "only-binary=", "prefer-binary", "progress-bar=", "quiet",
    "root-user-action=", "trusted-host=", "user", "verbose", "yes",
)  # fmt: skip
_PASSED_ON_OPTIONS = {"-c", "-i", "-r", "-U", *(f"--{name.removesuffix('=')}" for name in _PASSED_ON)}


class CommandError(Exception):
    """pip was used wrongly. The message is all that the user sees."""


async def pip(arguments: list[str]) -> list[str]:
    try:
        options, words = getopt.gnu_getopt(arguments, "c:i:qr:Uvy", [*_PASSED_ON, *_IGNORED])
    except getopt.GetoptError as error:
        raise packages.PackageError(f"pip: {error.msg} in Sandtab, so nothing was installed") from None
    command, *names = words or [""]
    given = {option for option, _ in options}
    if command in ("install", "uninstall"):
        if not names and not (command == "install" and given & {"-r", "--requirement"}):
            raise CommandError(f"pip {command}: name at least one package")
        lines = [f"{option} {value}".strip() for option, value in options if option in _PASSED_ON_OPTIONS]
        report = await (_install([*names, *lines]) if command == "install" else _uninstall(names))
        return [] if given & {"-q", "--quiet"} else [report]
    if command == "freeze":
        return [f"{name}=={version}\n" for name, version in wheels.installed().items()]
    if command == "list":
        return [f"{name:<24} {version}\n" for name, version in {"Package": "Version", **wheels.installed()}.items()]
    if command == "show":
        return _show(names)
    available = "Sandtab has pip install, uninstall, list, freeze and show."
    raise CommandError(f"pip {command}".rstrip() + f" is unavailable: {available}")


async def _install(lines: list[str]) -> str:
    before = wheels.installed()
    for note in await packages.install(lines):
        print(f"Note: {note}", file=sys.stderr)
    added = [f"{name}-{version}" for name, version in wheels.installed().items() if before.get(name) != version]
    if added:
        return f"Successfully installed {' '.join(added)}\n"
    return f"Requirement already satisfied: {' '.join(lines)}\n"


async def _uninstall(names: list[str]) -> str:
    before = wheels.installed()
    removed = [f"{name}-{before[name]}" for name in await wheels.uninstall(names)]
    return f"Successfully uninstalled {' '.join(removed)}\n" if removed else f"Not installed: {' '.join(names)}\n"


def _show(names: list[str]) -> list[str]:
    from importlib import metadata

    try:
        found = [metadata.metadata(name) for name in names]
    except metadata.PackageNotFoundError as error:
        raise CommandError(f"pip show: {error.name} is not installed") from None
    return [f"{key}: {each.get(key, '')}\n" for each in found for key in ("Name", "Version", "Summary")]
