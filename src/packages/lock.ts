// Pyodide's lock file. The browser and the `sandtab vendor` command both read it through here.

import * as z from "zod/mini";
import { messageOf, SandboxError } from "../protocol/errors.js";
import { normalizeName } from "../protocol/package-name.js";
import { validate } from "../protocol/validate.js";

export const LOCK_FILE = "pyodide-lock.json";

const entrySchema = z.looseObject({
  name: z.string(),
  version: z.string(),
  file_name: z.string(),
  sha256: z.string(),
  install_dir: z._default(z.string(), "site"),
  imports: z._default(z.array(z.string()), []),
  depends: z._default(z.array(z.string()), []),
  /** Our own field: each `Requires-Dist` of a package that `sandtab vendor` took from an index or a wheel. */
  requires: z.optional(z.array(z.string())),
});

const imageSchema = z.object({
  build: z.string(),
  /** As in `preload`. */
  packages: z.array(z.string()),
  /** The sha256 of each wheel that it holds. */
  wheels: z.array(z.string()),
  file_name: z.string(),
  sha256: z.string(),
  size: z.number(),
});

const lockSchema = z.object({
  info: z.looseObject({ abi_version: z.string() }),
  packages: z.record(z.string(), entrySchema),
  /** Our own field: the shared images that `sandtab vendor --preload` made. */
  images: z.optional(z.array(imageSchema)),
});

export type LockEntry = z.infer<typeof entrySchema>;
export type LockImage = z.infer<typeof imageSchema>;

export interface Lock {
  info: z.infer<typeof lockSchema>["info"];
  /** By normalized name. */
  packages: Map<string, LockEntry>;
  images?: LockImage[];
}

export function cdnUrl(pyodideVersion: string): string {
  return `https://cdn.jsdelivr.net/pyodide/v${pyodideVersion}/full/`;
}

/** Refuses a lock made for another ABI, whose compiled wheels would not load. `source` names it in errors. */
export function parseLock(text: string, source: string, abi: string): Lock {
  let lock: z.infer<typeof lockSchema>;
  try {
    lock = validate(lockSchema, JSON.parse(text), LOCK_FILE);
  } catch (error) {
    throw new SandboxError("PACKAGE_UNAVAILABLE", `${source} is not a Pyodide lock file: ${messageOf(error)}`);
  }
  if (lock.info.abi_version !== abi) {
    throw new SandboxError(
      "PACKAGE_UNAVAILABLE",
      `${source} lists packages for Pyodide ABI ${lock.info.abi_version}, but this Sandtab needs ${abi}. Make the folder again with "sandtab vendor".`,
    );
  }
  const packages = Object.entries(lock.packages).map(([name, entry]) => [normalizeName(name), entry] as const);
  return { ...lock, packages: new Map(packages) };
}

/** The named packages and all that they depend on, dependencies first, and the names that the lock lacks. */
export function dependencyClosure(lock: Lock, names: string[]): { entries: LockEntry[]; missing: string[] } {
  const seen = new Set<string>();
  const entries: LockEntry[] = [];
  const missing: string[] = [];
  const visit = (given: string): void => {
    const name = normalizeName(given);
    if (seen.has(name)) return;
    seen.add(name);
    const entry = lock.packages.get(name);
    entry?.depends.forEach(visit);
    if (entry) entries.push(entry);
    else missing.push(name);
  };
  names.forEach(visit);
  return { entries, missing };
}

/** The name of the package that provides each top-level module. Of several, the one named after it, else the first. */
export function providersOf(lock: Lock): Map<string, string> {
  const providers = new Map<string, string>();
  for (const [name, { imports }] of lock.packages) {
    // The lock gives some projects' names in the place of their modules'.
    for (const module of imports.map((it) => it.replaceAll("-", "_")))
      if (!providers.has(module) || name === normalizeName(module)) providers.set(module, name);
  }
  return providers;
}
