"""tar: create, list or extract, with gzip, bzip2 or xz."""

import argparse
import os
import sys
import tarfile
from typing import Any

_COMPRESSIONS = {"z": "gz", "j": "bz2", "J": "xz"}


def main(argv: list[str]) -> None:
    parser = argparse.ArgumentParser("tar")
    parser.add_argument("paths", nargs="*")
    parser.add_argument("-f", default="-", metavar="archive")
    parser.add_argument("-C", default=".", metavar="folder")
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
        archive.add(path)
    if options.v:
        print(*archive.getnames(), sep="\n", file=sys.stderr if options.f == "-" else sys.stdout)


def _read(archive: tarfile.TarFile, options: argparse.Namespace) -> None:
    wanted = tuple(f"{path.rstrip('/')}/" for path in options.paths)
    for member in archive:
        if not wanted or f"{member.name}/".startswith(wanted):
            if options.t or options.v:
                print(member.name + "/" * member.isdir())
            if options.x:
                archive.extract(member)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (OSError, tarfile.TarError) as error:
        sys.exit(f"tar: {error}")
