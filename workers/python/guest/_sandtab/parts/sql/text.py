"""Reads as much of SQL as a cell needs: its statements, the names that it mentions, and its parameters."""

import re
import sqlite3
import string
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

_TOKEN = re.compile(
    r"""(?P<skipped>--[^\n]*|/\*.*?(?:\*/|\Z)|\s+)|'(?:[^']|'')*'|"(?:[^"]|"")*"|`(?:[^`]|``)*`|\[[^]]*]
    |:?[\w$\x80-\U0010ffff]+|.""",
    re.DOTALL | re.VERBOSE,
)
_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_DESCRIBERS = ("table_info", "pragma_table_info")
_BEFORE_WILDCARD = frozenset({"select", "distinct", "all", "returning", ",", "."})


def folded(name: str) -> str:
    """SQLite ignores the case of a name's ASCII letters, and of no others."""
    return name.translate(_LOWER)


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _tokens(sql: str) -> list[re.Match[str]]:
    return [token for token in _TOKEN.finditer(sql) if not token["skipped"]]


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"`[":
        return token
    return token[1:-1] if token[0] == "[" else token[1:-1].replace(token[0] * 2, token[0])


@dataclass
class Statement:
    sql: str
    line: int

    @property
    def words(self) -> list[str]:
        """Its tokens, with no quotes."""
        return [_unquoted(token[0]) for token in _tokens(self.sql)]

    @property
    def described_tables(self) -> list[str]:
        """Those whose columns it asks for with `table_info`."""
        words = self.words
        return [
            words[place + 2]
            for place, word in enumerate(words[:-3])
            if folded(word) in _DESCRIBERS and words[place + 1 : place + 4 : 2] == ["(", ")"]
            if folded(word) == "table_info" or _tokens(self.sql)[place + 2][0][0] == "'"
        ]

    @property
    def time_cast(self) -> str | None:
        """A type of dates or times to which it casts. SQLite takes any name that it does not know for a number's."""
        openers = [""]
        for before, token in pairwise(["", *(folded(token[0]) for token in _tokens(self.sql))]):
            if token == "(":
                openers.append(before)
            elif token == ")" and len(openers) > 1:
                openers.pop()
            elif before == "as" and openers[-1] == "cast" and token.startswith(("date", "time")):
                return token.upper()
        return None

    def with_parameters(self, replace: Callable[[str, bool], str]) -> str:
        """`replace` gets each `:name` without the colon, and whether a bracket opens just before it."""
        parts, end, previous = [], 0, ""
        for token in _tokens(self.sql):
            if token[0][0] == ":" and len(token[0]) > 1:
                parts += [self.sql[end : token.start()], replace(token[0][1:], previous == "(")]
                end = token.end()
            previous = token[0]
        return "".join(parts) + self.sql[end:]


def statements(script: str) -> Iterator[Statement]:
    """A semicolon inside a trigger ends nothing."""
    start, line, counted = None, 1, 0
    for token in [*_tokens(script), None]:
        if start is None and token and token[0] != ";":
            start = token.start()
            line, counted = line + script.count("\n", counted, start), start
        if start is None:
            continue
        if token is None or (token[0] == ";" and sqlite3.complete_statement(script[start : token.end()])):
            yield Statement(script[start : token.start() if token else None], line)
            start = None


class Mentions:
    """Tells which columns a script may read, so that no other need be copied."""

    def __init__(self, script: str) -> None:
        tokens = [folded(token[0]) for token in _tokens(script)]
        self._names = {*map(_unquoted, tokens)}
        pairs = [*pairwise(tokens)]
        has_wildcard = any(token == "*" and before in _BEFORE_WILDCARD for before, token in pairs)
        # `x IN table` reads a column without naming it.
        reads_a_table = any(before == "in" and token != "(" and token[0] != ":" for before, token in pairs)
        self.takes_all = has_wildcard or reads_a_table or any(word in self._names for word in ("natural", *_DESCRIBERS))

    def __contains__(self, name: str) -> bool:
        return folded(name) in self._names
