import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, rename, rm, stat, writeFile } from "node:fs/promises";
import { resolve } from "node:path";
import type { Plugin } from "vite";
import { makeImage } from "../../src/cli/make-image.js";
import { exportConstants } from "./constants.js";
import { readCore } from "./core-hashes.js";
import { buildOf, bundleWorker } from "./workers.js";

const ID = "virtual:python-image";
const CACHE = resolve(import.meta.dirname, "../../.cache/images");
const KEPT_BUILDS = 4;

const sha256Of = (data: Uint8Array | string) => createHash("sha256").update(data).digest("hex");

/** Serves `virtual:python-image`: the shared image that ships with the library, so that no visit has to boot Python. */
export function pythonImage(): Plugin {
  return {
    name: "sandtab:python-image",
    resolveId: (id) => (id === ID ? `\0${ID}` : undefined),
    async load(id) {
      if (id !== `\0${ID}`) return;
      const [worker, maker] = await Promise.all([bundleWorker("python"), bundleWorker("image-maker")]);
      for (const input of [...worker.inputs, ...maker.inputs]) this.addWatchFile(input);
      const name = `python-${buildOf(worker.source)}.image`;
      const path = await makeOnce(name, maker.source, worker.source);
      const bytes = await readFile(path);
      const constants = exportConstants({ name, sha256: sha256Of(bytes), size: bytes.length });
      return `${constants}\nexport { default as url } from ${JSON.stringify(`${path}?url`)};`;
    },
  };
}

/** Gives the image's path. Making it takes seconds, so it is kept between builds. */
async function makeOnce(name: string, maker: string, script: string): Promise<string> {
  const folder = resolve(CACHE, sha256Of(maker + script).slice(0, 16));
  const path = resolve(folder, name);
  if (existsSync(path)) return path;
  const image = await makeImage(maker, { script, core: await readCore(), wheels: [], modules: [] });
  await mkdir(folder, { recursive: true });
  await writeFile(`${path}.${process.pid}`, image);
  await rename(`${path}.${process.pid}`, path);
  await dropOldImages();
  return path;
}

async function dropOldImages(): Promise<void> {
  const paths = (await readdir(CACHE)).map((name) => resolve(CACHE, name));
  const folders = await Promise.all(paths.map(async (path) => ({ path, madeAt: (await stat(path)).mtimeMs })));
  const old = folders.sort((a, b) => b.madeAt - a.madeAt).slice(KEPT_BUILDS);
  await Promise.all(old.map(({ path }) => rm(path, { recursive: true, force: true })));
}
