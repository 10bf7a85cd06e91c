"""Tells a pandas that was imported without pyarrow that it has now come, as it does for a first `to_parquet`."""

import ast
import importlib
import inspect
import sys
from types import ModuleType


def adapt(_pyarrow: ModuleType) -> None:
    compat = sys.modules.get("pandas.compat.pyarrow")
    # Where pandas itself is importing pyarrow, it has not yet decided.
    if compat is None or getattr(compat, "HAS_PYARROW", True):
        return
    pandas = sys.modules["pandas"]
    # The columns that exist hold Python's strings, and new ones should mix with them.
    if pandas.get_option("mode.string_storage") == "auto":
        pandas.set_option("mode.string_storage", "python")
    importlib.reload(compat)
    flags = {name: value for name, value in vars(compat).items() if name.startswith(("HAS_", "pa_version_"))}
    modules = [module for name, module in sys.modules.copy().items() if name.startswith("pandas.")]
    for module in modules:
        vars(module).update({name: value for name, value in flags.items() if name in vars(module)})
    for module in modules:
        if module.__name__.startswith("pandas.core.") and "HAS_PYARROW" in vars(module):
            _run_skipped_blocks(module)


def _run_skipped_blocks(module: ModuleType) -> None:
    """Runs the module's top-level `if HAS_PYARROW:` statements, which import it and build tables from it."""
    source = inspect.getsource(module)
    if "\nif HAS_PYARROW:" in source:
        blocks: list[ast.stmt] = [
            node
            for node in ast.parse(source).body
            if isinstance(node, ast.If) and ast.unparse(node.test) == "HAS_PYARROW"
        ]
        exec(compile(ast.Module(blocks, []), module.__file__ or "", "exec"), vars(module))
