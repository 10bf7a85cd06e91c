"""The file commands. Each takes its arguments and the lines piped to it, and gives its output bit by bit."""

import getopt
import os
import re
import stat
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice


class CommandError(Exception):
    """The message is all that the user sees."""


def ls(arguments: list[str], piped: Iterable[str]) -> Iterator[str]:
    options, paths = _options("ls", arguments, "1aAdFhlrSt")

    def listing(folder: str, names: list[str]) -> Iterator[str]:
        entries = [(name, os.lstat(os.path.join(folder, name))) for name in sorted(names)]
        if "-t" in options or "-S" in options:
            entries.sort(key=lambda entry: -(entry[1].st_mtime if "-t" in options else entry[1].st_size))
        for name, info in reversed(entries) if "-r" in options else entries:
            mark = "/" if "-F" in options and stat.S_ISDIR(info.st_mode) else ""
            yield f"{_details(info, '-h' in options) if '-l' in options else ''}{name}{mark}\n"

    folders = [path for path in paths or ["."] if os.path.isdir(path) and "-d" not in options]
    yield from listing("", list(set(paths) - set(folders)))
    for folder in folders:
        if len(paths) > 1:
            yield f"{folder}:\n"
        shows_hidden = "-a" in options or "-A" in options
        yield from listing(folder, [name for name in os.listdir(folder) if shows_hidden or not name.startswith(".")])


def cat(arguments: list[str], piped: Iterable[str]) -> Iterator[str]:
    options, paths = _options("cat", arguments, "n")
    lines = (line for path in paths for line in _read(path)) if paths else piped
    for number, line in enumerate(lines, 1):
        yield f"{number:6}\t{line}" if options else line


def excerpt(name: str, arguments: list[str], piped: Iterable[str]) -> Iterator[str]:
    """head or tail."""
    spelled_out = [
        f"-n{word[1:]}" if re.fullmatch(r"-\d+", word) and before != "-n" else word
        for before, word in zip(["", *arguments], arguments, strict=False)
    ]
    options, paths = _options(name, spelled_out, "n:")
    count = options.get("-n", "10")
    if not re.fullmatch(r"\+?[0-9]{1,9}", count):
        raise CommandError(f"{name}: -n takes a number of lines, not {count}")
    for path in paths or [""]:
        lines = _read(path) if paths else piped
        if len(paths) > 1:
            yield f"==> {path} <==\n"
        if name == "head":
            yield from islice(lines, int(count))
        elif count.startswith("+"):
            yield from islice(lines, max(int(count) - 1, 0), None)
        else:
            yield from deque(lines, int(count))


PROGRAMS: dict[str, Callable[[list[str], Iterable[str]], Iterable[str]]] = {
    "ls": ls,
    "cat": cat,
    "head": partial(excerpt, "head"),
    "tail": partial(excerpt, "tail"),
    "pwd": lambda arguments, piped: [os.getcwd() + "\n"],
}


def _options(name: str, arguments: list[str], known: str) -> tuple[dict[str, str], list[str]]:
    try:
        options, words = getopt.gnu_getopt(arguments, known)
    except getopt.GetoptError as error:
        raise CommandError(f"{name}: {error.msg}. In Sandtab it takes -{known.replace(':', '')}.") from None
    return dict(options), words


def _read(path: str) -> Iterator[str]:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        yield from file


def _details(info: os.stat_result, rounds_size: bool) -> str:
    size = str(info.st_size)
    if rounds_size and info.st_size >= 1024:
        power = (info.st_size.bit_length() - 1) // 10
        size = f"{info.st_size / 1024**power:.1f}{' KMG'[power]}"
    return f"{stat.filemode(info.st_mode)} {size:>10} {time.strftime('%b %d %H:%M', time.localtime(info.st_mtime))} "
