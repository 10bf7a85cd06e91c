"""The few places where ipywidgets counts on IPython's shell or on ipykernel."""

import sys
from contextlib import suppress
from types import ModuleType, SimpleNamespace
from typing import Any

from traitlets import TraitError

from _sandtab import errors
from _sandtab.rich import figures, publish

from . import capture


def connect(ipywidgets: ModuleType) -> None:
    output = ipywidgets.Output
    output.__enter__, output.__exit__ = capture.enter, capture.leave
    output.append_display_data = _append_display_data
    widget, interaction, links = (
        sys.modules[f"ipywidgets.widgets.{name}"] for name in ("widget", "interaction", "widget_link")
    )
    _link_in_kernel(links.Link, links.DirectionalLink)
    # With no shell, a callback's exception goes to a logger that drops it.
    shell = SimpleNamespace(showtraceback=_show_traceback)
    vars(widget).update(get_ipython=lambda: shell)
    vars(interaction).update(get_ipython=lambda: shell, show_inline_matplotlib_plots=figures.show_open_figures)


def _link_in_kernel(link: Any, one_way: type) -> None:
    """Follows `jslink` here. Each view has its own frame, and links in several would pull against each other."""
    open_link = link.open

    def open_and_follow(self: Any) -> None:
        def follow(source: tuple[Any, str], target: tuple[Any, str]) -> None:
            def copy(_: object) -> None:
                with suppress(TraitError):
                    if self.comm:
                        target[0].set_trait(target[1], getattr(*source))

            copy(None)
            source[0].observe(copy, source[1])

        open_link(self)
        follow(self.source, self.target)
        if not isinstance(self, one_way):
            follow(self.target, self.source)

    link.open = open_and_follow


def _append_display_data(self: Any, display_object: object) -> None:
    """Adds an object to the outputs, in the richest forms that it has."""
    with self:
        publish.display(display_object)


def _show_traceback() -> None:
    if error := sys.exception():
        errors.print_exception(error)
