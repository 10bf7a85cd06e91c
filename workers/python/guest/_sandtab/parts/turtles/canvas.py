"""What a screen asks of Tk's canvas."""

from collections.abc import Sequence
from typing import Any

from .svg import Font, Picture, Point, paint


class CanvasMethods:
    def _createpoly(self: Any) -> Any:
        return self.cv.add("polygon")

    def _createline(self: Any) -> Any:
        return self.cv.add("line")

    def _createimage(self: Any, _image: object) -> Any:
        return self.cv.add("image")

    def _drawpoly(
        self: Any,
        number: int,
        points: Sequence[Point],
        fill: str | None = None,
        outline: str | None = None,
        width: float | None = None,
        top: bool = False,
    ) -> None:
        item = self.cv.change(number, top)
        item.points = tuple(points)
        item.fill = item.fill if fill is None else fill
        item.outline = item.outline if outline is None else outline
        item.width = item.width if width is None else float(width)
        self._is_changed = True

    def _drawline(
        self: Any,
        number: int,
        points: Sequence[Point] | None = None,
        fill: str | None = None,
        width: float | None = None,
        top: bool = False,
    ) -> None:
        if points is None:
            self.cv.change(number, top)
        else:
            self._drawpoly(number, points, fill, None, width, top)

    def _drawimage(self: Any, number: int, position: Point, picture: Picture | None) -> None:
        item = self.cv.change(number)
        item.points, item.picture = (position,), picture or None
        self._is_changed = True

    def _setbgpic(self: Any, number: int, picture: Picture | None) -> None:
        self._drawimage(number, (0, 0), picture)
        self._update()

    def _write(self: Any, position: Point, text: str, align: str, description: object, colour: str) -> Any:
        font = Font(description)
        share = {"left": 1, "center": 0.5, "right": 0}[align]
        item = self.cv.change(number := self.cv.add("text"))
        vars(item).update(points=(position,), text=text, align=align, font=font, fill=colour)
        self._is_changed = True
        if self._tracing:
            self._is_stale = True
        return number, position[0] + share * max(map(font.width_of, text.split("\n"))) / self.xscale

    def _delete(self: Any, number: int | str) -> None:
        self._is_changed = True
        if number == "all":
            self.cv.items.clear()
            self._events.handlers.clear()
        else:
            self.cv.items.pop(number, None)

    def _type(self: Any, number: int) -> Any:
        item = self.cv.items.get(number)
        return item and item.kind

    def _blankimage(self: Any) -> None:
        return None

    def _image(self: Any, path: str) -> Picture:
        picture = self.cv.pictures[path] = Picture(path)
        return picture

    def _iscolorstring(self: Any, colour: str) -> bool:
        return paint(colour) is not None

    def _bgcolor(self: Any, colour: str | None = None) -> Any:
        if colour is None:
            return self.cv.background
        self.cv.background = colour
        return self._update()

    # Sizes.

    def _window_size(self: Any) -> Any:
        return self.cv.size

    def _setscrollregion(self: Any, left: float, top: float, right: float, bottom: float) -> None:
        self.cv.centre = ((left + right) / 2, (top + bottom) / 2)

    def _rescale(self: Any, _x_factor: float, _y_factor: float) -> None:
        """Items are scaled as they are shown."""

    def _resize(self: Any, width: int | None = None, height: int | None = None, colour: str | None = None) -> Any:
        """There are no scroll bars, so a canvas that is larger than the window is shown whole."""
        if (width, height, colour) == (None, None, None):
            return self.canvwidth, self.canvheight
        self.canvwidth, self.canvheight = width or self.canvwidth, height or self.canvheight
        self.cv.least_size = (int(width or 0), int(height or 0))
        return self.bgcolor(colour or self.cv.background)
