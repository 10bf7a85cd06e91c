import { existsSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { packageSetOf } from "../packages/load-wheels.js";
import { dependencyClosure, LOCK_FILE, type LockEntry, type LockImage } from "../packages/lock.js";
import type { PythonRuntime } from "../protocol/image-job.js";
import { normalizeName } from "../protocol/package-name.js";
import { checkFileName, readLock, serializeLock, sha256 } from "./folder.js";
import { makeImage } from "./make-image.js";

/**
 * Gives a folder an image with the `preload` packages imported, and makes those that it already lists again if Sandtab
 * or their packages have changed. Gives the images that it made.
 */
export async function updateImages(folder: string, preload: string[], abi: string): Promise<LockImage[]> {
  const lock = await readLock(folder, abi);
  const listed = lock.images ?? [];
  const wanted = [...listed.map((it) => it.packages), [...new Set(preload.map(normalizeName))].sort()];
  // A page finds an image by its wheels, so there is one for each set of them.
  const bySet = new Map(wanted.map((names) => [packageSetOf(dependencyClosure(lock, names).entries), names]));
  bySet.delete("");
  if (bySet.size === 0) return [];

  const { runtime }: { runtime: PythonRuntime } = await import(new URL("python-runtime.js", import.meta.url).href);
  const { build } = runtime;
  const images: LockImage[] = [];
  for (const [packageSet, packages] of bySet) {
    const kept = listed.find(
      (it) => it.build === build && `${it.wheels} ${it.packages}` === `${packageSet} ${packages}`,
    );
    if (kept && (await isIntact(folder, kept))) {
      images.push(kept);
      continue;
    }
    const bytes = await imageOf(runtime, folder, dependencyClosure(lock, packages).entries, packages);
    const hash = sha256(bytes);
    const fileName = `python-${hash.slice(0, 16)}.image`;
    await replaceFile(join(folder, fileName), bytes);
    images.push({
      build,
      packages,
      wheels: packageSet.split(","),
      file_name: fileName,
      sha256: hash,
      size: bytes.length,
    });
  }
  await replaceFile(join(folder, LOCK_FILE), serializeLock({ ...lock, images }));
  return images.filter((it) => !listed.includes(it));
}

async function imageOf(python: PythonRuntime, folder: string, entries: LockEntry[], named: string[]) {
  const core = await Promise.all(python.core.map(async ({ name, url }) => [name, await readFile(new URL(url))]));
  const wheels = await Promise.all(
    entries.map(async (entry) => {
      checkFileName(entry);
      const { version, imports, file_name: fileName, install_dir: installDir } = entry;
      const data = await readFile(join(folder, fileName));
      return { name: normalizeName(entry.name), version, imports, fileName, installDir, sha256: sha256(data), data };
    }),
  );
  const modules = wheels.flatMap(({ name, imports }) => (named.includes(name) ? imports : []));
  const { default: script } = await python.loadWorker();
  return makeImage(python.maker, { script, core: Object.fromEntries(core), wheels, modules });
}

async function isIntact(folder: string, image: LockImage): Promise<boolean> {
  const path = join(folder, image.file_name);
  return existsSync(path) && sha256(await readFile(path)) === image.sha256;
}

async function replaceFile(path: string, content: Uint8Array | string): Promise<void> {
  await writeFile(`${path}.new`, content);
  await rename(`${path}.new`, path);
}
