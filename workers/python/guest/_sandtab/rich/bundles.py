"""Turns an object into a MIME bundle, by the methods that Jupyter looks for."""

import json
import sys
from base64 import b64encode
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any

Bundle = tuple[dict[str, Any], dict[str, Any]]
"""Data by MIME type, and metadata."""

NO_WIDGETS = "No module named 'ipywidgets'. Run %pip install ipywidgets, which needs a package index."

_PLAIN_TYPES = frozenset({bool, bytes, complex, dict, float, frozenset, int, list, set, str, tuple, type(None)})
_METHODS = {
    "text/html": "_repr_html_",
    "text/markdown": "_repr_markdown_",
    "text/latex": "_repr_latex_",
    "image/svg+xml": "_repr_svg_",
    "image/png": "_repr_png_",
    "image/jpeg": "_repr_jpeg_",
    "application/json": "_repr_json_",
    "application/pdf": "_repr_pdf_",
    "application/javascript": "_repr_javascript_",
}

formatters: dict[type, Callable[[Any], Bundle]] = {}
"""How to show types that have no `_repr_*_` method of their own, such as matplotlib's Figure."""

container_formatters: dict[type, Callable[[Any], Bundle | None]] = {}
"""For exactly `list`, `dict` and the like, which are otherwise text. Each returns None for one that is not its own."""

annotators: dict[type, Callable[[Any], dict[str, Any]]] = {}
"""Each gives more metadata for the values of its type."""

overrides: list[Callable[[object], Bundle]] = []
"""Each gives forms of any value, which take the place of its own of the same types."""


def bundle_of(value: object) -> Bundle | None:
    """Returns None when the value displayed itself. A rich form that fails is left out with a warning."""
    bundle = _own_bundle(value)
    if bundle is None:
        return None
    for override in overrides:
        data, metadata = override(value)
        bundle = bundle[0] | data, bundle[1] | metadata
    return bundle


def _own_bundle(value: object) -> Bundle | None:
    if type(value) in _PLAIN_TYPES or not _has_own_methods(value):
        special = container_formatters.get(type(value))
        return (special and special(value)) or ({"text/plain": repr(value)}, {})
    if callable(show := getattr(value, "_ipython_display_", None)):
        with suppress(NotImplementedError):  # This is how it asks for the other forms.
            show()
            return None
    for kind, formatter in formatters.items():
        if isinstance(value, kind):
            return formatter(value)

    data, metadata = _ask(value, "_repr_mimebundle_", encode, include=None, exclude=None) or ({}, {})
    for mime_type, method in _METHODS.items():
        if mime_type in data or (mime_type == "image/jpeg" and "image/png" in data):
            continue
        if found := _ask(value, method, _encoder(mime_type)):
            data |= found[0]
            metadata |= found[1]
    if "text/plain" not in data:
        data["text/plain"] = repr(value)
    for kind, annotate in annotators.items():
        if isinstance(value, kind):
            metadata |= annotate(value)
    return data, metadata


def encode(data: Mapping[str, Any], metadata: Mapping[str, Any] | None = None) -> Bundle:
    """Gives a bundle as nbformat stores it: JSON types as plain data, the rest as text, binary in base64."""
    if not isinstance(data, Mapping):
        raise TypeError(f"A MIME bundle must be a dict, not {type(data).__name__}")
    encoded = {key: _encode_value(key, value) for key, value in data.items() if value is not None}
    return encoded, json.loads(to_json(dict(metadata or {}), "The metadata"))


def to_json(value: object, subject: str) -> str:
    """Strict JSON, with numpy's numbers and arrays as Python's. `subject` names the value in the error."""
    try:
        return json.dumps(value, allow_nan=False, default=_from_numpy)
    except TypeError as error:
        raise TypeError(f"{subject} is not JSON: {error}") from None
    except ValueError as error:
        raise ValueError(f"{subject} is not JSON: {error}") from None


def _from_numpy(value: Any) -> object:
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(value, numpy.generic | numpy.ndarray) and value.dtype.kind in "biufUO":
        return value.tolist()
    raise TypeError(f"it holds a value of type {type(value).__name__}")


def _encode_value(mime_type: str, value: object) -> object:
    if mime_type == "application/json" or mime_type.endswith("+json"):
        return json.loads(to_json(value, mime_type))
    if isinstance(value, str):
        return value
    if isinstance(value, bytes | bytearray | memoryview):
        is_text = mime_type.startswith("text/") or mime_type.endswith("+xml")
        return str(value, "utf-8") if is_text else b64encode(value).decode()
    raise TypeError(f"{mime_type} must be str or bytes, not {type(value).__name__}")


def _encoder(mime_type: str) -> Callable[[Any, Any], Bundle]:
    return lambda data, metadata: encode({mime_type: data}, {mime_type: metadata} if metadata else None)


def _has_own_methods(value: object) -> bool:
    """False for a class, whose methods are for its instances, and for a mock or proxy that claims every method."""
    if isinstance(value, type):
        return False
    try:
        return not hasattr(value, "_ipython_canary_method_should_not_exist_")
    except Exception:
        return False


def _ask(value: object, name: str, convert: Callable[[Any, Any], Bundle], **arguments: object) -> Bundle | None:
    """Calls a method that may be missing, and may return None, data, or a pair of data and metadata."""
    try:
        method = getattr(value, name, None)
        answer = method(**arguments) if callable(method) else None
        data, metadata = answer if isinstance(answer, tuple) and len(answer) == 2 else (answer, None)
        return None if data is None else convert(data, metadata)
    except NotImplementedError:
        return None
    except Exception as error:
        print(f"{type(value).__name__}.{name} failed: {type(error).__name__}: {error}", file=sys.stderr)
        return None
