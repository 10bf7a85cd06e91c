"""openpyxl looks for Pillow only as it is imported, so this has it fetched when a picture is first added."""

from importlib import import_module
from typing import Any


def adapt(module: Any) -> None:
    open_image = module._import_image

    def fetch_and_open(image: object) -> object:
        module.PILImage = import_module("PIL.Image")
        return open_image(image)

    module._import_image = fetch_and_open
