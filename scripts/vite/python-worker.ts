import { readdir, readFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { join, resolve, sep } from "node:path";
import { deflateSync } from "fflate";
import type { Plugin } from "rolldown";
import loadWabt from "wabt";
import { patchPyodide } from "../../workers/python/pyodide/patches.js";
import { checkWasmPatch } from "../../workers/python/pyodide/wasm-patch.js";
import { isInPart } from "./python-parts.js";

const GUEST = resolve(import.meta.dirname, "../../workers/python/guest");
const HEADER_BYTES = 8;
/** A custom section with one part, which asks for 127 bytes on a 2 ** 2 boundary and no place in the function table. */
const DYLINK_SECTION = [0, 15, 8, ...Buffer.from("dylink.0"), 1, 4, 127, 2, 0, 0];

export function pythonWorkerPlugins(): Plugin[] {
  return [guestFiles(), webAssemblyText(), pyodideScript()];
}

/**
 * Serves `virtual:guest-files`: every guest-side Python file outside the parts by its path, and each `.wat` there as a
 * `.so`. Only a start from nothing reads them, while every start parses the script, so they are deflated.
 */
function guestFiles(): Plugin {
  const id = "virtual:guest-files";
  return {
    name: "sandtab:guest-files",
    resolveId: (source) => (source === id ? `\0${id}` : undefined),
    async load(source) {
      if (source !== `\0${id}`) return;
      const contents: Record<string, string> = {};
      for (const path of (await readdir(GUEST, { recursive: true })).sort()) {
        if (!/\.(py|wat)$/.test(path) || isInPart(path)) continue;
        const file = join(GUEST, path);
        this.addWatchFile(file);
        const bytes = path.endsWith(".py") ? await readFile(file) : Buffer.from(await sharedLibrary(file));
        contents[path.replaceAll(sep, "/").replace(/\.wat$/, ".so")] = bytes.toString("latin1");
      }
      const deflated = deflateSync(Buffer.from(JSON.stringify(contents)));
      return `export default "${Buffer.from(deflated).toString("base64")}";`;
    },
  };
}

/** Importing a `.wat` file gives its compiled bytes. */
export function webAssemblyText(): Plugin {
  return {
    name: "sandtab:webassembly-text",
    async load(id) {
      if (!id.endsWith(".wat")) return;
      return { code: `export default Uint8Array.of(${(await assemble(id)).join()});`, moduleType: "js" };
    },
  };
}

async function assemble(file: string): Promise<Uint8Array> {
  const module = (await loadWabt()).parseWat(file, await readFile(file, "utf8"));
  module.validate();
  return module.toBinary({}).buffer;
}

/** What `dlopen` takes. It gets 127 bytes of the heap, filled with zeros, at `env.__memory_base`. */
export async function sharedLibrary(file: string): Promise<Uint8Array> {
  const code = await assemble(file);
  return Uint8Array.of(...code.subarray(0, HEADER_BYTES), ...DYLINK_SECTION, ...code.subarray(HEADER_BYTES));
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
        if (chunk.type === "chunk") chunk.code = inAscii(definition + chunk.code);
      }
    },
  };
}

/** One other character would double the script's size in memory, and slow its encoding and parsing at every start. */
function inAscii(code: string): string {
  return code.replace(/[\u0080-\uffff]/g, (char) => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`);
}
