"""zip, with the options that notebooks use. It adds to an archive that exists, replacing members of the same name."""

import argparse
import os
import sys
import zipfile
from fnmatch import fnmatch
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser("zip")
    parser.add_argument("archive", type=Path)
    parser.add_argument("paths", nargs="+", type=Path)
    parser.add_argument("-x", nargs="+", default=[], metavar="excluded")
    for flag in "jqr":
        parser.add_argument(f"-{flag}", action="count")
    options = parser.parse_intermixed_args()
    target = options.archive if options.archive.suffix else options.archive.with_suffix(".zip")
    found = [it for path in options.paths for it in [path, *(sorted(path.rglob("*")) if options.r else ())]]
    added = {
        zipfile.ZipInfo.from_file(path, path.name if options.j else None, strict_timestamps=False).filename: path
        for path in found
        if path.name and path.resolve() != target.resolve() and not (options.j and path.is_dir())
        if not any(fnmatch(str(path), pattern) for pattern in options.x)
    }
    draft = target.with_name(f".{target.name}.partial")
    with zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        if target.exists():
            with zipfile.ZipFile(target) as old:
                for member in old.infolist():
                    if member.filename not in added:
                        archive.writestr(member, old.read(member))
        for name, path in added.items():
            archive.write(path, name)
            if not options.q:
                print(f"  adding: {name}")
    os.replace(draft, target)


if __name__ == "__main__":
    try:
        main()
    except (OSError, zipfile.BadZipFile) as error:
        sys.exit(f"zip: {error}")
