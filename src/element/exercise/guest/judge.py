"""Watches one check as it runs, and finds the first way in which the answer failed it.

A finding is a dict with a `kind`, which verdicts.ts puts into words.
"""

import ast
import builtins
import inspect
import json
import operator
import re
import reprlib
import sys
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from typing import Any

type Finding = dict[str, str]

_COMPARISONS: dict[str, Callable[[Any, Any], Any]] = {
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "is": operator.is_,
    "is not": operator.is_not,
    "in": lambda item, items: item in items,
    "not in": lambda item, items: item not in items,
}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "in": "has", "not in": "lacks"}
_PLAIN = (int, float, complex, str, bytes, list, tuple, dict, set, frozenset, range, bool, type(None))
_show = reprlib.Repr(maxlist=30, maxtuple=30, maxset=30, maxdict=15, maxstring=400, maxother=400, maxlong=100).repr

_names = vars(sys.modules["__main__"])
_before: dict[str, Any] = {}
_patches = ExitStack()
_starter = ""
_decides = False
_note: Finding = {"kind": "wrong"}
_findings: list[Finding] = []
_test_failures: list[Finding] = []
_tests_run: int | None = None
"""None until a test runner has been started."""
_classes_run: set[type] = set()
_doctest_flags = 0
_has_searched_docstrings = False


class _Message:
    """Marks an AssertionError as the check's own, and not the answer's."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding

    def __str__(self) -> str:
        return self.finding.get("text", "")


def begin(check: str, decides: bool, starter: str, given: dict[str, str], execution_count: int) -> str:
    """Gives the check its variables, and returns it. `end` undoes that, and whatever else the check assigns."""
    global _before, _starter, _decides
    _before, _starter, _decides = _names.copy(), starter, decides
    _names.pop("_exit_code", None)
    _names.update(given, _result=vars(builtins)["Out"].get(execution_count))
    # Both are slow to import. Tests that get past this are caught by what their runner prints.
    if "unittest" in sys.modules or "test" in check.lower():
        _watch_unittest()
    if "doctest" in sys.modules or re.search(r"doctest|run_examples", check):
        _watch_doctest()
    return check


def end(has_raised: bool) -> str:
    """As JSON: the first `finding`, if any, and whether the check `decides` what its tests' outcome means."""
    _patches.close()
    status = _names.get("_exit_code")
    for name in _names.keys() - _before.keys():
        del _names[name]
    _names.update(_before)
    if status and not _decides:
        _findings.append({"kind": "wrong"})
    if has_raised and (finding := _own_finding(getattr(sys, "last_exc", None))):
        _findings.append(finding)
    if _tests_run == 0 and not _decides and not has_raised:
        _test_failures.append({"kind": "no-tests"})
    findings = _findings if _decides else _test_failures + _findings
    return json.dumps({"finding": next(iter(findings), None), "decides": _decides})


def _own_finding(error: BaseException | None) -> Finding | None:
    is_own = isinstance(error, AssertionError) and error.args and isinstance(error.args[0], _Message)
    return error.args[0].finding if error and is_own else None


def _finding_of(error: BaseException) -> Finding:
    if isinstance(error, AssertionError):
        return _own_finding(error) or {"kind": "message", "text": str(error)}
    return {"kind": "error", "name": type(error).__name__, "message": str(error)}


# What the rewritten check calls.


def own_message(message: object) -> _Message:
    return _Message({"kind": "message", "text": str(message)})


def explain() -> _Message:
    return _Message(_note)


def argument(name: str, value: object) -> str:
    return text if type(value) in _PLAIN and len(text := _show(value)) <= 60 else name


def call_text(function: str, *arguments: str) -> str:
    return f"{function}({', '.join(arguments)})"


def compare(sign: str, left_text: str | None, left: object, right_text: str | None, right: object) -> bool:
    """An operand with no text is a constant."""
    if _COMPARISONS[sign](left, right):
        return True
    is_expected = left_text is None or re.match(r"expect|want|correct", left_text)
    is_got = right_text in ("_output", "_result", "_code")
    if right_text is not None and (is_expected or is_got):
        sign, left_text, left, right = _MIRRORED.get(sign, sign), right_text, right, left
    return _fail(sign, left_text, left, _show(right))


def close(is_close: Any, text: str | None, got: object, other: str | None, expected: object, /, **options: Any) -> bool:
    if is_close(got, expected, **options):
        return True
    return _fail("==", text, got, _show(expected)) if text else _fail("==", other, expected, _show(got))


def truth(expected: str, text: str | None, value: object) -> bool:
    return str(bool(value)) == expected or _fail("==", text, value, expected)


def _fail(sign: str, text: str | None, got: object, expected: str) -> bool:
    global _note
    _note = {"kind": "differs", "sign": sign, "code": text, "got": _show(got), "expected": expected} if text else {}
    _note.setdefault("kind", "wrong")
    return False


def last(value: object) -> None:
    """The check's last expression may be its verdict."""
    if type(value).__name__ == "bool" and not value:  # numpy's has the same name.
        _findings.append({"kind": "wrong"})


def command_ended(outcome: object) -> None:
    """For a command whose status the check does not look at."""
    if getattr(outcome, "returncode", outcome):
        _findings.append({"kind": "wrong"})


def swallowed() -> None:
    """In a handler that only prints or passes."""
    error = sys.exception()
    if error and (_own_finding(error) or isinstance(error, NameError)):
        _findings.append(_finding_of(error))


def exited() -> None:
    """The check may end itself. If the answer ends it, the rest was never tried."""
    error = sys.exception()
    assert isinstance(error, SystemExit)
    files = [frame.f_code.co_filename for frame, _ in traceback.walk_tb(error.__traceback__)]
    if any(file != files[0] and file.startswith(("<cell ", "/workspace/")) for file in files):
        _findings.append({"kind": "exit"})
    elif error.code:
        _findings.append({"kind": "message", "text": error.code if isinstance(error.code, str) else ""})


async def run_test(test: Any) -> None:
    """Runs a function or a class that the check only defined, unless its own runner has."""
    import unittest

    if isinstance(test, type) and issubclass(test, unittest.TestCase):
        if test not in _classes_run:
            unittest.defaultTestLoader.loadTestsFromTestCase(test).run(unittest.TestResult())
    elif isinstance(test, type):
        for name in vars(test):
            if name.startswith("test"):
                instance = test()
                getattr(instance, "setup_method", lambda: None)()
                await run_test(getattr(instance, name))
    elif any(it.default is it.empty for it in inspect.signature(test).parameters.values()):
        if "ipytest" not in _names:
            _findings.append({"kind": "not-run", "name": test.__name__})
    elif inspect.isawaitable(result := test()):
        await result


def run_examples(text: str) -> None:
    import doctest

    test = doctest.DocTestParser().get_doctest(text, _names.copy(), "examples", None, 0)
    doctest.DocTestRunner(verbose=False, optionflags=_doctest_flags).run(test, out=lambda _: None)


def finish() -> None:
    """The examples that the exercise came with hold, whatever the reader has done to their docstrings."""
    if _decides or not _has_searched_docstrings:
        return
    try:
        tree = ast.parse(_starter)
    except SyntaxError:
        docstrings = [it[1] for it in re.findall(r"(\"\"\"|''')(.*?)\1", _starter, re.DOTALL)]
    else:
        kinds = ast.Module | ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef
        docstrings = [ast.get_docstring(node) or "" for node in ast.walk(tree) if isinstance(node, kinds)]
    for docstring in docstrings:
        run_examples(docstring)


# Test runners, which report a failure and raise nothing.


def _before_calls(owner: type, name: str, observe: Callable[..., object]) -> None:
    original = getattr(owner, name)

    def method(*arguments: Any, **options: Any) -> Any:
        observe(*arguments, **options)
        return original(*arguments, **options)

    setattr(owner, name, method)
    _patches.callback(setattr, owner, name, original)


def _count(tests: int) -> None:
    global _tests_run
    _tests_run = (_tests_run or 0) + tests


def _watch_unittest() -> None:
    from unittest import TestResult, TestSuite

    def fail(_result: object, test: Any, raised: Any) -> None:
        if raised:
            name = getattr(test, "_testMethodName", "")
            _test_failures.append(_finding_of(raised[1]) | ({"test": name} if name.startswith("test") else {}))

    def start(_result: object, test: object) -> None:
        _classes_run.add(type(test))
        _count(1)

    _before_calls(TestSuite, "run", lambda *_, **__: _count(0))
    _before_calls(TestResult, "startTest", start)
    _before_calls(TestResult, "addSkip", lambda _result, test, _reason: _count(-(type(test) in _classes_run)))
    _before_calls(TestResult, "addFailure", fail)
    _before_calls(TestResult, "addError", fail)
    _before_calls(TestResult, "addSubTest", lambda result, test, _part, raised: fail(result, test, raised))
    _before_calls(TestResult, "addUnexpectedSuccess", lambda *_: _test_failures.append({"kind": "wrong"}))


def _watch_doctest() -> None:
    from doctest import DocTestFinder, DocTestRunner

    def search(*_: object, **__: object) -> None:
        global _has_searched_docstrings
        _has_searched_docstrings = True
        _count(0)

    def start(runner: DocTestRunner, test: Any, *_: object, **__: object) -> None:
        _count(len(test.examples))

    def configure(
        _runner: object, _checker: object = None, _verbose: object = None, flags: int = 0, **by_name: Any
    ) -> None:
        global _doctest_flags
        _doctest_flags = by_name.get("optionflags", flags)

    def fail(_runner: object, _out: object, _test: object, example: Any, got: str) -> None:
        got, expected = (text.strip()[:400] or "None" for text in (got, example.exc_msg or example.want))
        finding = {"kind": "differs", "sign": "==", "code": example.source.strip(), "got": got, "expected": expected}
        _test_failures.append(finding)

    def raised(_runner: object, _out: object, _test: object, _example: object, error: Any) -> None:
        _test_failures.append(_finding_of(error[1]))

    _before_calls(DocTestFinder, "find", search)
    _before_calls(DocTestRunner, "__init__", configure)
    _before_calls(DocTestRunner, "run", start)
    _before_calls(DocTestRunner, "report_failure", fail)
    _before_calls(DocTestRunner, "report_unexpected_exception", raised)
