"""DejaVu, the font that scripts written for Linux count on. It is a package, fetched when code first speaks of it."""

import os
from contextlib import suppress

from . import wheels

# scripts/vite/fonts.ts makes the package, which puts its files where Debian has them.
PACKAGE = "sandtab_font_dejavu"
FOLDER = "/usr/share/fonts/truetype/dejavu"


def is_due(source: str) -> bool:
    """Code often looks for a font before it asks a library to open one. matplotlib's "DejaVu Sans" is its own."""
    return any(it in source for it in ("/usr/share/fonts", "DejaVuSans", "DejaVuSerif")) and not os.path.isdir(FOLDER)


async def fetch() -> None:
    """A failure is left to whatever opens the font."""
    with suppress(wheels.PackageError):
        await wheels.install_modules([PACKAGE])
