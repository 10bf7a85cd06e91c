"""Python learns its time zone and language as it starts, and a shared image was started on another machine."""

import _imp
import os
import time

import _sandtab_js as js


def adopt() -> None:
    """Call it in each new copy of a shared image."""
    os.environ["LANG"] = f"{js.language().replace('-', '_', 1)}.UTF-8"
    assert time.__spec__ is not None
    fresh = _imp.create_builtin(time.__spec__)
    _imp.exec_builtin(fresh)
    vars(time).update({name: vars(fresh)[name] for name in ("timezone", "altzone", "daylight", "tzname")})
