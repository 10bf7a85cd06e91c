"""Shows the answers of a case as if typed, in styles by which cases.ts tells them from what the code printed."""

import builtins
import sys

_input = builtins.input


def _echoing_input(prompt: object = "", /) -> str:
    line = sys.stdin.readline()
    if not line:
        sys.stdout.write(str(prompt))
        raise EOFError("EOF when reading a line")
    answer = line.removesuffix("\n")
    sys.stdout.write(f"\x1b[2m{prompt}\x1b[22;1m{answer}\x1b[22m\n")
    return answer


def begin() -> None:
    builtins.input = _echoing_input


def end() -> None:
    builtins.input = _input
