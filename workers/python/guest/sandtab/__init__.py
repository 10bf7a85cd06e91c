"""What Python code in a Sandtab context can ask of it: rich output, forms, the page's functions, and messages."""

from collections.abc import Buffer, Callable, Iterable

from _sandtab import host, listeners
from _sandtab.functions import call, tools
from _sandtab.rich.bundles import to_json
from _sandtab.rich.markup import HTML, Markdown
from _sandtab.rich.publish import clear_output, display

from .forms import UI, Field

__all__ = ["HTML", "UI", "Field", "Markdown", "call", "clear_output", "display", "on", "send", "tools"]


def on(topic: str, listener: listeners.Listener) -> Callable[[], None]:
    """Calls `listener(data, buffers)` for each message that the page sends. Returns the function that unsubscribes."""
    _check_topic("on", topic)
    if not callable(listener):
        raise TypeError(f"on() takes a function to call, not {type(listener).__name__}")
    return listeners.subscribe(topic, listener)


def send(topic: str, data: object = None, buffers: Iterable[Buffer] | None = None) -> None:
    """Hands JSON data, and any binary buffers, to the page's listeners in every tab."""
    _check_topic("send", topic)
    if isinstance(buffers, Buffer | str):
        raise TypeError("send() takes a list of buffers, as in [b'...']")
    host.send(topic, to_json(data, f"The message {topic!r}"), [bytes(memoryview(each)) for each in buffers or ()])


def _check_topic(function: str, topic: object) -> None:
    if not isinstance(topic, str):
        raise TypeError(f"{function}() takes a topic's name, not {type(topic).__name__}")
