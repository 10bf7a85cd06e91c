import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { type Plugin as BundlerPlugin, rolldown } from "rolldown";
import type { Plugin } from "vite";
import { guardLoops } from "../../src/render/sealed/guard-loops.js";
import { exportConstants } from "./constants.js";

const LIBRARY = "virtual:frame/";
const SEAL = "virtual:frame-seal";
const DEV_PATH = "/@frame/";
const root = resolve(import.meta.dirname, "../..");

/**
 * Builds what runs in sealed frames, which can load nothing by URL.
 *
 * - `virtual:frame/<path>` bundles src/render/<path>.frame.ts as one classic script, and gives its URL and its hash.
 *   The file is named .txt so that no bundler or page takes it for a script of its own.
 * - `virtual:frame-seal` gives the frames' first script, its hash, and the URL of the empty document round a frame.
 */
export function frames(): Plugin {
  const served = new Map<string, string>();
  let isBuild = false;
  return {
    name: "sandtab:frames",
    configResolved(config) {
      isBuild = config.command === "build";
    },
    configureServer(server) {
      server.middlewares.use(DEV_PATH, (request, response, next) => {
        const source = served.get(request.url?.slice(1) ?? "");
        if (source === undefined) next();
        else response.end(source);
      });
    },
    resolveId: (id) => (id.startsWith(LIBRARY) || id === SEAL ? `\0${id}` : undefined),
    async load(id) {
      const isSeal = id === `\0${SEAL}`;
      if (!isSeal && !id.startsWith(`\0${LIBRARY}`)) return;
      const path = isSeal ? "sealed/bootstrap" : id.slice(LIBRARY.length + 1);
      const { bundled, inputs } = await bundleScript(resolve(root, "src/render", `${path}.frame.ts`));
      // A small spec can ask a chart library for endless work.
      const source = path.startsWith("charts/") ? guardLoops(bundled, "script") : bundled;
      for (const input of inputs) this.addWatchFile(input);
      const hash = createHash("sha256").update(source).digest();
      const integrity = `sha256-${hash.toString("base64")}`;

      const publish = (name: string, text: string) => {
        if (!isBuild) served.set(name, text);
        if (!isBuild) return `new URL(${JSON.stringify(DEV_PATH + name)}, location.href).href`;
        return `import.meta.ROLLUP_FILE_URL_${this.emitFile({ type: "asset", fileName: `assets/live/${name}`, source: text })}`;
      };
      const name = `${path.replaceAll("/", "-")}-${hash.toString("hex").slice(0, 8)}.txt`;
      const code = isSeal
        ? `${exportConstants({ bootstrap: source, integrity })}
           export const wrapperUrl = ${publish("wrapper.html", "<!doctype html>\n")};`
        : `export default { url: ${publish(name, source)}, integrity: "${integrity}" };`;
      return { code, meta: { inputs } };
    },
  };
}

async function bundleScript(input: string): Promise<{ bundled: string; inputs: string[] }> {
  const bundle = await rolldown({
    input,
    platform: "browser",
    transform: { target: "es2023", define: { "process.env.NODE_ENV": '"production"' } },
    plugins: [importedText(), noInnerFrames()],
  });
  try {
    const { output } = await bundle.generate({ format: "iife", minify: true, codeSplitting: false });
    const inputs = (await bundle.watchFiles).filter((file) => file.startsWith(root) && !file.includes("?"));
    return { bundled: output[0].code, inputs };
  } finally {
    await bundle.close();
  }
}

/** A frame that draws outputs shares the page's code for that, but can open no frame of its own. */
function noInnerFrames(): BundlerPlugin {
  const isFrame = (id: string) => id.startsWith(LIBRARY) || id === SEAL;
  return {
    name: "no-inner-frames",
    resolveId: (id) => (isFrame(id) ? id : undefined),
    load: (id) => (isFrame(id) ? "export let bootstrap, integrity, wrapperUrl; export default {};" : undefined),
  };
}

/** `import text from "./file?raw"` or `?inline`, as in Vite, except that a style sheet's imports are not followed. */
function importedText(): BundlerPlugin {
  const query = /\?(raw|inline)$/;
  return {
    name: "imported-text",
    async resolveId(id, importer = root) {
      if (!query.test(id)) return;
      const file = id.replace(query, "");
      return `${file.startsWith(".") ? resolve(dirname(importer), file) : (await this.resolve(file, importer))?.id}?raw`;
    },
    async load(id) {
      if (!query.test(id)) return;
      const file = id.replace(query, "");
      this.addWatchFile(file);
      if (file.endsWith(".woff2")) {
        return { code: `data:font/woff2;base64,${await readFile(file, "base64")}`, moduleType: "text" };
      }
      return { code: await readFile(file, "utf8"), moduleType: "text" };
    },
  };
}
