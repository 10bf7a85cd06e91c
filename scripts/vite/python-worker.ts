import { readdir, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join, resolve, sep } from "node:path";
import type { Plugin } from "rolldown";
import loadWabt from "wabt";
import { patchPyodide } from "../../workers/python/pyodide/patches.js";
import { checkWasmPatch } from "../../workers/python/pyodide/wasm-patch.js";

const GUEST = resolve(import.meta.dirname, "../../workers/python/guest");

export function pythonWorkerPlugins(): Plugin[] {
  return [guestFiles(), webAssemblyText(), pyodideScript()];
}

/** Serves `virtual:guest-files`: the source of every guest-side Python file, by path. */
function guestFiles(): Plugin {
  const id = "virtual:guest-files";
  return {
    name: "sandtab:guest-files",
    resolveId: (source) => (source === id ? `\0${id}` : undefined),
    async load(source) {
      if (source !== `\0${id}`) return;
      const files: Record<string, string> = {};
      for (const path of (await readdir(GUEST, { recursive: true })).sort()) {
        if (!path.endsWith(".py")) continue;
        this.addWatchFile(join(GUEST, path));
        files[path.replaceAll(sep, "/")] = await readFile(join(GUEST, path), "utf8");
      }
      return `export default ${JSON.stringify(files)};`;
    },
  };
}

/** Importing a `.wat` file gives its compiled bytes. */
export function webAssemblyText(): Plugin {
  return {
    name: "sandtab:webassembly-text",
    async load(id) {
      if (!id.endsWith(".wat")) return;
      const { buffer } = (await loadWabt()).parseWat(id, await readFile(id, "utf8")).toBinary({});
      return { code: `export default Uint8Array.of(${buffer.join()});`, moduleType: "js" };
    },
  };
}

/**
 * Defines `createPyodideModule` ahead of the bundle. It joins after minifying, because Emscripten evaluates the
 * JavaScript of compiled extensions in its own scope, by the names that it was built with.
 */
function pyodideScript(): Plugin {
  return {
    name: "sandtab:pyodide-script",
    async generateBundle(_options, bundle) {
      const read = (name: string) => readFile(createRequire(import.meta.url).resolve(`pyodide/${name}`));
      checkWasmPatch(await read("pyodide.asm.wasm"));
      const factory = patchPyodide(String(await read("pyodide.asm.mjs")));
      // The inner parentheses have the engine compile it in one pass, where it would otherwise skim it and come back.
      const definition = `const createPyodideModule=(function(){"use strict";return(${factory})})();`;
      for (const chunk of Object.values(bundle)) {
        if (chunk.type === "chunk") chunk.code = definition + chunk.code;
      }
    },
  };
}
