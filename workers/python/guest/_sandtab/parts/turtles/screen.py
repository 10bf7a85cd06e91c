"""A screen's life and frames. turtle.py asks for Tk only in its screens' methods, so those are replaced."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from pathlib import Path
from types import FunctionType
from typing import Any
from weakref import WeakSet

import _sandtab_js as js

from _sandtab import hooks, imports, listeners, parents

from .canvas import CanvasMethods
from .controls import ControlMethods
from .drawing import MOST_CHARS, Drawing
from .events import Events, is_instant

_DESKTOP = (1280, 800)
"""What `setup` takes fractions of."""
_UPDATE_SECONDS = 0.002
"""About what Tk takes for `update()`. A game with no other pause would be too fast to play."""

_turtle: Any = None
_screens: WeakSet[Any] = WeakSet()


def adapt(turtle: Any) -> None:
    global _turtle
    if _turtle is None:
        hooks.after_cell(_after_cell)
        imports.on_scan.append(_before_cell)
        parents.before_flush.append(_show_all)
        listeners.subscribe("sandtab.turtle", _receive)
    _turtle = turtle
    turtle.TurtleScreenBase.__init__ = lambda *_: None
    for methods in (_ScreenMethods, CanvasMethods, ControlMethods):
        extend(turtle.TurtleScreen, methods)
    extend(turtle._Screen, _WindowMethods)
    export(turtle, "_getscreen", "no_animation", "save")


def extend(target: type, methods: type) -> None:
    """Subclasses of the user's own must have the new methods too. A public one keeps its documentation."""
    for name, method in vars(methods).items():
        if isinstance(method, FunctionType):
            if name[0] != "_":
                method.__doc__ = method.__doc__ or getattr(target, name).__doc__
            setattr(target, name, method)


def export(turtle: Any, getter: str, *names: str) -> None:
    """Makes functions of methods, for the screen or the turtle that nobody named."""
    for name in names:

        def function(*arguments: Any, _name: str = name, **options: Any) -> Any:
            return getattr(getattr(turtle, getter)(), _name)(*arguments, **options)

        function.__name__ = function.__qualname__ = name
        function.__doc__ = getattr(turtle.Turtle if getter == "_getpen" else turtle._Screen, name).__doc__
        setattr(turtle, name, function)
        turtle.__all__.append(name)


def _before_cell(modules: list[str]) -> None:
    if "turtle" in modules:
        _start_afresh()


def _after_cell() -> None:
    for screen in list(_screens):
        if js.stopReason():
            screen._events.clear()
        if is_instant():
            screen._events.timers.clear()
        screen._events.is_served = True
        screen._finish_frame()
        screen._events.serve(screen._context)
        if screen._is_done and not screen._events.is_live and screen is _turtle.Turtle._screen:
            _start_afresh()


def _start_afresh() -> None:
    """Turtles that were made before keep their own drawing."""
    if screen := _turtle.Turtle._screen:
        screen._events.clear()
        screen._context.copy().run(_show_where_it_was, screen)
    _turtle.Turtle._screen = _turtle.Turtle._pen = None


def _show_where_it_was(screen: Any) -> None:
    parents.switch_to(parents.run_id.get())
    screen._show()
    parents.switch_to(None)


def _show_all() -> None:
    """What has been drawn must be seen before the code sleeps or asks a question."""
    for screen in list(_screens):
        if screen._is_stale and not screen._is_pausing:
            screen._show()


def _receive(event: Any, _buffers: object) -> None:
    for screen in list(_screens):
        if screen.cv.id == event["id"]:
            screen._events.post(partial(screen._handle, event))
            screen._events.serve(screen._context)


class _WindowMethods:
    def __init__(self: Any) -> None:
        self.cv = Drawing()
        self.canvwidth, self.canvheight = 400, 300
        self.xscale = self.yscale = 1.0
        self._events = Events(self._finish_frame, _turtle.Terminator)
        self._context = copy_context()
        self._is_stale = self._is_changed = self._is_pausing = self._is_done = self._has_keyboard = False
        self._refusal = None
        self._held = None
        # It draws as it sets itself up.
        self.cv.due = float("inf")
        _turtle.TurtleScreen.__init__(self, self.cv)
        self.cv.due = 0.0
        _screens.add(self)

    def setup(self: Any, width: Any = 0.5, height: Any = 0.75, startx: object = None, starty: object = None) -> None:
        sides = zip((width, height), _DESKTOP, strict=True)
        self.cv.size = tuple(
            max(1, int(it * whole if isinstance(it, float) and it <= 1 else it)) for it, whole in sides
        )
        self._update()

    def title(self: Any, titlestring: object) -> None:
        self.cv.title = str(titlestring)
        self._update()

    def bye(self: Any) -> None:
        self._events.clear()
        self._finish_frame()
        self._refusal = _turtle.Terminator()
        if self is _turtle.Turtle._screen:
            _turtle.Turtle._screen = _turtle.Turtle._pen = None

    def exitonclick(self: Any) -> None:
        # A drawing that has nothing more to do needs no click to stay on the page.
        if self._events.is_live:
            self.onclick(lambda _x, _y: self.bye())
        self.mainloop()


class _ScreenMethods:
    # What later versions of Python added.

    @contextmanager
    def _without_animation(self: Any) -> Iterator[None]:
        tracing = self.tracer()
        self.tracer(0)
        try:
            yield
        finally:
            self.tracer(tracing)

    def no_animation(self: Any) -> Any:
        """In `with no_animation():`, nothing is shown until the block ends."""
        return self._without_animation()

    def save(self: Any, filename: str, *, overwrite: bool = False) -> None:
        """Saves the drawing as an SVG file."""
        path = Path(filename)
        if path.suffix != ".svg":
            raise ValueError(f"A drawing is saved as SVG here, so name a file that ends in .svg, and not {path.name}")
        with path.open("w" if overwrite else "x", encoding="utf-8") as file:
            file.write(self._picture())

    def _picture(self: Any) -> Any:
        self._draw_turtles()
        return self.cv.to_svg((self.xscale, self.yscale))

    def register_shape(self: Any, name: str, shape: Any = None) -> None:
        if shape is None or isinstance(shape, str):
            shape = _turtle.Shape("image", self._image(shape or name))
        self._shapes[name] = _turtle.Shape("polygon", shape) if isinstance(shape, tuple | list) else shape

    addshape = register_shape

    # Frames. Turtles are drawn only when a frame is made, and not at each of their moves.

    def update(self: Any) -> None:
        self._update()
        if self._events.is_live and not self._tracing:
            self._pause(_UPDATE_SECONDS)

    def _update(self: Any) -> None:
        if self._refusal:
            raise self._refusal
        self._is_stale = True
        if time.monotonic() >= self.cv.due:
            self._show()
            if self._events.is_live:
                self._pause(0)

    def _pause(self: Any, seconds: float) -> None:
        was_pausing, self._is_pausing = self._is_pausing, True
        try:
            self._events.pause(0 if is_instant() else seconds)
        finally:
            self._is_pausing = was_pausing

    def _finish_frame(self: Any) -> None:
        if self._is_stale or self._is_changed or self.cv.run_id == parents.run_id.get():
            self._show()

    def _show(self: Any) -> None:
        started = time.monotonic()
        self._draw_turtles()
        self._is_stale = self._is_changed = False
        if parents.run_id.get() != self.cv.run_id:
            self._context = copy_context()
            self._events.is_served = False
        handlers = self._events.handlers
        controls = {
            "keys": list(dict.fromkeys(it[1] for it in handlers if it[0] in ("press", "release"))),
            "takesClicks": any(it[0] not in ("press", "release") for it in handlers),
            "wantsFocus": self._has_keyboard,
            "canStop": self._events.is_served and self._events.is_live,
        }
        self.cv.show((self.xscale, self.yscale), controls, started)
        if self.cv.is_full:
            message = f"The drawing is over the limit of {MOST_CHARS // 2**20} MB. Is there a loop that never ends?"
            self._refusal = _turtle.TurtleGraphicsError(message)

    def _draw_turtles(self: Any) -> None:
        tracing, self._tracing = self._tracing, 1
        try:
            for each in self._turtles:
                # One that is being made or cloned lacks these.
                if getattr(each, "turtle", None) and hasattr(each, "stampItems"):
                    if len(each.currentLine) > 1:
                        self._drawline(each.currentLineItem, each.currentLine, each._pencolor, each._pensize)
                    each._drawturtle()
        finally:
            self._tracing = tracing
