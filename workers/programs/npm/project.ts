// A project's folder: its package.json, its lock files and its workspaces.

import { parentOf } from "../../../src/protocol/paths.js";
import { Failure, isSystemError } from "../../system/errors.js";
import { isFolder } from "../../system/files.js";
import type { Files } from "../../system/process.js";
import { decode, encode } from "../../system/text.js";
import { readAll } from "../common/input.js";

export type Ranges = Record<string, string>;

export const SECTIONS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"] as const;
export type Section = (typeof SECTIONS)[number];

/** What a package.json and an entry of a lock file have in common. */
export interface Facts extends Partial<Record<Section, Ranges>> {
  name?: string;
  version?: string;
  bin?: string | Record<string, string>;
  license?: string;
  engines?: Ranges;
  peerDependenciesMeta?: Record<string, { optional?: boolean }>;
  bundleDependencies?: string[] | boolean;
  workspaces?: string[] | { packages?: string[] };
}

export interface Manifest extends Facts {
  scripts?: Record<string, string>;
  overrides?: Record<string, unknown>;
  config?: Record<string, unknown>;
  bundledDependencies?: string[] | boolean;
}

export interface LockEntry extends Facts {
  integrity?: string;
  /** For a link, the folder to which it leads. */
  resolved?: string;
  link?: true;
  dev?: true;
  optional?: true;
  peer?: true;
  inBundle?: true;
  hasInstallScript?: true;
}

/** By path from the project's folder, such as "node_modules/a/node_modules/b". The project itself is "". */
export type Lock = Map<string, LockEntry>;

export const MANIFEST = "package.json";
export const LOCK = "package-lock.json";
/** Says what is installed. */
export const HIDDEN_LOCK = "node_modules/.package-lock.json";

export function npmError(code: string, message: string): Failure {
  return new Failure(`error ${code}: ${message}`);
}

export async function readText(files: Files, path: string): Promise<string | undefined> {
  try {
    const stream = await files.open(path, "r");
    const bytes = await readAll(stream);
    await stream.close();
    return decode(bytes).replace(/^\ufeff/, "");
  } catch (error) {
    if (!isSystemError(error, "ENOENT") && !isSystemError(error, "ENOTDIR")) throw error;
  }
}

export async function readJson<T>(files: Files, path: string): Promise<T | undefined> {
  const text = await readText(files, path);
  try {
    return text === undefined ? undefined : Object(JSON.parse(text));
  } catch (error) {
    throw npmError("EJSONPARSE", `${path} is not JSON: ${(error as Error).message}`);
  }
}

export async function writeBytes(files: Files, path: string, bytes: Uint8Array): Promise<void> {
  const stream = await files.open(path, "w");
  await stream.write(bytes);
  await stream.close();
}

/** It keeps the file's indentation and line ends, and leaves alone a file that would not change. */
export async function writeJson(files: Files, path: string, value: object): Promise<void> {
  const old = await readText(files, path);
  const [, newline = "\n", indent = "  "] = /^\{(\r?\n)([ \t]+)/.exec(old ?? "") ?? [];
  const text = `${JSON.stringify(value, null, indent)}\n`.replaceAll("\n", newline);
  if (text !== old) await writeBytes(files, path, encode(text));
}

export function exists(files: Files, path: string): Promise<boolean> {
  return files.lstat(path).then(Boolean, () => false);
}

export function sorted<T>(entries: Iterable<[string, T]>): Record<string, T> {
  return Object.fromEntries([...entries].sort(([a], [b]) => a.localeCompare(b, "en")));
}

/** This folder and those above it, without the root. */
export function foldersUpFrom(folder: string): string[] {
  return folder.length > 1 ? [folder, ...foldersUpFrom(parentOf(folder))] : [];
}

/** The nearest folder that is a project, or else this one. */
export async function findProject(files: Files, start: string): Promise<string> {
  for (const folder of foldersUpFrom(start)) {
    if ((await exists(files, `${folder}/${MANIFEST}`)) || (await exists(files, `${folder}/node_modules`)))
      return folder;
  }
  return start;
}

/** The project that has this one among its workspaces, or else this one. */
export async function findRoot(files: Files, project: string): Promise<string> {
  for (const folder of foldersUpFrom(parentOf(project))) {
    const manifest = await readJson<Manifest>(files, `${folder}/${MANIFEST}`).catch(() => undefined);
    if (manifest && (await workspacesOf(files, folder, manifest)).has(project.slice(folder.length + 1))) return folder;
  }
  return project;
}

export async function requireManifest(files: Files, folder: string): Promise<Manifest> {
  const manifest = await readJson<Manifest>(files, `${folder}/${MANIFEST}`);
  if (!manifest) throw npmError("ENOENT", `Could not read ${folder}/${MANIFEST}. "npm init -y" makes one`);
  return manifest;
}

/** By path from the root. */
export async function workspacesOf(
  files: Files,
  root: string,
  { workspaces = [] }: Manifest,
): Promise<Map<string, Manifest>> {
  const found = new Map<string, Manifest>();
  for (const given of Array.isArray(workspaces) ? workspaces : (workspaces.packages ?? [])) {
    const [, folder, star] = /^(?:\.\/)?((?!\.\.)[^*?{!]+?)(\/\*{1,2})?\/?$/.exec(given) ?? [];
    if (!folder)
      throw npmError("EWORKSPACES", `Sandtab takes only a folder or "folder/*" as a workspace, and not ${given}`);
    const entries = star ? await files.list(`${root}/${folder}`).catch(() => []) : [];
    const paths = star ? entries.flatMap(([name, info]) => (isFolder(info) ? `${folder}/${name}` : [])) : [folder];
    for (const path of paths) {
      const manifest = await readJson<Manifest>(files, `${root}/${path}/${MANIFEST}`);
      if (manifest) found.set(path, manifest);
    }
  }
  return found;
}

interface OldEntry {
  version: string;
  integrity?: string;
  bundled?: true;
  requires?: Ranges;
  dependencies?: Record<string, OldEntry>;
}

export async function readLock(files: Files, path: string): Promise<Lock | undefined> {
  const lock = await readJson<{ packages?: Record<string, LockEntry>; dependencies?: OldEntry["dependencies"] }>(
    files,
    path,
  );
  return lock && new Map(lock.packages ? Object.entries(lock.packages) : fromFirstFormat("", lock.dependencies));
}

function fromFirstFormat(prefix: string, entries: OldEntry["dependencies"] = {}): [string, LockEntry][] {
  return Object.entries(entries).flatMap(([name, { version, integrity, bundled, requires, dependencies }]) => {
    const path = `${prefix}node_modules/${name}`;
    const entry: LockEntry = { version, integrity, inBundle: bundled, dependencies: requires };
    return [[path, entry], ...fromFirstFormat(`${path}/`, dependencies)];
  });
}

export function writeLock(files: Files, path: string, lock: Lock, folderName: string): Promise<void> {
  const { name = folderName, version } = lock.get("") ?? {};
  return writeJson(files, path, { name, version, lockfileVersion: 3, requires: true, packages: sorted(lock) });
}

/** The name under which code finds the package at a path. */
export function nameAt(path: string): string {
  return path.replace(/^.*node_modules\//, "");
}

/** By name, the file of each command. Neither can lead out of its folder. */
export function commandsOf({ bin, name = "" }: Facts): Record<string, string> {
  const given = Object.entries(typeof bin === "string" ? { [name]: bin } : (bin ?? {}));
  const tidy = (file: unknown) =>
    String(file)
      .split("/")
      .filter((it) => !/^\.{0,2}$/.test(it))
      .join("/");
  return Object.fromEntries(
    given.map(([command, file]) => [tidy(command).replace(/.*\//, ""), tidy(file)]).filter(([it]) => it),
  );
}

/** The path at which code in one place finds a package. */
export function lookUp(lock: Lock, from: string, name: string): string | undefined {
  for (let folder = from; ; folder = parentOf(folder)) {
    const path = `${folder && `${folder}/`}node_modules/${name}`;
    if (lock.has(path) || folder === "") return lock.has(path) ? path : undefined;
  }
}
