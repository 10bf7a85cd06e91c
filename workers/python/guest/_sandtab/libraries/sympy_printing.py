"""After sympy's `init_printing`, a list of expressions is typeset as one expression is."""

import functools
from importlib import import_module
from inspect import signature
from typing import Any

from _sandtab.rich.bundles import Bundle, container_formatters

_CONTAINERS = (dict, frozenset, list, set, tuple)


def adapt(printing: Any) -> None:
    init_printing = printing.init_printing

    @functools.wraps(init_printing)
    def with_containers(*args: Any, **options: Any) -> None:
        init_printing(*args, **options)
        given = signature(init_printing).bind(*args, **options).arguments
        container_formatters.clear()
        if given.get("pretty_print", True) and given.get("use_latex") is not False:
            latex = given.get("latex_printer") or import_module("sympy").latex
            typeset = functools.partial(_typeset, functools.partial(latex, **given.get("settings", {})))
            container_formatters.update(dict.fromkeys(_CONTAINERS, typeset))

    printing.init_printing = with_containers


def _typeset(latex: Any, value: Any) -> Bundle | None:
    """Only for a container of expressions and numbers that has at least one expression."""
    printable = import_module("sympy.printing.defaults").Printable
    pending, seen, has_expression = [value], set(), False
    while pending:
        each = pending.pop()
        if type(each) in _CONTAINERS:
            if id(each) in seen and each is value:
                return None
            if id(each) not in seen:
                seen.add(id(each))
                pending += [*each, *each.values()] if type(each) is dict else each
        elif isinstance(each, printable):
            has_expression = True
        elif type(each) not in (int, float):
            return None
    if not has_expression:
        return None
    return {"text/plain": repr(value), "text/latex": f"$\\displaystyle {latex(value)}$"}, {}
