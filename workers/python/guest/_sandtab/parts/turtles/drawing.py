"""A turtle's window: the items on it, and the display that shows them."""

import os
import time
from itertools import count
from typing import Any

import _sandtab_js as js

from _sandtab import host, parents

from .svg import Item, Picture, paint

MIME_TYPE = "application/vnd.sandtab.turtle+json"
MOST_CHARS = 16 * 2**20

_FRAME_SECONDS = 1 / 60
_REST_PER_WORK = 5
"""After a frame, the code has this many times as long as the frame took before the next is made."""
_STYLE = 'fill="none" fill-rule="evenodd" stroke-linecap="round" stroke-linejoin="round" xml:space="preserve"'


class Drawing:
    def __init__(self) -> None:
        self.id = os.urandom(8).hex()
        self.items: dict[int, Item] = {}
        """From the bottom to the top."""
        self.pictures: dict[str, Picture] = {}
        self.background = "white"
        self.title = ""
        self.size = (640, 600)
        self.least_size = (0, 0)
        self.centre = (0.0, 0.0)
        self.due = 0.0
        """When the next frame may be made."""
        self.run_id: int | None = -1
        self.is_full = False
        self._numbers = count(1)
        self._scales = (1.0, 1.0)
        self._clear_count = -1
        self._shown: dict[str, Any] = {}

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"The turtle's canvas has no {name}, since it is an SVG drawing here and not Tk's")

    def add(self, kind: str) -> int:
        self.items[number := next(self._numbers)] = Item(kind)
        return number

    def change(self, number: int, top: bool = False) -> Item:
        """As in Tk, a change to an item that has been deleted does nothing."""
        item = self.items.get(number)
        if item is None:
            return Item("line")
        if top:
            self.items[number] = self.items.pop(number)
        item.svg = None
        return item

    def show(self, scales: tuple[float, float], controls: dict[str, Any], started: float) -> None:
        """Each run that draws gets a display of its own, which then follows the drawing."""
        svg = self.to_svg(scales)
        self.is_full = len(svg) > MOST_CHARS
        data = {
            "image/svg+xml": svg,
            "text/plain": f"<turtle drawing: {self.title}>" if self.title else "<turtle drawing>",
            MIME_TYPE: {"id": self.id, "title": self.title, **controls},
        }
        run_id = parents.run_id.get()
        is_there = run_id == self.run_id and (run_id != parents.latest or js.clearCount() == self._clear_count)
        is_news = data != self._shown or (run_id == self.run_id and not is_there)
        if is_news and not self.is_full:
            self.run_id, self._clear_count = run_id, js.clearCount()
            if is_there:
                host.update_display(f"{self.id}-{run_id}", data, {})
            else:
                host.display(data, {"display_id": f"{self.id}-{run_id}"})
        self._shown = data
        now = time.monotonic()
        self.due = max(started + _FRAME_SECONDS, now + (now - started) * _REST_PER_WORK)

    def to_svg(self, scales: tuple[float, float]) -> str:
        if scales != self._scales:
            self._scales = scales
            for item in self.items.values():
                item.svg = None
        width, height = map(max, self.size, self.least_size, strict=True)
        left, top = self.centre[0] - width / 2, self.centre[1] - height / 2
        size = f'width="{width}" height="{height}"'
        box = f'viewBox="{left:g} {top:g} {width} {height}"'
        return "".join(
            [
                f'<svg xmlns="http://www.w3.org/2000/svg" {size} {box} {_STYLE}>\n',
                f"<defs>\n{''.join(f'{it.svg}\n' for it in self.pictures.values())}</defs>\n" if self.pictures else "",
                f'<rect x="{left:g}" y="{top:g}" {size} fill="{paint(self.background)}"/>\n',
                *[it.write(*scales) if it.svg is None else it.svg for it in self.items.values()],
                "</svg>",
            ]
        )
