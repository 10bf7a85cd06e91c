"""The things on a drawing, as SVG. Each element is a line of its own, which src/render/drawing relies on."""

import json
import re
import struct
from base64 import b64encode
from collections.abc import Sequence
from functools import cache
from html import escape
from pathlib import Path
from typing import Any
from zlib import crc32

type Point = Sequence[float]

_NAMES: dict[str, str] = json.loads(Path(__file__).with_name("colours.json").read_bytes())
_NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_ANCHORS = {"left": "start", "center": "middle", "right": "end"}
_PIXELS_PER_POINT = 4 / 3
_LINE_HEIGHT = 1.15
_DESCENT = 0.22


@cache
def paint(colour: str) -> str | None:
    """SVG's word for a colour of Tk's, or None if Tk has no such colour."""
    if match := re.fullmatch(r"#((?:[\da-fA-F]{3}){1,4})", colour):
        digits, step = match[1], len(match[1]) // 3
        return colour if step < 3 else "#" + "".join(digits[at : at + 2] for at in range(0, 3 * step, step))
    name = colour.lower().replace(" ", "").replace("grey", "gray")
    if level := re.fullmatch(r"gray(\d\d?|100)", name):
        return "#" + f"{int(int(level[1]) * 2.55 + 0.5):02x}" * 3
    return _NAMES.get(name) if colour else "none"


class Picture:
    """A GIF or PNG file, which is what Tk reads."""

    def __init__(self, path: str) -> None:
        data = Path(path).read_bytes()
        if data.startswith(b"GIF8") and len(data) >= 10:
            kind, (self.width, self.height) = "gif", struct.unpack_from("<HH", data, 6)
        elif data.startswith(b"\x89PNG") and len(data) >= 24:
            kind, (self.width, self.height) = "png", struct.unpack_from(">II", data, 16)
        else:
            raise ValueError(f"{path} is not a GIF or PNG image")
        self.id = f"turtle-{crc32(data):x}"
        place = f'x="{-self.width / 2}" y="{-self.height / 2}" width="{self.width}" height="{self.height}"'
        self.svg = f'<image id="{self.id}" {place} href="data:image/{kind};base64,{b64encode(data).decode()}"/>'


class Font:
    def __init__(self, description: Any) -> None:
        """Takes Tk's `(family, size, style…)`, or the same as a string."""
        if isinstance(description, str):
            description = re.split(r" +(?=-?\d)|(?<=\d) +", description.strip(), maxsplit=2)
        family, size, *styles = description if len(description) > 1 else (*description, 10)
        self.family = re.sub(r"[^\w -]", "", str(family))
        self.pixels = -float(size) if float(size) < 0 else (float(size) or 10) * _PIXELS_PER_POINT
        self.is_fixed = bool(re.search("courier|mono|consol", self.family, re.IGNORECASE))
        self.styles = " ".join(map(str, styles)).split()

    def width_of(self, text: str) -> float:
        """An estimate, since the page chooses the font."""
        if self.is_fixed:
            return len(text) * 0.6 * self.pixels
        ems = sum(
            0.28 if it in " !',.:;Ifijlt|" else 0.85 if it in "MWmw" else 0.68 if it.isupper() else 0.55 for it in text
        )
        return ems * self.pixels * (1.07 if "bold" in self.styles else 1)

    def attributes(self) -> str:
        generic = "monospace" if self.is_fixed else "serif" if "times" in self.family.lower() else "sans-serif"
        optional = {"bold": "font-weight", "italic": "font-style", "underline": "text-decoration"}
        styles = "".join(f' {name}="{style}"' for style, name in optional.items() if style in self.styles)
        return f'''font-family="'{self.family}', {generic}" font-size="{self.pixels:.1f}"{styles}'''


class Item:
    """Its points are the turtle's own, and are scaled as they are written. `svg` is None while it is out of date."""

    points: Sequence[Point] = ()
    fill = outline = text = ""
    width: float = 1
    align = "left"
    font: Font | None = None
    picture: Picture | None = None
    svg: str | None = ""

    def __init__(self, kind: str) -> None:
        self.kind = kind

    def write(self, x_scale: float, y_scale: float) -> str:
        self.svg = self._written(x_scale, -y_scale) if self.points else ""
        return self.svg

    def _written(self, x_scale: float, y_scale: float) -> str:
        if self.kind in ("text", "image"):
            x, y = self.points[0][0] * x_scale, self.points[0][1] * y_scale
            if self.font:
                return self._as_text(self.font, x, y)
            return f'<use href="#{self.picture.id}" x="{x:.1f}" y="{y:.1f}"/>\n' if self.picture else ""
        if not self.fill and not self.outline:
            return ""
        # One call for all the numbers takes half the time of one for each point.
        numbers = tuple([it for x, y in self.points for it in (x * x_scale, y * y_scale)])
        points = (("%.1f,%.1f " * len(self.points)) % numbers)[:-1]
        if self.kind == "line":
            return f'<polyline points="{points}" stroke="{paint(self.fill)}" stroke-width="{self.width or 1:g}"/>\n'
        colours = f'fill="{paint(self.fill)}" stroke="{paint(self.outline)}"'
        return f'<polygon points="{points}" {colours} stroke-width="{self.width:g}"/>\n'

    def _as_text(self, font: Font, x: float, y: float) -> str:
        """The last line stands on the turtle's position."""
        lines = _NOT_IN_XML.sub("", self.text).expandtabs().split("\n")
        style = f'text-anchor="{_ANCHORS[self.align]}" fill="{paint(self.fill)}" {font.attributes()}'
        rises = ((_DESCENT + _LINE_HEIGHT * row) * font.pixels for row in reversed(range(len(lines))))
        return "".join(
            f'<text x="{x - 1:.1f}" y="{y - rise:.1f}" {style}>{escape(line, quote=False)}</text>\n'
            for line, rise in zip(lines, rises, strict=True)
            if line
        )

    def covers(self, x: float, y: float, x_scale: float, y_scale: float) -> bool:
        """Whether a click there is on it. Its bounding box counts, with a little to spare for a finger."""
        if not self.points or not (self.picture or self.fill or self.outline):
            return False
        half_width, half_height = (self.picture.width / 2, self.picture.height / 2) if self.picture else (3, 3)
        xs, ys = [it[0] * x_scale for it in self.points], [it[1] * y_scale for it in self.points]
        is_level = min(ys) - half_height <= y * y_scale <= max(ys) + half_height
        return is_level and min(xs) - half_width <= x * x_scale <= max(xs) + half_width
