"""Loads a session's file, and from then on serves the workspace's modules as they were at that moment."""

import linecache
import os
import sys
from importlib.abc import SourceLoader
from importlib.machinery import SOURCE_SUFFIXES, FileFinder, ModuleSpec, SourceFileLoader
from importlib.util import decode_source, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from . import host, imports

_sources: dict[str, bytes] = {}
_folders: set[str] = set()


async def load_pinned(file_path: str) -> ModuleType:
    path = Path(host.WORKSPACE, file_path)
    _pin_workspace()
    _sources[str(path)] = path.read_bytes()
    sys.path.insert(0, str(path.parent))

    # Named by its path, so that relative imports work and `if __name__ == "__main__"` does not run.
    name = ".".join(Path(file_path).with_suffix("").parts)
    loader = _PinnedLoader(str(path))
    code = loader.get_code(name)
    assert code is not None
    await imports.prefetch_source(decode_source(_sources[str(path)]))
    module = module_from_spec(loader.spec(name))
    sys.modules.setdefault(name, module)
    exec(code, vars(module))
    return module


def _pin_workspace() -> None:
    for folder, _, names in os.walk(host.WORKSPACE):
        _folders.add(folder)
        sys.path_importer_cache.pop(folder, None)
        _sources.update({f"{folder}/{name}": Path(folder, name).read_bytes() for name in names if name.endswith(".py")})
    sys.path_hooks.insert(0, _PinnedFinder)


class _PinnedLoader(SourceLoader):
    def __init__(self, path: str) -> None:
        self.path = path

    def spec(self, name: str) -> ModuleSpec:
        spec = spec_from_file_location(name, self.path, loader=self)
        assert spec is not None
        return spec

    def get_filename(self, fullname: str) -> str:
        return self.path

    def get_data(self, path: str) -> bytes:
        if path != self.path:
            return Path(path).read_bytes()
        # Tracebacks must quote the code that ran. An entry with no time is never checked against the file.
        lines = [line + "\n" for line in decode_source(_sources[path]).split("\n")]
        linecache.cache[path] = (len(_sources[path]), None, lines, path)
        return _sources[path]


class _PinnedFinder(FileFinder):
    """Finds modules in one folder of the workspace. Those that did not exist at the start come from their files."""

    def __init__(self, folder: str) -> None:
        folder = os.path.abspath(folder)
        if folder not in _folders:
            raise ImportError("Not a folder of the workspace", path=folder)
        super().__init__(folder, (SourceFileLoader, SOURCE_SUFFIXES))

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> ModuleSpec | None:
        stem = f"{self.path}/{fullname.rpartition('.')[2]}"
        for path in (f"{stem}/__init__.py", f"{stem}.py"):
            if path in _sources:
                return _PinnedLoader(path).spec(fullname)
        if stem not in _folders:
            return super().find_spec(fullname, target)
        namespace = ModuleSpec(fullname, None, is_package=True)
        namespace.submodule_search_locations = [stem]
        return namespace
