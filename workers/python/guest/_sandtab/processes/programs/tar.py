"""tar: create, list or extract, with gzip, bzip2 or xz."""

import argparse
import os
import sys
import tarfile
from fnmatch import fnmatch
from typing import Any

_COMPRESSIONS = {"z": "gz", "j": "bz2", "J": "xz"}


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser("tar")
    parser.add_argument("paths", nargs="*")
    parser.add_argument("-f", default="-", metavar="archive")
    parser.add_argument("-C", default=".", metavar="folder")
    parser.add_argument("--exclude", action="append", default=[], metavar="pattern")
    parser.add_argument("--strip-components", type=int, default=0, metavar="count")
    for flag in "ctxvzjJ":
        parser.add_argument(f"-{flag}", action="store_true")
    # The first word may leave out its dash, and may have its `f` anywhere.
    if argv and argv[0].isalpha():
        argv = ["-" + "".join(sorted(argv[0], key="f".__eq__)), *argv[1:]]
    options = parser.parse_intermixed_args(argv)
    if options.c + options.t + options.x != 1:
        parser.error("give one of -c, -t and -x")
    compression = "".join(name for flag, name in _COMPRESSIONS.items() if getattr(options, flag))
    mode: Any = f"w|{compression}" if options.c else "r|*"
    standard = sys.stdout.buffer if options.c else sys.stdin.buffer
    name, stream = (None, standard) if options.f == "-" else (options.f, None)
    with tarfile.open(name, mode, stream) as archive:
        os.chdir(options.C)
        (_create if options.c else _read)(archive, options)


def _create(archive: tarfile.TarFile, options: argparse.Namespace) -> None:
    for path in options.paths:
        archive.add(path, filter=lambda member: None if _is_excluded(member, options) else member)
    if options.v:
        print(*archive.getnames(), sep="\n", file=sys.stderr if options.f == "-" else sys.stdout)


def _read(archive: tarfile.TarFile, options: argparse.Namespace) -> None:
    wanted = tuple(f"{path.rstrip('/')}/" for path in options.paths)
    for member in archive:
        if (not wanted or f"{member.name}/".startswith(wanted)) and not _is_excluded(member, options):
            if options.t or options.v:
                print(member.name + "/" * member.isdir())
            if options.x and (name := _stripped(member.name, options)):
                target = _stripped(member.linkname, options) if member.islnk() else member.linkname
                archive.extract(member.replace(name=name, linkname=target, deep=False))


def _is_excluded(member: tarfile.TarInfo, options: argparse.Namespace) -> bool:
    """A pattern may match from any folder of the path on, and leaves out all that is below its match."""
    return any(fnmatch(f"/{member.name}/", f"*/{pattern.strip('/')}/*") for pattern in options.exclude)


def _stripped(path: str, options: argparse.Namespace) -> str:
    return "/".join(path.split("/")[options.strip_components :])


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (OSError, tarfile.TarError) as error:
        sys.exit(f"tar: {error}")
