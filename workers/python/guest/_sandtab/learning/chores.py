"""The guest's half of the chores in workers/python/learning/chores.ts."""

from importlib import import_module
from typing import Any

from _sandtab import learning


async def perform(job: dict[str, Any]) -> object:
    if job["kind"] == "study":
        return import_module(".study", __package__).study(job["modules"])
    opening = import_module(".opening", __package__)
    try:
        if job["kind"] == "survey":
            return opening.survey(job["code"], job.get("folder"), job["sought"], job["cells"])
        return await opening.replay(job["cells"], job["exitCode"])
    except Exception:  # The cell then runs where it is, and reports its own faults.
        return None
    finally:
        learning.count_from_here()
