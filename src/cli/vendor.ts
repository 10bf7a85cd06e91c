import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import {
  dependencyClosure,
  LOCK_FILE,
  type Lock,
  type LockEntry,
  normalizeName,
  parseLock,
  providersOf,
} from "../packages/lock.js";
import { readFrom } from "./source.js";

/** An archive's bare name. Anything else could write outside the folder, or over its lock. */
const SAFE_FILE_NAME = /^\w[\w.+!-]*\.(whl|zip|tar)$/;

export interface VendorRequest {
  folder: string;
  names: string[];
  /** A folder or a URL. */
  from: string;
  abi: string;
}

/** Adds packages and their dependencies to a folder and its lock. Until all have been checked, nothing in it changes. */
export async function vendor({ folder, names, from, abi }: VendorRequest) {
  const source = await readLock(from, abi);
  const present = existsSync(join(folder, LOCK_FILE))
    ? (await readLock(folder, abi)).packages
    : new Map<string, LockEntry>();

  const { entries, missing } = dependencyClosure(
    { ...source, packages: new Map([...present, ...source.packages]) },
    names,
  );
  if (missing.length > 0) {
    throw new Error(`${from} has no package ${missing.map((name) => withHint(source, name)).join(", ")}.`);
  }
  const copied: LockEntry[] = [];
  for (const entry of entries) {
    if (!SAFE_FILE_NAME.test(entry.file_name)) {
      throw new Error(
        `The file name of ${entry.name}, ${JSON.stringify(entry.file_name)}, is not a plain archive name.`,
      );
    }
    const path = join(folder, entry.file_name);
    if (!existsSync(path) || sha256(await readFile(path)) !== entry.sha256) copied.push(entry);
  }
  const packages = new Map([...present, ...entries.map((entry) => [normalizeName(entry.name), entry] as const)]);

  await mkdir(folder, { recursive: true });
  const staging = await mkdtemp(join(folder, ".vendor-"));
  try {
    for (const { file_name: fileName, sha256: expected } of copied) {
      const bytes = await readFrom(from, fileName);
      if (sha256(bytes) !== expected) throw new Error(`${fileName} from ${from} does not have the sha256 in its lock.`);
      await writeFile(join(staging, fileName), bytes);
    }
    await writeFile(join(staging, LOCK_FILE), serializeLock({ info: source.info, packages }));
    for (const fileName of new Set([...copied.map((entry) => entry.file_name), LOCK_FILE])) {
      await rename(join(staging, fileName), join(folder, fileName));
    }
  } finally {
    await rm(staging, { recursive: true });
  }
  return { copied, total: packages.size };
}

/** In name order, so that the same packages always give the same file. */
export function serializeLock({ info, packages }: Lock): string {
  const sorted = [...packages].sort(([a], [b]) => (a < b ? -1 : 1));
  return `${JSON.stringify({ info, packages: Object.fromEntries(sorted) }, null, 1)}\n`;
}

export function sha256(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}

async function readLock(source: string, abi: string): Promise<Lock> {
  return parseLock(new TextDecoder().decode(await readFrom(source, LOCK_FILE)), `${LOCK_FILE} in ${source}`, abi);
}

function withHint(lock: Lock, name: string): string {
  const provider = providersOf(lock).get(name);
  return provider ? `${name} (that module is in ${provider})` : name;
}
