"""Lets matplotlib draw Chinese, Japanese and Korean, with a font that is fetched when a text first needs it."""

import logging
import re
import warnings
from importlib import import_module
from pathlib import Path
from typing import Any

# Each font is a package that the page serves, by its module. scripts/vite/fonts.ts makes them.
_FONTS = {
    "sandtab_font_hangul": re.compile("[\u1100-\u11ff\u3130-\u318f\uac00-\ud7af]"),
    "sandtab_font_han": re.compile("[\u2e80-\u312f\u3190-\u9fff\uf900-\ufaff\ufe30-\ufe4f\uff00-\uffef]"),
}
# Notebooks name whichever font their author's desktop had. Ours takes its place, so its absence is no news.
_DESKTOP_FONTS = re.compile(
    "Hei|Song|SimSun|Kai|PingFang|Gothic|Mincho|Meiryo|Hiragino|Nanum|CJK|Source Han|Noto Sans [SKJT][CRP]|Unicode MS"
)

_paths: dict[str, str] = {}


def adapt(text_module: Any) -> None:
    font_manager = import_module("matplotlib.font_manager")
    find_fonts, lay_out = font_manager.FontManager._find_fonts_by_props, text_module.Text._get_layout

    def find_with_ours(*args: Any, **options: Any) -> list[str]:
        return [*find_fonts(*args, **options), *_paths.values()]

    def lay_out_with_fonts(text: Any, *args: Any, **options: Any) -> Any:
        for module, script in _FONTS.items():
            if module not in _paths and (signs := script.findall(text.get_text())):
                paths = find_fonts(font_manager.fontManager, text.get_fontproperties())
                fonts = [font_manager.get_font(path) for path in paths]
                if not all(any(font.get_char_index(ord(sign)) for font in fonts) for sign in signs):
                    _load(module)
        return lay_out(text, *args, **options)

    font_manager.FontManager._find_fonts_by_props = find_with_ours
    text_module.Text._get_layout = lay_out_with_fonts
    logging.getLogger(font_manager.__name__).addFilter(lambda record: not _DESKTOP_FONTS.search(record.getMessage()))


def _load(module: str) -> None:
    try:
        folder = Path(import_module(module).__path__[0])
    except ModuleNotFoundError as error:
        warnings.warn(f"The font for this text could not be fetched. {error}", stacklevel=1)
    else:
        _paths[module] = str(folder / "font.ttf")
