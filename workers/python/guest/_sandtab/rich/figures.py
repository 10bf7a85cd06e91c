"""Joins matplotlib to the cell's output, once something imports it."""

import io
import sys
from typing import Any
from weakref import WeakSet

from _sandtab import hooks

from .bundles import Bundle, encode, formatters
from .publish import display

BACKEND = "module://_sandtab.rich.inline_backend"

_MIME_TYPES = {"png": "image/png", "retina": "image/png", "jpeg": "image/jpeg", "svg": "image/svg+xml"}
_format = "png"
_shown: WeakSet[Any] = WeakSet()


def install() -> None:
    hooks.after_import("matplotlib", lambda _: use_inline())
    hooks.after_import("matplotlib.figure", lambda module: formatters.update({module.Figure: _render}))
    hooks.after_cell(show_open_figures)


def use_inline() -> None:
    if matplotlib := sys.modules.get("matplotlib"):
        matplotlib.use(BACKEND)


def set_format(*names: str) -> None:
    """Chooses the first of the named formats that a page can show. Notebooks often list PDF too."""
    global _format
    usable = [name for name in names if name in _MIME_TYPES]
    if not usable:
        raise ValueError(f"Figures can be shown as {', '.join(_MIME_TYPES)}, not as {', '.join(names)}")
    _format = usable[0]


def figure_of(value: object) -> object:
    """The figure behind what plotting calls return (axes, an array of them, a seaborn grid), or else the value."""
    module = sys.modules.get("matplotlib.figure")
    if module is None:
        return value
    is_array = isinstance(value, sys.modules["numpy"].ndarray) and value.dtype == object
    figure = getattr(next(value.flat, None) if is_array else value, "figure", None)  # type: ignore[attr-defined]
    return figure if isinstance(figure, module.Figure) else value


def show(figure: Any) -> None:
    """Shows a figure, unless it is blank or has not changed since this cell showed it."""
    is_blank = figure.get_children() == [figure.patch]
    if not is_blank and (figure.stale or figure not in _shown):
        display(figure)


def show_open_figures() -> None:
    """Shows and closes pyplot's figures. Those of a backend that the user chose, such as Agg, are left alone."""
    backend = sys.modules.get(BACKEND.removeprefix("module://"))
    if backend is None:
        return
    managers = backend.open_managers()
    try:
        for manager in managers:
            manager.show()
    finally:
        # A figure that cannot be drawn is closed too, or it would fail again after every later cell.
        for manager in managers:
            manager.close()
        _shown.clear()


def _render(figure: Any) -> Bundle:
    is_retina = _format == "retina"
    image = io.BytesIO()
    try:
        figure.canvas.print_figure(
            image,
            format="png" if is_retina else _format,
            dpi=figure.dpi * (2 if is_retina else 1),
            bbox_inches="tight",
        )
    finally:
        figure.stale = False
        _shown.add(figure)
    metadata = {}
    if is_retina:
        header = image.getvalue()
        metadata["image/png"] = {
            "width": int.from_bytes(header[16:20]) // 2,
            "height": int.from_bytes(header[20:24]) // 2,
        }
    return encode({"text/plain": repr(figure), _MIME_TYPES[_format]: image.getvalue()}, metadata)
