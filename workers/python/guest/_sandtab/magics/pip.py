"""pip's commands, over Sandtab's own installer. src/protocol/pip.ts reads their arguments."""

import sys
from json import dumps, loads

import _sandtab_js as js

from _sandtab import packages, wheels


class CommandError(Exception):
    """pip was used wrongly. The message is all that the user sees."""


async def pip(arguments: list[str]) -> list[str]:
    read = loads(js.readPipArguments(dumps(arguments)))
    if "problem" in read:
        raise packages.PackageError(f"pip: {read['problem']}, so nothing was installed")
    command, *names = read["words"] or [""]
    options = dict(read["options"])
    if "--version" in options:
        return [f"pip (Sandtab's own installer) (python {sys.version_info.major}.{sys.version_info.minor})\n"]
    if command in ("install", "uninstall"):
        if not names and not (command == "install" and {"--requirement", "--editable"} & options.keys()):
            raise CommandError(f"pip {command}: name at least one package")
        lines = [" ".join(option).strip() for option in read["options"]]
        report = await (_install(names, lines) if command == "install" else _uninstall(names))
        return [] if read["isQuiet"] else [report]
    if command in ("freeze", "list", "show"):
        return _describe(command, names, options.get("--format", "columns"))
    available = "Sandtab has pip install, uninstall, list, freeze and show."
    raise CommandError(f"pip {command}".rstrip() + f" is unavailable: {available}")


async def _install(names: list[str], options: list[str]) -> str:
    """Scripts often begin by upgrading pip, whose real self could do nothing here."""
    before = wheels.installed()
    report = await packages.install([*(name for name in names if name != "pip"), *options])
    for note in report["notes"]:
        print(f"Note: {note}", file=sys.stderr)
    again = {it["name"] for it in report["added"]}
    now = wheels.installed().items()
    if added := [f"{name}-{version}" for name, version in now if before.get(name) != version or name in again]:
        return f"Successfully installed {' '.join(added)}\n"
    return f"Requirement already satisfied: {' '.join(names or options)}\n"


async def _uninstall(names: list[str]) -> str:
    before = wheels.installed()
    removed = [f"{name}-{before[name]}" for name in await wheels.uninstall(names)]
    return f"Successfully uninstalled {' '.join(removed)}\n" if removed else f"Not installed: {' '.join(names)}\n"


def _describe(command: str, names: list[str], form: str) -> list[str]:
    from importlib.metadata import PackageNotFoundError

    from . import pip_listings

    if command == "freeze":
        return pip_listings.freeze()
    if command == "list":
        if form not in ("columns", "freeze", "json"):
            raise CommandError(f"pip list: the format {form} is none of columns, freeze and json")
        return pip_listings.table(form)
    try:
        return ["---\n".join(map(pip_listings.show, names))]
    except PackageNotFoundError as error:
        raise CommandError(f"pip show: {error.name} is not installed") from None
