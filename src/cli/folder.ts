// A package folder: a pyodide-lock.json and the files that it lists.

import { createHash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { mkdir, mkdtemp, rename, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { LOCK_FILE, type Lock, type LockEntry, parseLock } from "../packages/lock.js";
import { readFrom } from "./source.js";

/** An archive's bare name. Anything else could write outside the folder, or over its lock. */
const SAFE_FILE_NAME = /^\w[\w.+!-]*\.(whl|zip|tar)$/;

/** A package that the folder is to hold, and how to get its bytes if it does not yet. */
export interface Addition {
  entry: LockEntry;
  read(): Promise<Uint8Array>;
}

export async function readLock(source: string, abi: string): Promise<Lock> {
  return parseLock(new TextDecoder().decode(await readFrom(source, LOCK_FILE)), `${LOCK_FILE} in ${source}`, abi);
}

export function checkFileName({ name, file_name: fileName }: LockEntry): void {
  if (SAFE_FILE_NAME.test(fileName)) return;
  throw new Error(`The file name of ${name}, ${JSON.stringify(fileName)}, is not a plain archive name.`);
}

export function isIntact(folder: string, entry: LockEntry): boolean {
  checkFileName(entry);
  const path = join(folder, entry.file_name);
  return existsSync(path) && sha256(readFileSync(path)) === entry.sha256;
}

/** Gives the entries that it had to copy. Until all have been read, nothing in the folder changes. */
export async function writeFolder(folder: string, lock: Lock, additions: Addition[]): Promise<LockEntry[]> {
  const lacking = additions.filter(({ entry }) => !isIntact(folder, entry));
  await mkdir(folder, { recursive: true });
  const staging = await mkdtemp(join(folder, ".vendor-"));
  try {
    for (const { entry, read } of lacking) await writeFile(join(staging, entry.file_name), await read());
    await writeFile(join(staging, LOCK_FILE), serializeLock(lock));
    for (const fileName of new Set([...lacking.map(({ entry }) => entry.file_name), LOCK_FILE])) {
      await rename(join(staging, fileName), join(folder, fileName));
    }
  } finally {
    await rm(staging, { recursive: true });
  }
  return lacking.map(({ entry }) => entry);
}

/** In name order, so that the same packages always give the same file. */
export function serializeLock({ info, packages, images }: Lock): string {
  const sorted = [...packages].sort(([a], [b]) => (a < b ? -1 : 1));
  return `${JSON.stringify({ info, packages: Object.fromEntries(sorted), images }, null, 1)}\n`;
}

export function sha256(bytes: Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}
