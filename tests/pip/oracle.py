"""Answers with `packaging`, the library that pip uses. Reads the cases as JSON, and prints the answers as JSON."""

import json
import sys

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

ENVIRONMENT = {
    "implementation_name": "cpython",
    "implementation_version": "3.14.2",
    "os_name": "posix",
    "platform_machine": "wasm32",
    "platform_python_implementation": "CPython",
    "platform_release": "5.0.3",
    "platform_system": "Emscripten",
    "platform_version": "#1",
    "python_full_version": "3.14.2",
    "python_version": "3.14",
    "sys_platform": "emscripten",
}


def answer(text, versions):
    try:
        requirement = Requirement(text)
    except InvalidRequirement:
        return None
    marker = requirement.marker
    return {
        "name": canonicalize_name(requirement.name),
        "extras": sorted({canonicalize_name(extra) for extra in requirement.extras}),
        "location": requirement.url,
        "accepts": [version for version in versions if requirement.specifier.contains(version, prereleases=True)],
        "applies": [not marker or marker.evaluate(ENVIRONMENT | {"extra": extra}) for extra in ("", "my-extra")],
    }


cases = json.load(sys.stdin)
json.dump([answer(text, cases["versions"]) for text in cases["requirements"]], sys.stdout)
