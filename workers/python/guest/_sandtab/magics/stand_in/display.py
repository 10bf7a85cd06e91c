"""IPython.display's common classes and functions."""

import json
import os
from base64 import b64decode
from functools import partial
from pathlib import Path
from typing import Any

from _sandtab.rich import figures
from _sandtab.rich.bundles import Bundle
from _sandtab.rich.markup import HTML, DisplayObject, Markdown, TextDisplayObject
from _sandtab.rich.media import Audio, Video
from _sandtab.rich.publish import DisplayHandle, clear_output, display, publish_display_data, update_display

__all__ = [
    "HTML", "JSON", "SVG", "Audio", "Code", "DisplayHandle", "DisplayObject", "FileLink", "IFrame", "Image",
    "Javascript", "Latex", "Markdown", "Math", "Pretty", "TextDisplayObject", "Video", "YouTubeVideo", "clear_output",
    "display", "display_html", "display_jpeg", "display_json", "display_latex", "display_markdown", "display_png",
    "display_svg", "publish_display_data", "set_matplotlib_formats", "update_display",
]  # fmt: skip

_SIGNATURES = {b"\x89PNG": "image/png", b"\xff\xd8": "image/jpeg", b"GIF8": "image/gif", b"RIFF": "image/webp"}


class Pretty(TextDisplayObject):
    """Text to show as it is."""


class Javascript(TextDisplayObject):
    mime_type = "application/javascript"


class Latex(TextDisplayObject):
    mime_type = "text/latex"


class Math(Latex):
    """One formula, with or without its dollar signs."""

    def _content(self) -> str:
        return f"$\\displaystyle {self.data.strip('$')}$"


class Code(Markdown):
    def __init__(self, data: Any = None, url: Any = None, filename: Any = None, language: str | None = None) -> None:
        super().__init__(_file_or_content(data), url, filename)
        self.language = language or ""

    def _content(self) -> str:
        fence = "```"
        while fence in self.data:
            fence *= 2
        return f"{fence}{self.language}\n{self.data}\n{fence}"


class SVG(DisplayObject):
    mime_type = "image/svg+xml"

    def __init__(self, data: Any = None, *args: Any, **options: Any) -> None:
        super().__init__(_file_or_content(data), *args, **options)


class JSON(DisplayObject):
    mime_type = "application/json"

    def __init__(
        self,
        data: Any = None,
        url: Any = None,
        filename: Any = None,
        expanded: bool = False,
        metadata: dict[str, Any] | None = None,
        root: str = "root",
    ) -> None:
        super().__init__(
            _file_or_content(data), url, filename, {"expanded": expanded, "root": root, **(metadata or {})}
        )
        if isinstance(self.data, str):
            self.data = json.loads(self.data)


class Image(DisplayObject):
    """A PNG, JPEG, GIF or WebP image, from bytes, base64 or a file. One from a URL is shown as its address."""

    def __init__(
        self,
        data: Any = None,
        url: str | None = None,
        filename: Any = None,
        format: str | None = None,
        embed: bool | None = None,
        width: int | None = None,
        height: int | None = None,
        retina: bool = False,
        unconfined: bool = False,
        metadata: dict[str, Any] | None = None,
        alt: str | None = None,
    ) -> None:
        if isinstance(data, str) and data.startswith(("http:", "https:")):
            data, url = None, data
        elif isinstance(data, str):
            data = Path(data) if "." in data or os.path.isfile(data) else b64decode(data)
        given = {key: value for key, value in {"width": width, "height": height, "alt": alt}.items() if value}
        super().__init__(data, None, filename, {**(metadata or {}), **given})
        self.url = url
        if self.data is None and url is None:
            raise ValueError("Image takes data, a filename or a url")
        self._type = _image_type(self.data) if self.data is not None else None

    def _read(self, path: Path) -> bytes:
        return path.read_bytes()

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> Bundle:
        if self._type is None:
            return {"text/plain": f"The image at {self.url} is not shown, as output makes no requests."}, {}
        return {self._type: self.data}, {self._type: self.metadata} if self.metadata else {}

    def __repr__(self) -> str:
        return f"<Image {self._type or self.url}>"


class FileLink:
    def __init__(self, path: str | os.PathLike[str], **options: object) -> None:
        self.path = os.fspath(path)

    def __repr__(self) -> str:
        return f"{self.path} (in the workspace's files)"


class _Unavailable:
    """Says so where it would have been shown, and lets the rest of the notebook run."""

    def __init__(self, *args: object, **options: object) -> None:
        pass

    def __repr__(self) -> str:
        return f"{type(self).__name__} is unavailable in Sandtab: output loads no pages and makes no requests."


class IFrame(_Unavailable): ...


class YouTubeVideo(_Unavailable): ...


def set_matplotlib_formats(*formats: str) -> None:
    figures.set_format(*formats)


def _display_as(mime_type: str, *objs: object, raw: bool = False, metadata: dict[str, Any] | None = None) -> None:
    shown = [{mime_type: obj} for obj in objs] if raw else objs
    display(*shown, raw=raw, include=["text/plain", mime_type], metadata={mime_type: metadata} if metadata else None)


display_html = partial(_display_as, "text/html")
display_jpeg = partial(_display_as, "image/jpeg")
display_json = partial(_display_as, "application/json")
display_latex = partial(_display_as, "text/latex")
display_markdown = partial(_display_as, "text/markdown")
display_png = partial(_display_as, "image/png")
display_svg = partial(_display_as, "image/svg+xml")


def _file_or_content(data: object) -> object:
    return Path(data) if isinstance(data, str) and os.path.isfile(data) else data


def _image_type(data: bytes) -> str:
    for signature, mime_type in _SIGNATURES.items():
        if data[: len(signature)] == signature:
            return mime_type
    raise ValueError("Image takes a PNG, JPEG, GIF or WebP image, and this is none of them")
