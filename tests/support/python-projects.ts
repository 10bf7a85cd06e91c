// Small Python projects, as files by their paths.

const APP = 'WORD = "one"\ndef main():\n    print(WORD)\n    return 3';

/** A backend in the project's own tree, which needs the package `speedup` and packs `src/own.py`. */
const BACKEND = `import os, zipfile, speedup
def pack(folder, files):
    files |= {
        "own-1.0.dist-info/METADATA": "Name: own\\nVersion: 1.0\\nRequires-Dist: tiny-dep\\nRequires-Dist: tiny-lazy; extra == 'more'",
        "own-1.0.dist-info/entry_points.txt": "[console_scripts]\\nown = own:main",
    }
    with zipfile.ZipFile(f"{folder}/own-1.0-py3-none-any.whl", "w") as wheel:
        for name, text in (files | {"own-1.0.dist-info/RECORD": "".join(f"{it},,\\n" for it in files)}).items():
            wheel.writestr(name, text)
def build_wheel(folder):
    exec(os.environ.get("FIRST", ""))
    pack(folder, {"own.py": open("src/own.py").read()})
def build_editable(folder):
    pack(folder, {"own.pth": os.path.abspath("src")})`;

export const OWN_BACKEND = {
  "p/pyproject.toml": '[build-system]\nrequires = ["speedup", "wheel"]\nbuild-backend = "pack"\nbackend-path = ["."]',
  "p/pack.py": BACKEND,
  "p/src/own.py": APP,
};

const standard = (requires, backend) => `[build-system]
requires = ["${requires}"]
build-backend = "${backend}"
[project]
name = "my-app"
version = "1.0"
description = "An app"
dependencies = ["six"]
optional-dependencies = { more = ["tabulate"] }
scripts = { my-app = "my_app:main" }`;

const inSrc = (settings) => ({ "p/pyproject.toml": settings, "p/src/my_app/__init__.py": APP });

/** Each has the package `my_app` and the command `my-app`. It needs six, and with the extra `more`, tabulate. */
export const REAL_BACKENDS = {
  "setup.py": {
    "p/my_app/__init__.py": APP,
    "p/tests/__init__.py": "",
    "p/setup.py": `from setuptools import setup
setup(name="my-app", version="1.0", packages=["my_app"], install_requires=["six"], extras_require={"more": ["tabulate"]},
      entry_points={"console_scripts": ["my-app = my_app:main"]})`,
  },
  setuptools: inSrc(standard("setuptools>=61", "setuptools.build_meta")),
  hatchling: inSrc(standard("hatchling", "hatchling.build")),
  flit: inSrc(standard("flit_core<4", "flit_core.buildapi")),
  uv: inSrc(standard("uv_build", "uv_build")),
  poetry: inSrc(`[build-system]
requires = ["poetry-core"]
build-backend = "poetry.core.masonry.api"
[tool.poetry]
name = "my-app"
version = "1.0"
description = ""
authors = []
dependencies = { python = "^3.10", six = "*", tabulate = { version = "*", optional = true } }
extras = { more = ["tabulate"] }
scripts = { my-app = "my_app:main" }`),
};
