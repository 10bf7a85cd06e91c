// Builds the source again as a later release would be: with other engines, whose heaps this one's cannot read.

import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import * as fs from "node:fs";
import { join, resolve } from "node:path";

const FOLDER = resolve(".cache/next-release");
const COPIED = /^(src|workers|scripts|public|examples|docs|LICENSE|.*\.(html|json|ts|md))$/;

/** By what is built: the file of this release that changes with any other, and Vite's arguments. */
const TARGETS = {
  lib: ["dist/lib/index.js", "-c", "vite.lib.config.ts"],
  site: ["dist/site/sw.js"],
};

function copySource(tree, hasNewRuntime) {
  for (const name of fs.readdirSync(".").filter((it) => COPIED.test(it)))
    fs.cpSync(name, join(tree, name), { recursive: true });
  fs.mkdirSync(join(tree, "node_modules"));
  for (const name of fs.readdirSync("node_modules")) {
    const [from, to] = [resolve("node_modules", name), join(tree, "node_modules", name)];
    if (name === "pyodide") fs.cpSync(from, to, { recursive: true });
    else fs.symlinkSync(from, to);
  }
  // Making an image is most of the work, and the library and the site have the same one.
  fs.mkdirSync(join(FOLDER, "cache"), { recursive: true });
  fs.symlinkSync(join(FOLDER, "cache"), join(tree, ".cache"));
  fs.appendFileSync(
    join(tree, "workers/python/guest/_sandtab/__init__.py"),
    "\nRELEASE = [str(n) for n in range(9999)]\n",
  );
  fs.appendFileSync(join(tree, "workers/javascript/main.ts"), '\nperformance.mark("next release");\n');
  if (!hasNewRuntime) return;
  // A zip file ends with the length of its comment.
  const library = join(tree, "node_modules/pyodide/python_stdlib.zip");
  fs.writeFileSync(library, Buffer.concat([fs.readFileSync(library).subarray(0, -2), Buffer.from("\x04\0next")]));
}

/**
 * Gives the folder of the next release's "lib" or "site", which is kept until this release is built anew. The library
 * has another standard library too, as it would with a new Pyodide.
 */
export function buildNextRelease(target) {
  const [witness, ...args] = TARGETS[target];
  const built = join(FOLDER, target, hash("sha256", fs.readFileSync(witness)).slice(0, 16));
  if (fs.existsSync(built)) return built;
  const tree = join(FOLDER, target, "source");
  fs.rmSync(join(FOLDER, target), { recursive: true, force: true });
  copySource(tree, target === "lib");
  const env = { ...process.env, NODE_ENV: "production", SANDTAB_PYPI: "/pypi/simple/", SANDTAB_NPM: "/npm/" };
  execFileSync(process.execPath, [resolve("node_modules/vite/bin/vite.js"), "build", ...args, "-l", "error"], {
    cwd: tree,
    env: { ...env, SANDTAB_PACKAGES: "", SANDTAB_CONTENTS: "" },
  });
  fs.renameSync(join(tree, "dist", target), built);
  fs.rmSync(tree, { recursive: true });
  return built;
}
