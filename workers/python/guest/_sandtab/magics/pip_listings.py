"""What pip says of the packages that are installed."""

from importlib import metadata
from json import dumps, loads
from typing import Any
from urllib.parse import unquote, urlsplit

from _sandtab import frames, wheels


def freeze() -> list[str]:
    def line(name: str, version: str) -> str:
        if folder := _editable_folder(name):
            return f"-e {folder}\n"
        origin = _origin(name)
        return f"{name} @ {origin['url']}\n" if origin else f"{name}=={version}\n"

    return [line(*each) for each in wheels.installed().items()]


def table(form: str) -> list[str]:
    installed = wheels.installed().items()
    if form == "freeze":
        return [f"{name}=={version}\n" for name, version in installed]
    if form == "json":
        return [dumps([{"name": name, "version": version} for name, version in installed]), "\n"]
    rows = [(name, version, _editable_folder(name)) for name, version in installed]
    heads = ("Package", "Version", "Editable project location" if any(row[2] for row in rows) else "")
    widths = [max(map(len, column)) for column in zip(heads, *rows, strict=True)]
    lines = [heads, ["-" * width for width in widths], *rows]
    return [" ".join(map(str.ljust, line, widths, strict=True)).rstrip() + "\n" for line in lines]


def show(name: str) -> str:
    """Raises `PackageNotFoundError`."""
    found = metadata.metadata(name)
    fields = {key: found.get(key, "") for key in ("Name", "Version", "Summary")}
    fields["Location"] = frames.SITE_PACKAGES.rstrip("/")
    if folder := _editable_folder(name):
        fields["Editable project location"] = folder
    return "".join(f"{key}: {value}\n" for key, value in fields.items())


def _editable_folder(name: str) -> str:
    origin = _origin(name)
    return unquote(urlsplit(origin["url"]).path) if origin.get("dir_info", {}).get("editable") else ""


def _origin(name: str) -> Any:
    """It is empty unless the package was built from sources here."""
    found = next(iter(metadata.distributions(name=name, path=[frames.SITE_PACKAGES])), None)
    return loads((found and found.read_text("direct_url.json")) or "{}")
