"""Carries a context's variables from one build of Sandtab to another, as a parcel of pickles.

The old build packs the parcel and the new one unpacks it, so its form is a stored format. It is the pickles, an index
in JSON, and the size of that in four bytes. The pickles call the functions of `rebuild` by name: add to those, but
never change or remove one.

Each variable has a pickle of its own, so that it can fail alone. A second pickle follows it, which lists the objects in
it that have an identity. A later variable that shares one gives its place in that list as a persistent id.

`packing` and `unpacking` each have `begin`, `take` and `end`. The host calls `take` once for each step that `begin`
lists, and starts again without a step that hangs or ends the worker.
"""

from collections.abc import Callable
from typing import NotRequired, TypedDict

INDEX_SIZE_BYTES = 4

extras: dict[str, Callable[[], bytes]] = {}
"""By name, what gives the users' data that one of our features holds. After an upgrade, it gives what was held."""


class Step(TypedDict):
    name: str
    kind: str
    isSlow: NotRequired[bool]


class Entry(TypedDict):
    name: str
    kind: str
    """The name of its type, or nothing for a plain value that needs no step."""
    at: int
    lends: bool
    """Whether a later variable shares one of its objects."""
