"""The guest's half of workers/python/carrying.ts."""

from typing import Any

from .packing import Packing
from .unpacking import Unpacking

_under_way: list[Packing | Unpacking] = []


async def perform(job: dict[str, Any]) -> object:
    if job["do"] == "begin":
        _under_way.append((Packing if job["packs"] else Unpacking)(job["path"]))
        return await _under_way[0].begin()
    if job["do"] == "take":
        _under_way[0].take(job["step"])
        return None
    return _under_way.pop().end(job.get("surroundings", {}))
