"""Finds the variables that a cell may bind, before it runs. If the cell kills its worker, these are named as lost."""

import re
from collections.abc import Iterable, Iterator
from opcode import EXTENDED_ARG, opmap
from types import CodeType, FunctionType
from typing import Any


def _any_of(*operations: str) -> re.Pattern[bytes]:
    return re.compile(b"[%s]" % re.escape(bytes(opmap[name] for name in operations)))


_AT_TOP_LEVEL = _any_of("STORE_NAME", "STORE_GLOBAL")
_IN_FUNCTION = _any_of("STORE_GLOBAL")


def assigned_by(cell: Iterable[CodeType], namespace: dict[str, Any]) -> set[str]:
    """Includes what the cell's functions declare `global`, and those of earlier cells that it names."""
    pending = list(cell)
    names = {name for code in pending for name in _operands(code, _AT_TOP_LEVEL)}
    seen: set[int] = set()
    while pending:
        code = pending.pop()
        if id(code) in seen:
            continue
        seen.add(id(code))
        names.update(_operands(code, _IN_FUNCTION))
        pending += [constant for constant in code.co_consts if type(constant) is CodeType]
        for name in code.co_names:
            value = namespace.get(name)
            if type(value) is FunctionType and value.__globals__ is namespace:
                pending.append(value.__code__)
    return names


def _operands(code: CodeType, operations: re.Pattern[bytes]) -> Iterator[str]:
    """This reads the bytes itself because `dis` would take longer than most cells do."""
    opcodes, arguments = code.co_code[::2], code.co_code[1::2]
    for match in operations.finditer(opcodes):
        first = last = match.start()
        while opcodes[first - 1] == EXTENDED_ARG:
            first -= 1
        yield code.co_names[int.from_bytes(arguments[first : last + 1])]
