import { resolve } from "node:path";
import { transform } from "esbuild";
import { rolldown } from "rolldown";
import type { Plugin } from "vite";
import { FAMILIES } from "../../workers/programs/catalog.js";
import { jqAlias, jqPatch } from "./jq-patch.js";
import { pdfPatches } from "./pdf-patch.js";
import { bundlePythonPart, PYTHON_PARTS } from "./python-parts.js";
import { CAPTURED } from "./workers.js";

const ID = "virtual:worker-programs";
const root = resolve(import.meta.dirname, "../..");

/** The entry point of each script: the shell's worker, its stand-in for synchronous callers, and the families. */
const ENTRIES: Record<string, string> = {
  ...Object.fromEntries(Object.keys(FAMILIES).map((family) => [family, `workers/programs/${family}/main.ts`])),
  shell: "workers/shell/main.ts",
  worker: "workers/system/tasks/main.ts",
  inline: "workers/system/tasks/inline.ts",
};

/** Without these, every `await` goes through the `Promise` that the script is given. See tasks/inline.ts. */
const LOWERED = { "async-await": false, "async-generator": false, "for-await": false };

/** Serves `virtual:worker-programs`, which has a loader for each script of the shell and each part of Python, by name. */
export function programs(): Plugin {
  return {
    name: "sandtab:programs",
    resolveId: (id) => (id.startsWith(ID) ? `\0${id}` : undefined),
    async load(id) {
      if (!id.startsWith(`\0${ID}`)) return;
      const [, name] = id.split("/");
      const names = [...Object.keys(ENTRIES), ...PYTHON_PARTS];
      if (!name) return `export default {${names.map((it) => `"${it}": () => import("${ID}/${it}")`)}};`;
      const { source, inputs } = PYTHON_PARTS.includes(name) ? bundlePythonPart(name) : await bundleProgram(name);
      for (const input of inputs) this.addWatchFile(input);
      return { code: `export default ${JSON.stringify(source)};`, meta: { inputs } };
    },
  };
}

/** The worker's script runs by itself. Any other is a function from the standard globals to its exports. */
export async function bundleProgram(name: string): Promise<{ source: string; inputs: string[] }> {
  const input = resolve(root, ENTRIES[name] as string);
  const bundle = await rolldown({
    input,
    platform: "browser",
    plugins: [jqPatch, pdfPatches],
    resolve: { alias: jqAlias },
    moduleTypes: { ".wasm": "binary" },
  });
  try {
    const { output } = await bundle.generate({ format: "iife", name: "part", strict: true, codeSplitting: false });
    const supported = name === "worker" ? {} : LOWERED;
    const { code } = await transform(output[0].code, { target: "es2023", supported, minify: true, charset: "utf8" });
    const source = name === "worker" ? code : `(({${CAPTURED}})=>(()=>{${code}\nreturn part})())`;
    return { source, inputs: (await bundle.watchFiles).filter((file) => file.startsWith(root)) };
  } finally {
    await bundle.close();
  }
}
