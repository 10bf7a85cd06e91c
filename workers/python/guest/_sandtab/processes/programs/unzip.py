"""unzip, with the options that notebooks use. Nobody can be asked, so it replaces files unless `-n` is given."""

import argparse
import os
import shutil
import sys
import zipfile
from fnmatch import fnmatch


def main() -> None:
    parser = argparse.ArgumentParser("unzip")
    parser.add_argument("archive")
    parser.add_argument("members", nargs="*")
    parser.add_argument("-d", default="", metavar="folder")
    parser.add_argument("-x", nargs="+", default=[], metavar="excluded")
    for flag in "jlnopq":
        parser.add_argument(f"-{flag}", action="count")
    options = parser.parse_intermixed_args()
    path = options.archive if os.path.exists(options.archive) else options.archive.removesuffix(".zip") + ".zip"
    with zipfile.ZipFile(path) as archive:
        chosen = [it for it in archive.infolist() if _matches(it, options.members or ["*"])]
        if options.members and not chosen:
            sys.exit(f"unzip: nothing in {path} matches {' '.join(options.members)}")
        if not options.q and not options.p:
            print(f"Archive:  {path}")
        for member in chosen:
            if not _matches(member, options.x):
                _take(archive, member, options)


def _matches(member: zipfile.ZipInfo, patterns: list[str]) -> bool:
    return any(fnmatch(member.filename, pattern) for pattern in patterns)


def _take(archive: zipfile.ZipFile, member: zipfile.ZipInfo, options: argparse.Namespace) -> None:
    if options.l:
        print(f"{member.file_size:9}  {member.filename}")
    elif options.p:
        shutil.copyfileobj(archive.open(member), sys.stdout.buffer)
    elif not (options.j and member.is_dir()):
        if options.j:
            member.filename = os.path.basename(member.filename)
        target = os.path.join(options.d, member.filename)
        if options.n and os.path.exists(target):
            return
        archive.extract(member, options.d or None)
        if not options.q:
            print(f"   creating: {target}" if member.is_dir() else f"  inflating: {target}")


if __name__ == "__main__":
    try:
        main()
    except (OSError, zipfile.BadZipFile) as error:
        sys.exit(f"unzip: {error}")
