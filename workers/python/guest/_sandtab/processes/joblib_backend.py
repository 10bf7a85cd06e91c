"""Runs joblib's `n_jobs` on a pool of forks. Its own process backends need memory maps and a resource tracker."""

import multiprocessing
import os
import pickle
from importlib import import_module
from types import ModuleType
from typing import Any


def install(joblib: ModuleType) -> None:
    backends: Any = import_module("joblib._parallel_backends")
    if backends.mp is None:  # JOBLIB_MULTIPROCESSING=0
        return
    cloudpickle = import_module("joblib.externals.cloudpickle")

    class Batch:
        """Travels by cloudpickle, as under loky, so that lambdas and closures work."""

        def __init__(self, function: Any) -> None:
            self.function = function

        def __reduce__(self) -> tuple[object, tuple[bytes]]:
            return pickle.loads, (cloudpickle.dumps(self.function),)

    class ForkBackend(backends.MultiprocessingBackend):  # type: ignore[misc]
        supports_return_generator = True
        supports_inner_max_num_threads = True

        def configure(self, n_jobs: int = 1, parallel: object = None, **_options: object) -> int:
            # More workers than cores would only use up the context's processes.
            n_jobs = min(self.effective_n_jobs(n_jobs), max(os.cpu_count() or 1, 2))
            if n_jobs == 1:
                raise backends.FallbackToBackend(backends.SequentialBackend(nesting_level=self.nesting_level))
            self._pool = multiprocessing.Pool(n_jobs)
            self.parallel = parallel
            return n_jobs

        def submit(self, func: Any, callback: Any = None) -> Any:
            return super().submit(Batch(func), callback)

    for name in ("loky", "multiprocessing"):
        joblib.register_parallel_backend(name, ForkBackend)
