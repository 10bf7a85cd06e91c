import { buildWheel } from "./build-wheel.js";

/** A release whose one module has its `VERSION`. The rest of `more` is what the index says of the file. */
export function release(name, version, requires = [], { tags, headers, files, ...more } = {}) {
  const module = { [`${name.replaceAll("-", "_")}/__init__.py`]: `VERSION = "${version}"\n` };
  return { ...buildWheel(name, { ...module, ...files }, requires, { version, tags, headers }), ...more };
}

/** The small projects of the tests' index. `tiny` and `tiny-dep` are in the test lock. */
export const indexProjects = [
  release("app", "1.0", ["shared<2"]),
  release("app", "2.0", ["shared>=2", "tiny", "speedup; extra == 'fast'", "absent; sys_platform == 'win32'"]),
  release("app", "3.0rc1"),
  release("shared", "1.0", [], { files: { "shared/only_in_one.py": "" } }),
  release("shared", "2.0"),
  release("shared", "2.1", [], { yanked: "it loses data" }),
  release("shared", "3.0", [], { requiresPython: ">=4" }),
  release("legacy", "1.0", ["shared<2"]),
  release("speedup", "1.0"),
  release("tiny-dep", "0.5"),
  release("tiny-dep", "9.0"),
  release("native", "1.0", [], { tags: "cp314-cp314-manylinux_2_28_x86_64" }),
  release("needs-native", "1.0", ["speedup", "native>=1"]),
  { fileName: "source_only-1.0.tar.gz", bytes: new Uint8Array() },
  release("forged", "1.0", [], { sha256: "0".repeat(64) }),
  release("escaping", "1.0", [], { files: { "../../outside.py": "" } }),
  release("oversized", "1.0", [], { size: 2 ** 30 }),
  // Stands for the projects in the table of modules, and is one whose module has another name.
  release("python-slugify", "1.0", ["speedup"], { files: { "slugify.py": "slugify = str.lower\n" } }),
];
