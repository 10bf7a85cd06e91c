"""%time and %timeit."""

import ast
import gc
import itertools
import math
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from .invocation import Invocation

_LEAST_RUN_SECONDS = 0.2
_option = re.compile(r"-(?:(?P<key>[nrp])\s*(?P<number>\d+)|(?P<flags>[oq]+))(?:\s+|$)")
_TIMED_LOOP = """
def timed_loop(_loops, _clock):
    _started = _clock()
    for _loop in _loops:
        pass
    return _clock() - _started
"""


@dataclass(repr=False)
class TimeitResult:
    loops: int
    all_runs: list[float]
    precision: int

    def __post_init__(self) -> None:
        self.repeat = len(self.all_runs)
        self.timings = [seconds / self.loops for seconds in self.all_runs]
        self.best, self.worst = min(self.timings), max(self.timings)
        self.average = math.fsum(self.timings) / self.repeat
        self.stdev = math.sqrt(math.fsum((timing - self.average) ** 2 for timing in self.timings) / self.repeat)

    def __str__(self) -> str:
        mean, spread = (format_duration(seconds, self.precision) for seconds in (self.average, self.stdev))
        runs, loops = _count(self.repeat, "run"), _count(self.loops, "loop")
        return f"{mean} ± {spread} per loop (mean ± std. dev. of {runs}, {loops} each)"

    def __repr__(self) -> str:
        return f"<TimeitResult : {self}>"


@contextmanager
def stopwatch() -> Iterator[None]:
    """A browser has no clock for CPU time, so there is only wall time to report."""
    started = time.perf_counter()
    yield
    print(f"Wall time: {format_duration(time.perf_counter() - started)}")


def timeit(call: Invocation) -> TimeitResult | None:
    """%timeit [-n loops] [-r runs] [-p digits] [-q] [-o] statement: times it over many loops.

    -q prints nothing and -o returns the result. %%timeit times the cell, after any setup code on its first line.
    """
    numbers, flags, code = {"r": 7, "p": 3}, "", call.line
    while option := _option.match(code):
        if option["key"]:
            numbers[option["key"]] = int(option["number"])
        flags += option["flags"] or ""
        code = code[option.end() :]
    if 0 in numbers.values():
        raise call.error("-n, -r and -p must be at least 1")

    measure = _compile_loop(call, code)
    loops = numbers.get("n") or next(
        10**power for power in itertools.count() if measure(10**power) >= _LEAST_RUN_SECONDS
    )
    result = TimeitResult(loops, [measure(loops) for _ in range(numbers["r"])], numbers["p"])
    if "q" not in flags:
        print(result)
    return result if "o" in flags else None


def format_duration(seconds: float, precision: int = 3) -> str:
    if seconds >= 60:
        minutes, rest = divmod(round(seconds), 60)
        return f"{minutes}min {rest}s"
    seconds = float(f"{seconds:.{precision}g}")
    unit, scale = next((pair for pair in (("s", 1), ("ms", 1e3), ("μs", 1e6)) if seconds * pair[1] >= 1), ("ns", 1e9))
    return f"{seconds * scale:.{max(precision, 3)}g} {unit}"


def _compile_loop(call: Invocation, code: str) -> Callable[[int], float]:
    """Splices syntax trees, where the timeit module splices text, so that errors keep the cell's line numbers."""
    filename = call.caller.f_code.co_filename
    setup, body = [], call.parse(code, is_body=False).body
    if call.cell is not None:
        setup, body = body, call.parse(call.cell, is_body=True).body
    if not body:
        raise call.error("there is no code to time")
    compile(ast.Module(setup + body, []), filename, "exec")  # Refuses a return or a break, which would end the loop.

    template: Any = ast.parse(_TIMED_LOOP)
    function = template.body[0]
    function.body[1].body = body
    function.body[:0] = setup
    defined: dict[str, Any] = {}
    exec(compile(template, filename, "exec"), call.names(), defined)

    def measure(loops: int) -> float:
        was_collecting = gc.isenabled()
        gc.disable()
        try:
            return float(defined["timed_loop"](itertools.repeat(None, loops), time.perf_counter))
        finally:
            if was_collecting:
                gc.enable()

    return measure


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
