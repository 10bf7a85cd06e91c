"""A turtle's moves, in time that does not grow with the drawing, and what later versions of Python added."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .events import is_instant
from .screen import export, extend

_POINTS_IN_A_LINE = 128
"""Only the newest line is written again for each frame."""


def adapt(turtle: Any) -> None:
    vector, undo_move = turtle.Vec2D, turtle.RawTurtle._undogoto
    new_vector = tuple.__new__

    def go(self: Any, distance: float) -> None:
        (x, y), (across, up) = self._position, self._orient
        self._goto(new_vector(vector, (x + across * distance, y + up * distance)))

    def rotate(self: Any, angle: float) -> Any:
        """The same sums as today's Python does, so that a walk ends on the very same numbers."""
        angle = math.radians(angle)
        (x, y), cosine, sine = self, math.cos(angle), math.sin(angle)
        return new_vector(vector, (x * cosine - y * sine, y * cosine + x * sine))

    def undo_goto(self: Any, entry: tuple[Any, ...]) -> None:
        """An entry has the lengths of the line and of the list of items, where turtle.py expects copies."""
        start, end, modes, (number, line, points, items) = entry
        line = line[:points]
        undo_move(
            self, (start, end, modes, (number, line, line if points > 1 else [(0, 0)] * 2, {*self.items[:items]}))
        )

    vector.rotate = rotate
    vector.__abs__ = lambda self: math.hypot(*self)
    turtle.RawTurtle._go, turtle.RawTurtle._undogoto = go, undo_goto
    extend(turtle.TNavigator, _NavigatorMethods)
    extend(turtle.RawTurtle, _TurtleMethods)
    export(turtle, "_getpen", "teleport", "fill", "poly")


@contextmanager
def _between(begin: Callable[[], object], end: Callable[[], object]) -> Iterator[None]:
    begin()
    try:
        yield
    finally:
        end()


class _NavigatorMethods:
    def teleport(self: Any, x: float | None = None, y: float | None = None, *, fill_gap: bool = False) -> None:
        """Moves the turtle at once, and draws nothing."""
        here = self._position
        self._position = type(here)(here[0] if x is None else x, here[1] if y is None else y)


class _TurtleMethods:
    def teleport(self: Any, x: float | None = None, y: float | None = None, *, fill_gap: bool = False) -> None:
        """Moves the turtle at once, and draws no line. A fill ends here and begins again there, unless `fill_gap`."""
        was_down, breaks_fill = self.isdown(), self.filling() and not fill_gap
        self.penup()
        if breaks_fill:
            self.end_fill()
        _NavigatorMethods.teleport(self, x, y)
        self.pen(pendown=was_down)
        if breaks_fill:
            self.begin_fill()

    def fill(self: Any) -> Any:
        """In `with fill():`, the shape that is drawn is filled."""
        return _between(self.begin_fill, self.end_fill)

    def poly(self: Any) -> Any:
        """In `with poly():`, the corners that are passed are recorded for `get_poly`."""
        return _between(self.begin_poly, self.end_poly)

    def _goto(self: Any, end: Any) -> None:
        screen, line, is_filling = self.screen, self.currentLine, self._fillpath is not None
        # On a desktop it is Tk that refuses text, as from `goto(input(), 0)`.
        try:
            math.isfinite(end[0] + end[1])
        except TypeError:
            raise TypeError(f"A position must be two numbers, and not {end[0]!r} and {end[1]!r}") from None
        if self.undobuffer:
            modes = (self._drawing, self._pencolor, self._pensize, is_filling)
            self.undobuffer.push(
                ("go", self._position, end, modes, (self.currentLineItem, line, len(line), len(self.items)))
            )
        if self._speed and screen._tracing == 1 and not is_instant():
            self._glide(end)
            line, is_filling = self.currentLine, self._fillpath is not None
        if self._drawing:
            line.append(end)
        if is_filling:
            self._fillpath.append(end)
        if self._creatingPoly:
            self._poly.append(end)
        self._position = end
        if len(line) > _POINTS_IN_A_LINE:
            self._newLine()
        self._update()

    def _glide(self: Any, end: Any) -> None:
        """At the pace that turtle.py sets. A stop on the way leaves the turtle where it was."""
        screen, start = self.screen, self._position
        way = end - start
        pixels = math.hypot(way[0] * screen.xscale, way[1] * screen.yscale)
        hops = 1 + int(pixels / (3 * 1.1**self._speed * self._speed))
        try:
            for hop in range(1, hops):
                self._position = start + way * (hop / hops)
                if self._drawing:
                    screen._drawline(self.drawingLineItem, (start, self._position), self._pencolor, self._pensize, True)
                self._update()
        finally:
            self._position = start
            screen._drawline(self.drawingLineItem, (), "")

    def _update(self: Any) -> None:
        """Tk's delay is left out at `speed(0)`, unless a game may be relying on it."""
        screen = self.screen
        if not screen._tracing:
            screen._is_changed = True
            return
        screen._update()
        if screen._tracing == 1 and (self._speed or screen._events.handlers):
            screen._pause(screen._delayvalue / 1000)
