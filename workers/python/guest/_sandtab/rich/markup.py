"""Text that is shown as markup."""

import os
import reprlib
from pathlib import Path
from typing import Any, ClassVar

from .bundles import Bundle

_short = reprlib.Repr(maxstring=200, maxother=200)


class DisplayObject:
    """Content of one MIME type, given as it is or as a file."""

    mime_type: ClassVar[str] = "text/plain"

    def __init__(
        self,
        data: Any = None,
        url: str | None = None,
        filename: str | os.PathLike[str] | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        if url is not None:
            raise ValueError(f"Output cannot load {url}, as it makes no requests. Pass the content or a file instead.")
        if isinstance(data, os.PathLike):
            filename = data
        self.data = data if filename is None else self._read(Path(filename))
        self.metadata = metadata or {}

    def _read(self, path: Path) -> Any:
        return path.read_text(encoding="utf-8-sig")

    def _content(self) -> object:
        return self.data

    def _repr_mimebundle_(self, include: object = None, exclude: object = None) -> Bundle:
        return {self.mime_type: self._content()}, {self.mime_type: self.metadata} if self.metadata else {}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({_short.repr(self.data)})"


class TextDisplayObject(DisplayObject):
    def __init__(self, data: Any = None, *args: Any, **options: Any) -> None:
        super().__init__(data, *args, **options)
        if not isinstance(self.data, str | None):
            raise TypeError(f"{type(self).__name__} takes text, not {type(self.data).__name__}")


class HTML(TextDisplayObject):
    """Markup to show as HTML. Nothing is fetched, and a script runs only in a sealed frame, if the page allows it."""

    mime_type = "text/html"

    def _repr_html_(self) -> Any:
        return self.data

    __html__ = _repr_html_


class Markdown(TextDisplayObject):
    """Text to show as Markdown, with maths between dollar signs."""

    mime_type = "text/markdown"

    def _repr_markdown_(self) -> Any:
        return self.data
