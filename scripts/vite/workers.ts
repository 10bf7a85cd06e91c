import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { resolve } from "node:path";
import { type Plugin as BundlerPlugin, type InputOptions, rolldown } from "rolldown";
import type { Plugin } from "vite";
import { acornPatch } from "./acorn-patch.js";
import { assertPatch } from "./assert-patch.js";
import { inspectPatch } from "./inspect-patch.js";
import { pythonWorkerPlugins } from "./python-worker.js";
import { urlPatch } from "./url-patch.js";

const PREFIX = "virtual:worker/";
const root = resolve(import.meta.dirname, "../..");

/**
 * Guest code shares a realm with the kernel and may overwrite any global. The whole bundle, its libraries included,
 * closes over these instead, as they stood before any guest ran.
 */
export const CAPTURED =
  `Array ArrayBuffer BigInt BigInt64Array Blob Boolean DataView Date Error FileReaderSync Function JSON Map Math Number
  Object Promise Proxy RangeError ReferenceError Reflect RegExp Set String Symbol SyntaxError TextDecoder TextEncoder
  TypeError Uint8Array Uint32Array URL WeakMap WeakSet XMLHttpRequest atob btoa clearInterval clearTimeout isFinite isNaN
  parseFloat parseInt performance queueMicrotask setInterval setTimeout structuredClone File
  decodeURIComponent encodeURIComponent`.split(/\s+/);

const fromRoot = (path: string) => resolve(root, path);

/** The libraries that stand in for Node's modules import each other by Node's names, and expect its globals. */
const NODE_OPTIONS: InputOptions = {
  resolve: {
    alias: {
      "process/": fromRoot("workers/node/modules/process.ts"),
      "util/$": fromRoot("workers/node/modules/util.ts"),
      "node:path": "path-browserify",
      "node:querystring": "unenv/node/querystring",
    },
  },
  transform: {
    target: "es2023",
    inject: { process: fromRoot("workers/node/modules/process.ts") },
    define: { global: "globalThis" },
  },
};

/** The package exports only entry points that fetch its WebAssembly by URL. */
const BROTLI_OPTIONS: InputOptions = {
  resolve: { alias: { "brotli-wasm/pkg.web": fromRoot("node_modules/brotli-wasm/pkg.web") } },
  moduleTypes: { ".wasm": "binary" },
  transform: { target: "es2023", define: { "import.meta.url": "undefined" } },
};

/** The folders of workers/ that are parts of the JavaScript worker. See workers/javascript/modules/parts.ts. */
const PARTS = ["typescript", "node", "brotli", "javascript-system", "node-process"];

/**
 * Serves `virtual:worker/<language>`, the worker's classic script, and `virtual:worker/<language>/build`, its hash.
 * A sandboxed frame can load nothing by URL, so the script travels as text.
 */
export function workers(): Plugin {
  return {
    name: "sandtab:workers",
    resolveId: (id) => (id.startsWith(PREFIX) ? `\0${id}` : undefined),
    async load(id) {
      if (!id.startsWith(`\0${PREFIX}`)) return;
      const [, language = "", part] = id.split("/");
      const { source, inputs } = await bundleWorker(language);
      for (const input of inputs) this.addWatchFile(input);
      const text = part === "build" ? buildOf(source) : source;
      return { code: `export default ${JSON.stringify(text)};`, meta: { inputs } };
    },
  };
}

export function buildOf(source: string): string {
  return createHash("sha256").update(source).digest("hex").slice(0, 16);
}

export async function bundleWorker(language: string): Promise<{ source: string; inputs: string[] }> {
  const bundle = await rolldown({
    input: resolve(root, "workers", language, "main.ts"),
    platform: "browser",
    transform: { target: "es2023" },
    plugins: [
      rawText(),
      language === "python" ? pythonWorkerPlugins() : [inspectPatch, acornPatch, assertPatch, urlPatch],
    ],
    ...(language.startsWith("node") && NODE_OPTIONS),
    ...(language === "brotli" && BROTLI_OPTIONS),
  });
  try {
    const { output } = await bundle.generate({
      format: "iife",
      strict: true,
      minify: true,
      codeSplitting: false,
      // Guests see the names of Node's classes and functions.
      ...(PARTS.includes(language) && { name: "part", keepNames: language.startsWith("node") }),
    });
    const inputs = (await bundle.watchFiles).filter((file) => file.startsWith(root));
    // The image maker replaces globals, and must see them replaced.
    return { source: language === "image-maker" ? output[0].code : wrap(output[0].code, language), inputs };
  } finally {
    await bundle.close();
  }
}

/** A function that destructures its parameters may not say "use strict", hence the inner one. */
function wrap(code: string, folder: string): string {
  const names = CAPTURED.join(",");
  if (PARTS.includes(folder)) return `((globalThis,{${names},console},lent)=>(()=>{${code}\nreturn part})())`;
  const forParts = folder === "javascript" ? `,pristineGlobals={${names}}` : "";
  return `((globalThis,{${names}}${forParts})=>(()=>{${code}\n})())(globalThis,globalThis);`;
}

/** `import text from "./file?raw"`, as in Vite. */
function rawText(): BundlerPlugin {
  return {
    name: "raw-text",
    async load(id) {
      if (!id.endsWith("?raw")) return;
      return { code: await readFile(id.slice(0, -"?raw".length), "utf8"), moduleType: "text" };
    },
  };
}
