"""`In`, `Out`, `_`, `__`, `___` and `_1`. All but `_` are builtins, so that none counts as a variable."""

import builtins
import gc
import sys
from types import FunctionType, MethodDescriptorType, ModuleType
from typing import Any

_MOST_RESULTS = 1000
_MOST_BYTES = 32 * 2**20
"""For all results but the last, which is kept whatever its size."""
_MOST_OBJECTS_WEIGHED = 1000
_TYPICAL_BYTES = 200


class _Results(dict[int, object]):
    def __missing__(self, count: int) -> object:
        raise KeyError(f"Out[{count}]: that cell had no result, or one that was dropped to save memory")


inputs = [""]
results = _Results()
_weights: dict[int, int] = {}
_total_weight = 0
_recent: list[int] = []
_last_result: object = None


def install() -> None:
    vars(builtins).update(In=inputs, Out=results)


def record_input(count: int, code: str) -> None:
    inputs.extend([""] * (count + 1 - len(inputs)))
    inputs[count] = code.rstrip("\n") if count else ""


def record_result(count: int, value: object, namespace: dict[str, Any]) -> None:
    """Leaves alone a `_` that the user has bound, as for gettext."""
    global _last_result
    if namespace.get("_", _last_result) is _last_result:
        namespace["_"] = _last_result = value
    if value is results:
        return
    if _recent and _recent[0] in results:
        _make_room_for(_recent[0])
    results[count] = vars(builtins)[f"_{count}"] = value
    _recent[:] = count, *_recent[:2]
    _name_recent()


def forget_results() -> None:
    global _last_result
    for count in {*_weights, *_recent}:
        _drop(count)
    _last_result = None
    _name_recent()


def forget(value: object) -> None:
    global _last_result
    for count in [count for count, result in results.items() if result is value]:
        _drop(count)
    if _last_result is value:
        _last_result = None
    _name_recent()


def _name_recent() -> None:
    for name, count in zip(("__", "___"), _recent[1:], strict=False):
        if count in results:
            vars(builtins)[name] = results[count]
        else:
            vars(builtins).pop(name, None)


def _make_room_for(count: int) -> None:
    global _total_weight
    weight = _weigh(results[count])
    _total_weight += weight - _weights.get(count, 0)
    _weights[count] = weight
    if weight > _MOST_BYTES:
        _drop(count)
    while _weights and (len(_weights) >= _MOST_RESULTS or _total_weight > _MOST_BYTES):
        _drop(next(iter(_weights)))


def _drop(count: int) -> None:
    global _total_weight
    results.pop(count, None)
    _total_weight -= _weights.pop(count, 0)
    vars(builtins).pop(f"_{count}", None)


def _weigh(root: object) -> int:
    """Estimates the bytes that it keeps alive, from a sample if it has many parts, and calls none of its methods."""
    if type(root) is int or type(root) is float or type(root) is str:
        return root.__sizeof__()
    seen: set[int] = set()
    total, pending = 0, [root]
    while pending and total <= _MOST_BYTES and len(seen) < _MOST_OBJECTS_WEIGHED:
        value = pending.pop()
        kind = type(value)
        if id(value) in seen or issubclass(kind, ModuleType | type | FunctionType):
            continue
        seen.add(id(value))
        size = next(it for base in kind.__mro__ if type(it := vars(base).get("__sizeof__")) is MethodDescriptorType)
        total += size(value)
        if total <= _MOST_BYTES:
            pending += gc.get_referents(value)
        if (numpy := sys.modules.get("numpy")) and issubclass(kind, numpy.ndarray):
            pending.append(numpy.ndarray.base.__get__(value))  # The collector does not know what a view keeps.
    return total + len(pending) * min(total // max(len(seen), 1), _TYPICAL_BYTES)
