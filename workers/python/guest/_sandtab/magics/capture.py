"""%%capture."""

import io
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field

from _sandtab.rich.bundles import Bundle
from _sandtab.rich.publish import capture_displays, publish_display_data

from .invocation import Invocation


@dataclass
class CapturedOutput:
    stdout: str = ""
    stderr: str = ""
    outputs: list[Bundle] = field(default_factory=list, repr=False)

    def show(self) -> None:
        sys.stdout.write(self.stdout)
        sys.stderr.write(self.stderr)
        for bundle in self.outputs:
            publish_display_data(*bundle)

    __call__ = show


@contextmanager
def capturing(call: Invocation) -> Iterator[None]:
    options, names = call.arguments(long=("no-stdout", "no-stderr", "no-display"))
    if len(names) > 1 or not all(name.isidentifier() for name in names):
        raise call.error("give at most one variable name")
    captured, stdout, stderr = CapturedOutput(), io.StringIO(), io.StringIO()
    with ExitStack() as stack:
        if "--no-stdout" not in options:
            stack.enter_context(redirect_stdout(stdout))
        if "--no-stderr" not in options:
            stack.enter_context(redirect_stderr(stderr))
        if "--no-display" not in options:
            stack.enter_context(capture_displays(captured.outputs))
        try:
            yield
        finally:
            captured.stdout, captured.stderr = stdout.getvalue(), stderr.getvalue()
            call.caller.f_globals.update(dict.fromkeys(names, captured))
