"""Runs `!` lines without a shell or processes. It understands quotes, globs, `|`, `&&` and `;`."""

import glob
import re
import shlex
import sys
from collections.abc import Callable, Iterable, Iterator

from . import file_commands, pip
from .file_commands import CommandError
from .invocation import Invocation

_DISCARD = re.compile(r"\s(?:2>&1|(?P<stream>[12&]?)>\s*/dev/null)")
_token = re.compile(r"""\#.*|&&|\|\||[|;&]|(?:[^\s|;&'"\\]|\\.|'[^']*'|"(?:[^"\\]|\\.)*")++|(?P<unclosed>\S)""")
_python = re.compile(r"(?:.*/)?python[\d.]*")


class Lines(list[str]):
    """What `lines = !command` gives: a list, with IPython's shorthands for joining it."""

    @property
    def n(self) -> str:
        return "\n".join(self)

    @property
    def s(self) -> str:
        return " ".join(self)


async def system(call: Invocation) -> None:
    """!command: runs ls, cat, head, tail, pwd or pip."""
    await _run(call.expanded(), sys.stdout.write)


async def alias(call: Invocation) -> None:
    """The same as the ! command of that name."""
    await _run(f"{call.name} {call.expanded()}", sys.stdout.write)


async def lines_of(call: Invocation) -> Lines:
    """lines = !command: gives the command's output as a list."""
    written: list[str] = []
    await _run(call.expanded(), written.append)
    return Lines("".join(written).splitlines())


async def _run(line: str, write: Callable[[str], object]) -> None:
    """A command that fails says why on stderr, ends the line and lets the cell go on. A failed install raises."""
    is_quiet = any(match["stream"] in ("", "1", "&") for match in _DISCARD.finditer(line))
    try:
        for pipeline in _parse(_DISCARD.sub("", line)):
            text: Iterable[str] = ()
            for words in pipeline:
                text = await _start(words, text)
            for part in text:
                if not is_quiet:
                    write(part)
    except CommandError as error:
        print(error, file=sys.stderr)
    except OSError as error:
        print(f"{error.filename}: {error.strerror}", file=sys.stderr)


async def _start(words: list[str], piped: Iterable[str]) -> Iterable[str]:
    if words[1:3] == ["-m", "pip"] and (words[0] == sys.executable or _python.fullmatch(words[0])):
        words = words[2:]
    name, *arguments = words
    if name in ("pip", "pip3"):
        return await pip.pip(arguments)
    if name not in file_commands.PROGRAMS:
        hint = " Use %run for a script." if _python.fullmatch(name) else " Use %cd." if name == "cd" else ""
        known = ", ".join(file_commands.PROGRAMS)
        raise CommandError(f"{name} is unavailable: Sandtab has no shell, and runs only {known} and pip.{hint}")
    return file_commands.PROGRAMS[name](arguments, piped)


def _parse(line: str) -> Iterator[list[list[str]]]:
    """Gives each pipeline, as the words of its commands."""
    pipeline: list[list[str]] = [[]]
    for match in _token.finditer(line):
        token = match[0]
        if match["unclosed"]:
            raise CommandError(f"The command has an unclosed {token}")
        if token in ("||", "&") or re.match(r"\d?[<>]|`|\$\(", token):
            raise CommandError(f"{token} is unavailable: Sandtab has no shell, and understands only |, && and ;")
        if token in ("&&", ";"):
            yield [words for words in pipeline if words]
            pipeline = [[]]
        elif token == "|":
            pipeline.append([])
        elif not token.startswith("#"):
            pipeline[-1] += _expand(token)
    yield [words for words in pipeline if words]


def _expand(token: str) -> list[str]:
    [word] = shlex.split(token)
    is_pattern = word == token and any(sign in word for sign in "*?[")
    return (sorted(glob.glob(word)) if is_pattern else []) or [word]
