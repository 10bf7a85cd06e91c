import { setMaxListeners } from "node:events";
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { AssetCache } from "../packages/asset-cache.js";
import { LOCK_FILE, type Lock, type LockEntry, providersOf } from "../packages/lock.js";
import { PackageIndex } from "../packages/pypi/package-index.js";
import type { Target } from "../packages/requirements/marker.js";
import { fetchChoice } from "../packages/resolve/fetch-choice.js";
import { resolve, Unresolvable } from "../packages/resolve/resolve.js";
import type { Installed, Sources } from "../packages/resolve/types.js";
import { includeFiles } from "../protocol/requirements-files.js";
import { type Addition, checkFileName, isIntact, readLock, sha256, writeFolder } from "./folder.js";
import { notebookNeeds } from "./notebook-needs.js";
import { readFrom } from "./source.js";

export interface VendorRequest {
  folder: string;
  /** Lines of a requirements file, and paths of notebooks. */
  wanted: string[];
  /** A folder or a URL, with a lock. */
  from: string;
  indexUrl: string | undefined;
  target: Target;
}

/** Adds packages and their dependencies to a folder and its lock. Until all have been checked, nothing in it changes. */
export async function vendor({ folder, wanted, from, indexUrl, target }: VendorRequest) {
  const source = await readLock(from, target.abi_version);
  const earlier = existsSync(join(folder, LOCK_FILE)) ? await readLock(folder, target.abi_version) : undefined;
  const present = earlier?.packages ?? new Map<string, LockEntry>();
  // What earlier runs resolved keeps its version, as an installed package does. Pyodide's builds follow the source.
  const resolved = [...present].filter(
    ([name, entry]) => entry.requires && source.packages.get(name)?.sha256 !== entry.sha256,
  );
  const built = [...present].filter(([, entry]) => !entry.requires);
  const lock: Lock = { info: source.info, packages: new Map([...built, ...source.packages]) };

  async function readEntry(entry: LockEntry): Promise<Uint8Array<ArrayBuffer>> {
    checkFileName(entry);
    const bytes = await readFrom(from, entry.file_name);
    if (sha256(bytes) === entry.sha256) return new Uint8Array(bytes);
    throw new Error(`${entry.file_name} from ${from} does not have the sha256 in its lock.`);
  }
  const { signal } = new AbortController();
  // Every download listens to it, and Node would take more than ten for a leak.
  setMaxListeners(0, signal);
  const sources: Sources = {
    target,
    lock,
    lockAt: from,
    fullLock: async () => lock,
    readLockWheel: async (name) => new Blob([await readEntry(lock.packages.get(name) as LockEntry)]),
    index: indexUrl ? new PackageIndex(indexUrl, new AssetCache(undefined, signal), target) : undefined,
  };

  const entries = await Promise.all(wanted.map((it) => (it.endsWith(".ipynb") ? notebookNeeds(it, lock) : it)));
  const read = async (location: string) =>
    new Blob([new Uint8Array(await readFrom(dirname(location), basename(location)))]);
  const { lines, constraints } = await includeFiles(entries.flat(), read);
  const intact = resolved.filter(([, entry]) => isIntact(folder, entry));
  const { packages, needs, notes } = await resolve(sources, {
    lines: lines.map((text) => ({ text, byPage: true })),
    constraints,
    read: async (location) => ({ data: await read(location), byPage: true }),
    installed: new Map(intact.map(([name, entry]) => [name, asInstalled(name, entry)])),
  }).catch((error) => {
    const name = error instanceof Unresolvable && error.missing;
    if (!name) throw error;
    const provider = providersOf(lock).get(name);
    const hint = provider ? ` (that module is in ${provider})` : "";
    throw new Error(`${from} has no package ${name}${hint}, and there is no index to look in (--index).`);
  });

  const additions = new Map<string, Addition>();
  for (const choice of packages) {
    if (choice.origin === "installed") continue;
    if (choice.origin === "lock") {
      const entry = lock.packages.get(choice.name) as LockEntry;
      additions.set(choice.name, { entry, read: () => readEntry(entry) });
      continue;
    }
    const { name, version, fileName, imports, requires, data, ...wheel } = await fetchChoice(choice, needs, sources);
    const depends = needs.flatMap((need) => (need.of === choice && !need.extra ? need.name : []));
    const entry = {
      name,
      version,
      file_name: fileName,
      sha256: wheel.sha256,
      install_dir: "site",
      package_type: "package",
    };
    additions.set(name, {
      entry: { ...entry, imports, depends: [...new Set(depends)].sort(), requires },
      read: async () => new Uint8Array(await data.arrayBuffer()),
    });
  }
  const all = new Map([...present, ...[...additions].map(([name, { entry }]) => [name, entry] as const)]);
  const copied = await writeFolder(folder, { ...earlier, info: source.info, packages: all }, [...additions.values()]);
  return { copied, total: all.size, notes };
}

function asInstalled(name: string, { version, file_name: fileName, sha256, imports, requires }: LockEntry): Installed {
  return {
    version,
    wheel: { name, version, fileName, sha256, imports, requires, installDir: "site", origin: "index", url: "" },
  };
}
