"""Lets the libraries that take a font file find DejaVu by its name, and fetches it if no code has spoken of it."""

import os
import re
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from inspect import signature
from typing import Any

from _sandtab import fonts

_NAME = re.compile(r"(DejaVu(?:Sans|Serif)[\w-]*)(\.ttf)?")


def adapt_pillow(module: Any) -> None:
    module.truetype = _finding(module.truetype, "font")


def adapt_reportlab(module: Any) -> None:
    module.TTFOpenFile = _finding(module.TTFOpenFile, "fn")


def adapt_fpdf(module: Any) -> None:
    module.FPDF.add_font = _finding(module.FPDF.add_font, "fname")


def _finding(function: Callable[..., Any], parameter: str) -> Callable[..., Any]:
    parameters = signature(function)

    @wraps(function)
    def with_dejavu(*args: Any, **options: Any) -> Any:
        given = parameters.bind(*args, **options)
        if parameter in given.arguments:
            given.arguments[parameter] = _located(given.arguments[parameter])
        return function(*given.args, **given.kwargs)

    return with_dejavu


def _located(font: object) -> object:
    """As Pillow does on Linux, it goes by the file's name if nothing is at the path."""
    if not isinstance(font, str | bytes | os.PathLike) or os.path.exists(font):
        return font
    if not (name := _NAME.fullmatch(os.path.basename(os.fsdecode(font)))):
        return font
    import_module(fonts.PACKAGE)
    path = f"{fonts.FOLDER}/{name[1]}.ttf"
    return path if os.path.exists(path) else font
