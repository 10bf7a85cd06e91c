"""The syntax trees of cells and of the functions that they define."""

import ast
import linecache
import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from types import CodeType, FunctionType

from ..shell import namespace

type Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda

# `%time` and its like wrap ordinary code.
_WRAPPER = re.compile(r"\A\s*%%(?:time|capture|prun)\b.*|(?<![^\n])%time +")
_MAGIC = re.compile(r"^(?P<start>[ \t]*(?:[\w, ]+= *)?)(?P<rest>[%!].*)", re.MULTILINE)
# A word on that line is the result's name, unless it is an option's value or begins a statement.
_NAMED_QUERY = re.compile(
    r"\s*%%sql +(?:(?:\S+[=:]\S+|-\S+ +\S+) +)*(?!(?i:select|with)\b)(\w+)(?= *(?:$|<<|#)| +(?:-|sqlite:))",
    re.MULTILINE,
)
_WORD = re.compile(r"(?<![.\w])\w+")


def parse(source: str) -> ast.Module:
    """A magic becomes a list of the variables that it mentions. Code that cannot run has an empty tree."""
    source = _WRAPPER.sub("", source.removeprefix("\ufeff"))
    if named := _NAMED_QUERY.match(source):
        source = f"{named[1]} = {_mentions('%%sql' + source[named.end() :])}"
    elif source.lstrip().startswith("%%"):
        source = _mentions(source)
    return _parsed(source) or _parsed(_MAGIC.sub(_as_python, textwrap.dedent(source))) or ast.Module([], [])


def compile_tree(tree: ast.Module) -> CodeType:
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        code: CodeType = compile(tree, "<usage>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        return code
    return compile("", "<usage>", "exec")


def definition_of(function: FunctionType) -> Definition | None:
    code = function.__code__
    return _definitions_in("".join(linecache.getlines(code.co_filename))).get((code.co_name, code.co_firstlineno))


def statements_of(node: ast.AST) -> Iterator[ast.AST]:
    """The nodes that run when this one does. A `def` waits until it is called."""
    pending = list(ast.iter_child_nodes(node))
    while pending:
        yield (child := pending.pop())
        if not isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.Constant):
            pending += ast.iter_child_nodes(child)


def names_in(node: ast.AST) -> set[str]:
    return {it.id for it in ast.walk(node) if isinstance(it, ast.Name)}


def always_assigned(body: list[ast.stmt]) -> set[str]:
    """The names that the statements assign whichever branch they take. A loop is taken to run."""
    names: set[str] = set()
    for node in body:
        match node:
            case ast.If():
                names |= always_assigned(node.body) & always_assigned(node.orelse)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                names.add(node.name)
            case ast.Try() | ast.TryStar():
                branches = [node.body + node.orelse, *(handler.body for handler in node.handlers)]
                names |= set.intersection(*map(always_assigned, branches)) | always_assigned(node.finalbody)
            case ast.For() | ast.AsyncFor():
                names |= _stored_by(node.target) | always_assigned(node.body)
            case ast.While():
                names |= _stored_by(node.test) | always_assigned(node.body)
            case ast.With() | ast.AsyncWith():
                names = names.union(*map(_stored_by, node.items), always_assigned(node.body))
            case ast.Assign() | ast.AugAssign() | ast.AnnAssign() | ast.Expr():
                names |= _stored_by(node)
    return names


def _stored_by(node: ast.AST) -> set[str]:
    return {it.id for it in ast.walk(node) if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)}


def _parsed(source: str) -> ast.Module | None:
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        return ast.parse(source)
    return None


def _as_python(magic: re.Match[str]) -> str:
    return magic["start"] + _mentions(magic["rest"])


def _mentions(text: str) -> str:
    """The magics that time, profile or query take code. The rest take a variable only as `$name` or `{name}`."""
    is_code = re.match(r"\s*%+(time|prun|sql)", text)
    words = _WORD.findall(text) if is_code else re.findall(r"[${](\w+)", text)
    return f"[{', '.join(word for word in words if word in namespace)}]"


@lru_cache(maxsize=16)
def _definitions_in(source: str) -> dict[tuple[str, int], Definition]:
    """By name and first line, as a code object has them."""
    found: dict[tuple[str, int], Definition] = {}
    for node in ast.walk(parse(source)):
        if isinstance(node, ast.Lambda):
            found["<lambda>", node.lineno] = node
        elif isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            found[node.name, node.decorator_list[0].lineno if node.decorator_list else node.lineno] = node
    return found
