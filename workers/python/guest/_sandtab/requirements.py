"""Enough of PEP 508 to follow what a wheel requires. The `packaging` library is itself a package to be fetched."""

import ast
import operator
import os
import platform
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .wheels import PackageError

_CLAUSE = r"(===|==|~=|!=|<=|>=|<|>)\s*([\w.*+!-]+)"
_REQUIREMENT = re.compile(
    rf"""\s* (?P<name>[A-Za-z0-9][\w.-]*+) \s* (?:\[(?P<extras>[^]]*)\])? \s*
    (?: @\s*(?P<url>\S+) | \(? (?P<specifier>(?:\s*{_CLAUSE}\s*,?)*) \)? ) \s* (?:;(?P<marker>.*))?""",
    re.VERBOSE,
)
_VERSION = re.compile(r"v?(?:(\d+)!)?(\d+(?:\.\d+)*)(?:[-_.]?(dev|a|b|rc|post)[-_.]?(\d*))?")
_STAGES = {"dev": -4, "a": -3, "b": -2, "rc": -1, None: 0, "post": 1}
_COMPARISONS: dict[str, Callable[[Any, Any], bool]] = {
    "==": operator.eq, "!=": operator.ne, "<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt,
}  # fmt: skip
_MARKER_OPERATORS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.LtE: "<=",
    ast.GtE: ">=",
    ast.Lt: "<",
    ast.Gt: ">",
    ast.Is: "~=",
}
_ENVIRONMENT = {
    "implementation_name": sys.implementation.name,
    "implementation_version": platform.python_version(),
    "os_name": os.name,
    "platform_machine": "wasm32",
    "platform_python_implementation": "CPython",
    "platform_system": "Emscripten",
    "python_full_version": platform.python_version(),
    "python_version": "{}.{}".format(*sys.version_info),
    "sys_platform": sys.platform,
}


def normalize(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.strip()).lower()


@dataclass(frozen=True)
class Requirement:
    name: str
    extras: frozenset[str]
    specifier: str
    url: str | None
    marker: str | None

    @classmethod
    def parse(cls, text: str) -> Requirement:
        match = _REQUIREMENT.fullmatch(text)
        if not match:
            raise PackageError(f"{text!r} is not a requirement. Give a name, as in numpy or numpy>=2, or a .whl file.")
        extras = frozenset(map(normalize, match["extras"].split(","))) if match["extras"] else frozenset()
        return cls(normalize(match["name"]), extras, (match["specifier"] or "").strip(), match["url"], match["marker"])

    def accepts(self, version: str) -> bool:
        return all(_satisfies(version, *clause) for clause in re.findall(_CLAUSE, self.specifier))

    def applies(self, extras: frozenset[str] = frozenset()) -> bool:
        """`extras` are those that were asked of the package which has this requirement."""
        if not self.marker:
            return True
        try:
            tree = ast.parse(self.marker.strip().replace("~=", " is ").replace("===", "=="), mode="eval").body
            return any(_holds(tree, _ENVIRONMENT | {"extra": extra}) for extra in ("", *extras))
        except SyntaxError, KeyError:
            raise PackageError(f"The requirement of {self.name} has an invalid marker: {self.marker}") from None


def _holds(node: ast.expr, environment: dict[str, str]) -> bool:
    match node:
        case ast.BoolOp(op=op, values=values):
            return (all if isinstance(op, ast.And) else any)(_holds(value, environment) for value in values)
        case ast.Compare(left=left, ops=[op], comparators=[right]):
            a, b = (
                environment.get(side.id, "") if isinstance(side, ast.Name) else str(getattr(side, "value", ""))
                for side in (left, right)
            )
            if isinstance(op, ast.In | ast.NotIn):
                return (a in b) == isinstance(op, ast.In)
            symbol = _MARKER_OPERATORS[type(op)]
            if _VERSION.match(a) and _VERSION.match(b):
                return _satisfies(a, symbol, b)
            return _COMPARISONS[symbol](normalize(a), normalize(b))
    raise SyntaxError


def _satisfies(version: str, symbol: str, bound: str) -> bool:
    have, want = _VERSION.match(version.lower()), _VERSION.match(bound.lower())
    if symbol == "===" or not have or not want:
        return (version == bound) != (symbol == "!=")
    if symbol == "~=":
        return _satisfies(version, ">=", bound) and _satisfies(version, "==", want[2].rpartition(".")[0] + ".*")
    if bound.endswith(".*"):
        length = want[2].count(".") + 1
        return (_release(have)[:length] == _release(want)[:length]) == (symbol == "==")
    return _COMPARISONS[symbol](_order(have), _order(want))


def _release(version: re.Match[str]) -> list[int]:
    numbers = [int(number) for number in version[2].split(".")]
    return numbers + [0] * (8 - len(numbers))


def _order(version: re.Match[str]) -> tuple[int, list[int], int, int]:
    return int(version[1] or 0), _release(version), _STAGES[version[3]], int(version[4] or 0)
