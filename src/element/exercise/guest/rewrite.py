"""Rewrites a check so that it cannot fail quietly. The new code calls `__judge__`, which is the module judge.py."""

import ast
import re
from collections.abc import Iterator

# A name with two underscores in front would be mangled inside a class.
JUDGE = "__judge__"

_OPERATORS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.Is: "is",
    ast.IsNot: "is not",
    ast.In: "in",
    ast.NotIn: "not in",
}
_OUTCOMES = {"wasSuccessful", "failures", "errors", "failed", "returncode", "ExitCode", "_exit_code"}
_COMMANDS = {"os.system", "subprocess.call", "subprocess.run", "pytest.main", "ipytest.run"}
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)


def rewrite(check: str) -> tuple[str, bool]:
    """The new code, and whether the check reads the outcome of tests and decides for itself."""
    if re.match(r"(\s*#.*\n)*\s*>>> ", check):
        return f"{JUDGE}.run_examples({check!r})\n{JUDGE}.finish()", False
    # A magic or a command is set aside as a call, so that the Python round it can be parsed.
    lines = check.split("\n")
    while True:
        try:
            tree = ast.parse("\n".join(lines))
            break
        except SyntaxError as error:
            row = (error.lineno or 1) - 1
            magic = re.fullmatch(r"(\s*)((?:\w+\s*=\s*)?(?:!|%(?!%)).*)", lines[row]) if row < len(lines) else None
            if not magic:
                return f"{check}\n", False
            lines[row] = f"{magic[1]}__magic__({magic[2].encode().hex()!r})"

    decides, docstring = _decides(tree), ast.get_docstring(tree, clean=False)
    unused = [f"await {JUDGE}.run_test({name})" for name in _unused_tests(tree)]
    body = _Rewriter().visit(tree).body
    if body and isinstance(last := body[-1], ast.Expr) and "__magic__" not in ast.unparse(last):
        last.value = _call("last", last.value)
    futures = [it for it in body if isinstance(it, ast.ImportFrom) and it.module == "__future__"]
    # At the top of a cell, a string sets `__doc__`, which doctest reads.
    frame = ast.parse(f"__doc__ = {docstring!r} or __doc__\ntry: pass\nexcept SystemExit: {JUDGE}.exited()")
    assert isinstance(frame.body[1], ast.Try)
    frame.body[1].body[:0] = [it for it in body if it not in futures]
    code = "\n".join([*map(ast.unparse, [*futures, *frame.body]), *unused, f"{JUDGE}.finish()"])
    return re.sub(r"__magic__\('(\w+)'\)", lambda it: bytes.fromhex(it[1]).decode(), code), decides


def _decides(tree: ast.Module) -> bool:
    """As does a check of the reader's own tests, which must fail on a faulty function."""
    names = {getattr(node, "attr", None) or getattr(node, "id", None) for node in ast.walk(tree)}
    outside_tests = (node for it in tree.body if not isinstance(it, ast.ClassDef) for node in ast.walk(it))
    return bool(names & _OUTCOMES) and any(isinstance(node, ast.Assert | ast.Raise) for node in outside_tests)


def _unused_tests(tree: ast.Module) -> Iterator[str]:
    """The tests that the check defines and never names again."""
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    for node in tree.body:
        if isinstance(node, ast.ClassDef):
            is_test = any(isinstance(it, _FUNCTIONS) and it.name.startswith("test") for it in node.body)
        else:
            is_test = isinstance(node, _FUNCTIONS) and node.name.startswith("test")
        if is_test and (name := vars(node)["name"]) not in used:
            yield name


def _call(function: str, *arguments: ast.expr | str | None) -> ast.Call:
    nodes = [it if isinstance(it, ast.expr) else ast.Constant(it) for it in arguments]
    return ast.Call(ast.Attribute(ast.Name(JUDGE), function), nodes, [])


class _Rewriter(ast.NodeTransformer):
    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        """A comparison on a line of its own can only be meant as an assertion."""
        parts = node.value.values if isinstance(node.value, ast.BoolOp) else [node.value]
        if isinstance(parts[-1], ast.Compare | ast.UnaryOp):
            return self.visit_Assert(ast.Assert(node.value))
        if isinstance(node.value, ast.Call) and ast.unparse(node.value.func) in _COMMANDS:
            return ast.Expr(_call("command_ended", node.value))
        return node

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        # Both of these are always true as they stand.
        match node.test:
            case ast.Tuple([test, message]):
                node.test, node.msg = test, message
            case ast.GeneratorExp():
                node.test = ast.Call(ast.Name("all"), [node.test], [])
        if node.msg:
            return ast.Assert(node.test, _call("own_message", node.msg))
        return ast.Assert(_watched(node.test), _call("explain"))

    def visit_ExceptHandler(self, node: ast.ExceptHandler) -> ast.AST:
        if all(isinstance(it, ast.Pass) or ast.unparse(it).startswith("print(") for it in node.body):
            node.body.insert(0, ast.Expr(_call("swallowed")))
        return self.generic_visit(node)


def _watched(test: ast.expr) -> ast.expr:
    """The same test, evaluated once and in the same order, which leaves a note of why it was false."""
    match test:
        case ast.BoolOp(operator, values):
            return ast.BoolOp(operator, [*map(_watched, values)])
        case ast.Compare(left, [comparison], [right]):
            return _call("compare", _OPERATORS[type(comparison)], *_operand(left), *_operand(right))
        case ast.UnaryOp(ast.Not(), operand):
            return _call("truth", "False", *_operand(operand))
        case ast.Call(ast.Name("isclose") | ast.Attribute(attr="isclose" | "allclose"), [got, expected]):
            call = _call("close", test.func, *_operand(got), *_operand(expected))
            return ast.Call(call.func, call.args, test.keywords)
    return _call("truth", "True", *_operand(test))


def _operand(node: ast.expr) -> tuple[ast.expr, ast.expr]:
    """Its description and its value. A call is described with the values of the variables that are its arguments."""
    if not any(isinstance(it, ast.Name) for it in ast.walk(node)):
        return ast.Constant(None), node
    if not isinstance(node, ast.Call) or node.keywords or any(isinstance(it, ast.NamedExpr) for it in ast.walk(node)):
        return ast.Constant(ast.unparse(node)), node
    texts = [_call("argument", it.id, it) if isinstance(it, ast.Name) else ast.unparse(it) for it in node.args]
    return _call("call_text", ast.unparse(node.func), *texts), node
