"""Fits libraries to a browser tab as each is imported. A module in here loads only with the library that it is for."""

import sys
import warnings
from collections.abc import Callable, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import spec_from_file_location
from operator import length_hint
from types import ModuleType
from typing import Any

import _sandtab_js as js

from _sandtab import hooks

_ADAPTERS = {
    "altair": ".altair_charts:adapt",
    "bokeh.io": ".bokeh_plots:adapt",
    "fpdf.fpdf": ".dejavu:adapt_fpdf",
    "http.client": ".http_client:adapt",
    "itables.javascript": ".itables_tables:adapt",
    "matplotlib.text": ".cjk_fonts:adapt",
    "micropip": "_sandtab.packages:route_micropip",
    "mmap": ".mapped_files:adapt",
    "numpy": ".whole_numbers.numpy_names:adapt",
    "numpy.char": ".whole_numbers.numpy_names:adapt_text",
    "numpy.ma": ".whole_numbers.numpy_names:adapt_masked",
    "numpy.random": ".whole_numbers.numpy_names:adapt_random",
    "numpy.rec": ".whole_numbers.numpy_names:adapt_records",
    "numpy.strings": ".whole_numbers.numpy_names:adapt_text",
    "openpyxl.drawing.image": ".openpyxl_images:adapt",
    "pandas": ".whole_numbers.pandas_names:adapt",
    "pdfminer": ".pdfminer_ciphers:adapt",
    "PIL.ImageFont": ".dejavu:adapt_pillow",
    "plotly.io._renderers": ".plotly_figures:adapt",
    "pyarrow": ".late_pyarrow:adapt",
    "reportlab.pdfbase.ttfonts": ".dejavu:adapt_reportlab",
    "scipy._external.array_api_compat.numpy": ".whole_numbers.numpy_names:adapt_copy",
    "scipy.linalg._decomp_schur": ".whole_numbers.scipy_names:adapt_schur",
    "scipy.signal._peak_finding": ".whole_numbers.scipy_names:adapt_peaks",
    "scipy.special": ".whole_numbers.scipy_names:adapt_special",
    "sqlite3.dbapi2": ".sqlite_locks:adapt",
    "sympy.interactive.printing": ".sympy_printing:adapt",
}
_HAND_OVER_INDICES = {
    "scipy": "linalg ndimage optimize signal sparse spatial stats stats.contingency",
    "sklearn": """cluster covariance datasets ensemble feature_selection impute metrics metrics.pairwise mixture
        model_selection naive_bayes neighbors preprocessing svm tree""",
}
_ADAPTERS |= {
    f"{library}.{module}": ".whole_numbers.handovers:adapt"
    for library, modules in _HAND_OVER_INDICES.items()
    for module in modules.split()
}


def install() -> None:
    for module_name, adapter in _ADAPTERS.items():
        hooks.after_import(module_name, _lazily(*adapter.split(":")))
    hooks.after_import("numpy", _lazily(".products", "adapt"))
    # Its monitor only hurries a bar that has stalled, and would be named as a lost thread after every reload.
    hooks.after_import("tqdm.std", lambda module: setattr(module.tqdm, "monitor_interval", 0))
    hooks.after_import("tqdm.contrib.concurrent", _map_serially_without_threads)
    # Its own test calls get_ipython, which libraries are refused. In a notebook it shows HTML.
    hooks.after_import("rich.console", lambda module: setattr(module, "_is_jupyter", lambda: True))
    # scikit-learn asks it for the loaded libraries, which it lists through a call that Pyodide has deprecated.
    hooks.after_import("threadpoolctl", lambda _: warnings.filterwarnings("ignore", "JsProxy", module="threadpoolctl"))
    sys.meta_path.insert(0, _StandIns)


def _map_serially_without_threads(module: ModuleType) -> None:
    map_in_pool = module._executor_map

    def executor_map(pool: object, function: Any, *iterables: Any, **options: Any) -> Any:
        if js.canSuspend():
            return map_in_pool(pool, function, *iterables, **options)
        for name in ("max_workers", "chunksize", "lock_name"):
            options.pop(name, None)
        options.setdefault("total", length_hint(iterables[0]))
        return list(options.pop("tqdm_class", module.tqdm_auto)(map(function, *iterables, strict=False), **options))

    vars(module)["_executor_map"] = executor_map


def _lazily(module_name: str, function: str) -> Callable[[ModuleType], object]:
    return lambda library: getattr(import_module(module_name, __name__), function)(library)


class _StandIns:
    """It wins over the real matplotlib_inline, which would draw into an IPython shell that is not running."""

    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        return (
            spec_from_file_location(name, f"{__path__[0]}/{name}/__init__.py") if name == "matplotlib_inline" else None
        )
