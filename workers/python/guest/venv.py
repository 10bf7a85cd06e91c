"""The standard library's `venv`, which Pyodide leaves out. An environment here shares the context's packages."""

import argparse
import os
import shlex
import shutil
import sys
from pathlib import Path

# Only what is exported lasts from one call of `exec` to the next.
_ACTIVATE = """# Source this file. The environment has the same packages as the rest of this Sandtab context.
deactivate() {{
    PATH="${{_OLD_VIRTUAL_PATH:-$PATH}}"
    unset _OLD_VIRTUAL_PATH VIRTUAL_ENV VIRTUAL_ENV_PROMPT
    [ "${{1:-}}" = nondestructive ] || unset -f deactivate
}}
deactivate nondestructive
export -f deactivate
export _OLD_VIRTUAL_PATH="$PATH" VIRTUAL_ENV={folder} VIRTUAL_ENV_PROMPT={prompt}
export PATH="$VIRTUAL_ENV/bin:$PATH"
"""


def create(
    env_dir: str | os.PathLike[str],
    system_site_packages: bool = False,
    clear: bool = False,
    symlinks: bool = False,
    with_pip: bool = False,
    prompt: str | None = None,
    upgrade_deps: bool = False,
) -> None:
    """Only `clear` and `prompt` change anything."""
    folder = Path(os.path.abspath(env_dir))
    if clear and folder.exists():
        for entry in folder.iterdir():
            (shutil.rmtree if entry.is_dir() and not entry.is_symlink() else os.remove)(entry)
    scripts = folder / "bin"
    scripts.mkdir(parents=True, exist_ok=True)
    version = sys.version.split()[0]
    (folder / "pyvenv.cfg").write_text(f"home = /usr/bin\ninclude-system-site-packages = true\nversion = {version}\n")
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text("*\n")
    names = {"folder": shlex.quote(str(folder)), "prompt": shlex.quote(prompt or folder.name)}
    (scripts / "activate").write_text(_ACTIVATE.format(**names))
    for name in ("python", "python3", "pip", "pip3"):
        # An environment from another machine has links here, which must not be written through.
        (scripts / name).unlink(missing_ok=True)
        (scripts / name).write_text(f'#!/bin/sh\nexec /usr/bin/{name} "$@"\n')
        (scripts / name).chmod(0o755)


def main(args: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser("python -m venv", description=__doc__)
    parser.add_argument("folders", metavar="ENV_DIR", nargs="+")
    parser.add_argument("--prompt")
    for flag in ("clear", "copies", "symlinks", "system-site-packages", "upgrade", "upgrade-deps", "without-pip"):
        parser.add_argument(f"--{flag}", action="store_true")
    options = parser.parse_args(args)
    for folder in options.folders:
        try:
            create(folder, clear=options.clear, prompt=options.prompt)
        except OSError as error:
            raise SystemExit(f"Error: {error}") from None


if __name__ == "__main__":
    main()
