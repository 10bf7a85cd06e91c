"""Shows values as a notebook has asked IPython to: by `%precision`, `_repr_pretty_` or a registered printer."""

from typing import Any

from _sandtab.rich.bundles import Bundle, encode


def forms_of(display_formatter: Any, value: object) -> Bundle:
    """Leaves out what nobody asked for, so that loading IPython does not by itself change how a value looks."""
    data, metadata = {}, {}
    for mime_type, formatter in display_formatter.formatters.items():
        if _is_registered(formatter, value) or (mime_type == "text/plain" and _wants_pretty(formatter, value)):
            data[mime_type] = answer = formatter(value)
            if isinstance(answer, tuple):
                data[mime_type], metadata[mime_type] = answer
    return encode(data, metadata)


def _is_registered(formatter: Any, value: object) -> bool:
    try:
        printer = formatter.lookup(value)
    except KeyError:
        return False
    return formatter.format_type != "text/plain" or not getattr(printer, "__module__", "").startswith("IPython.")


def _wants_pretty(formatter: Any, value: object) -> bool:
    return formatter.float_format != "%r" or hasattr(type(value), "_repr_pretty_")
