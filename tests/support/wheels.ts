import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildWheel } from "./build-wheel.js";

/** A package of enough modules and source for a site to learn it. `start` runs as it is imported. */
function large(name, start) {
  const parts = Array.from({ length: 200 }, (_, index) => `part${index}`);
  const body = (index) => `"""${"A line of text. ".repeat(20)}"""\ndef number():\n    return ${index}\n`;
  const files = Object.fromEntries(parts.map((part, index) => [`${name}/${part}.py`, body(index)]));
  return { files: { ...files, [`${name}/__init__.py`]: `from . import ${parts.join(", ")}\n${start}\n` } };
}

const BULKY = `
import importlib.util, os, random
generator, seeded = random.Random(), random.Random(1)
HAS_FRIEND = importlib.util.find_spec("othermod") is not None
SETTINGS = open("bulkyrc").read() if os.path.exists("bulkyrc") else None`;

/** The packages of the test lock file. A name with "_" for "-" is the module, unless `files` says otherwise. */
const packages = {
  "tiny-dep": { files: { "tiny_dep/__init__.py": "VALUE = 41\n" } },
  tiny: {
    depends: ["tiny-dep"],
    files: {
      "tiny/__init__.py":
        "import tiny_dep\nANSWER = tiny_dep.VALUE + 1\ndef lazy():\n    import tiny_lazy\n    return tiny_lazy.WORD\n",
      "tiny/data.txt": "packaged data\n",
    },
  },
  "tiny-lazy": { files: { "tiny_lazy.py": "WORD = 'late'\n" } },
  "other-name": { imports: ["othermod"], files: { "othermod.py": "NAME = 'other'\n" } },
  shouter: {
    files: {
      "shouter.py": "import sys\ndef main():\n    print(sys.stdin.read().strip().upper(), sys.argv)\n    return 3\n",
      "shouter-1.0.dist-info/entry_points.txt":
        "[console_scripts]\r\nshout = shouter:main\r\n[other]\r\nhush = a:b\r\n",
    },
  },
  "pydoc-data": { files: { "pydoc_data/__init__.py": "", "pydoc_data/topics.py": "topics = {'for': 'It loops.'}\n" } },
  bulky: { ...large("bulky", BULKY), depends: ["tiny-dep"] },
  chatty: large("chatty", "print('Welcome')"),
  dicey: large("dicey", "import os\nTOKEN = os.urandom(8).hex()"),
  tampered: { sha256: "0".repeat(64), files: { "tampered.py": "" } },
};

/** Writes the test packages and their lock file, and one wheel that the lock does not name. */
export function writePackages(folder) {
  mkdirSync(folder, { recursive: true });
  const { info } = JSON.parse(readFileSync("node_modules/pyodide/pyodide-lock.json", "utf8"));
  const lock = { info, packages: {} };
  for (const [name, { files, depends = [], imports, sha256 }] of Object.entries(packages)) {
    const { fileName, bytes } = buildWheel(name, files, depends);
    writeFileSync(join(folder, fileName), bytes);
    lock.packages[name] = {
      name,
      version: "1.0",
      file_name: fileName,
      install_dir: "site",
      package_type: "package",
      sha256: sha256 ?? createHash("sha256").update(bytes).digest("hex"),
      imports: imports ?? [name.replaceAll("-", "_")],
      depends,
    };
  }
  writeFileSync(join(folder, "pyodide-lock.json"), JSON.stringify(lock));
  const loose = buildWheel("loose", { "loose.py": "from tiny_dep import VALUE\n" }, ["tiny-dep"]);
  writeFileSync(join(folder, loose.fileName), loose.bytes);
}
