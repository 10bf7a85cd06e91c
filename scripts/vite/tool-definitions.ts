import { resolve } from "node:path";
import { type Plugin, runnerImport } from "vite";
import { exportConstants } from "./constants.js";
import { coreHashes } from "./core-hashes.js";
import { workers } from "./workers.js";

const ID = "virtual:tool-definitions";
const SOURCE = resolve(import.meta.dirname, "../../src/tools/definitions.ts");

/** Serves `virtual:tool-definitions`: the values that src/tools/definitions.ts exports, without its code. */
export function toolDefinitions(): Plugin {
  return {
    name: "sandtab:tool-definitions",
    resolveId: (id) => (id === ID ? `\0${ID}` : undefined),
    async load(id) {
      if (id !== `\0${ID}`) return;
      const { module, dependencies } = await runnerImport<object>(SOURCE, { plugins: [workers(), coreHashes()] });
      for (const file of dependencies) if (!file.includes("virtual:")) this.addWatchFile(file);
      return exportConstants(module);
    },
  };
}
