"""What a screen asks of Tk's events and dialogs."""

from collections.abc import Callable
from typing import Any


class ControlMethods:
    def mainloop(self: Any) -> None:
        self._is_done = True
        self._finish_frame()
        self._events.run()

    def _listen(self: Any) -> None:
        self._has_keyboard = self._is_stale = True

    def _ontimer(self: Any, function: Callable[[], object], milliseconds: float) -> None:
        self._events.after(milliseconds / 1000, function)

    def _bind(self: Any, event: tuple[object, ...], function: object, add: object = False) -> None:
        self._events.bind(event, function, add)
        self._is_changed = True

    def _onkeypress(self: Any, function: object, key: object = None) -> None:
        self._bind(("press", "" if key is None else str(key)), function)

    def _onkeyrelease(self: Any, function: object, key: object) -> None:
        self._bind(("release", str(key)), function)

    def _onscreenclick(self: Any, function: object, button: int = 1, add: object = None) -> None:
        self._bind(("down", button, None), function, add)

    def _onclick(
        self: Any, item: Any, function: object, button: int = 1, add: object = None, kind: str = "down"
    ) -> None:
        for number in item if isinstance(item, list) else [item]:
            self._bind((kind, button, number), function, add)

    def _onrelease(self: Any, item: Any, function: object, button: int = 1, add: object = None) -> None:
        self._onclick(item, function, button, add, "up")

    def _ondrag(self: Any, item: Any, function: object, button: int = 1, add: object = None) -> None:
        self._onclick(item, function, button, add, "drag")

    def _handle(self: Any, event: dict[str, Any]) -> None:
        """A key goes by several names, and only the handlers of the first that has any are called."""
        kind, handlers = event["kind"], self._events.handlers
        if kind == "stop":
            self.bye()
        elif kind in ("press", "release"):
            for handler in next((it for name in [*event["names"], ""] if (it := handlers.get((kind, name)))), ()):
                handler()
        else:
            x, y, button = event["x"] / self.xscale, -event["y"] / self.yscale, event["button"]
            if kind == "down":
                bound = {it[2] for it in handlers if len(it) == 3}
                under = (it for it in reversed(self.cv.items.items()) if it[0] in bound)
                self._held = next((number for number, it in under if it.covers(x, y, self.xscale, self.yscale)), None)
            for target in dict.fromkeys([self._held, None]):
                for handler in handlers.get((kind, button, target), ()):
                    handler(x, y)

    def textinput(self: Any, title: str, prompt: str) -> str | None:
        self._finish_frame()
        try:
            return input(f"{prompt or title} ")
        except EOFError:
            return None

    def numinput(
        self: Any,
        title: str,
        prompt: str,
        default: float | None = None,
        minval: float | None = None,
        maxval: float | None = None,
    ) -> float | None:
        while (answer := self.textinput(title, prompt if default is None else f"{prompt} [{default}]")) is not None:
            try:
                number = float(answer.strip() or ("" if default is None else default))
            except ValueError:
                print("That is not a number.")
                continue
            if minval is not None and number < minval:
                print(f"The least that is allowed is {minval}.")
            elif maxval is not None and number > maxval:
                print(f"The most that is allowed is {maxval}.")
            else:
                return number
        return None
