"""The forms at which a session pauses. The page checks them, and the answers to them."""

from collections.abc import Iterable
from typing import Any


class Field:
    """One input of a form.

    `type` is "text", "textarea", "number", "checkbox", "select" or "multiselect". The last two need `options`.
    """

    def __init__(
        self,
        name: str,
        type: str = "text",
        label: str | None = None,
        *,
        default: object = None,
        options: Iterable[str] | None = None,
        min: float | None = None,
        max: float | None = None,
        step: float | None = None,
        unit: str | None = None,
        help: str | None = None,
        required: bool | None = None,
    ) -> None:
        if isinstance(options, str):
            raise TypeError(f"The options of field {name!r} must be a list of strings, not one string")
        self.name = name
        self.type = type
        self.label = name if label is None else label
        self.default = default
        self.options = None if options is None else list(options)
        self.min = min
        self.max = max
        self.step = step
        self.unit = unit
        self.help = help
        self.required = required

    def to_dict(self) -> dict[str, Any]:
        return _given(self)

    def __repr__(self) -> str:
        return f"Field({', '.join(f'{key}={value!r}' for key, value in self.to_dict().items())})"


class UI:
    """A form. In a session, `answers = yield UI(...)` waits for it and gives a dict of answers by field name."""

    def __init__(self, title: str, fields: Iterable[Field] = (), caption: str | None = None) -> None:
        self.title = title
        self.fields = list(fields)
        self.caption = caption
        for field in self.fields:
            if not isinstance(field, Field):
                raise TypeError(f"The fields of form {title!r} must be Field objects, not {type(field).__name__}")

    def to_dict(self) -> dict[str, Any]:
        return _given(self) | {"fields": [field.to_dict() for field in self.fields]}

    def __repr__(self) -> str:
        return f"UI({self.title!r}, {self.fields!r})"


def _given(part: Field | UI) -> dict[str, Any]:
    return {key: value for key, value in vars(part).items() if value is not None}
