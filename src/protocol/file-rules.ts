// What may be put where in a workspace. The page's files and the guest's follow the same rules.

import { SandboxError } from "./errors.js";
import type { FileInfo } from "./files.js";
import { ancestorsOf, isWithin, normalizePath } from "./paths.js";

type EntryType = FileInfo["type"];
/** Must know each normalized path that is being checked, and the folders above it. */
export type TypeAt = (path: string) => EntryType | undefined;

/** Throws if `path` lies below a file, or holds something that is not of the type `replaces`. */
export function checkPlace(path: string, typeAt: TypeAt, replaces?: EntryType): void {
  const there = path === "" ? "folder" : typeAt(path);
  if (there && !replaces) throw notAllowed(path, "it exists already", "exists");
  if (there && there !== replaces) throw notAllowed(path, `it is a ${there}`);
  const obstacle = ancestorsOf(path).find((folder) => typeAt(folder) === "file");
  if (obstacle) throw notAllowed(path, `${JSON.stringify(obstacle)} is a file`);
}

/** `tree` is what lies at `from` and below it. Gives the same entries under their new paths, or throws. */
export function moved<T extends { path: string }>(tree: T[], from: string, to: string, typeAt: TypeAt): T[] {
  if (tree.length === 0) throw new SandboxError("FILE_NOT_FOUND", `File not found: ${from}`);
  if (to === from) return tree;
  if (isWithin(to, from)) throw notAllowed(to, "nothing can move into itself");
  checkPlace(to, typeAt);
  return tree.map((entry) => ({ ...entry, path: normalizePath(to + entry.path.slice(from.length)) }));
}

/** Where the version goes that could not have `path`. */
export function conflictPath(path: string, number: number): string {
  return beforeExtension(path, ` (conflict ${number})`);
}

export function beforeExtension(path: string, words: string): string {
  return normalizePath(path.replace(/(?<=[^/])(\.[^./]+)?$/, `${words}$1`));
}

function notAllowed(path: string, why: string, problem?: string): SandboxError {
  const details = { argument: "path", problem, value: path };
  return new SandboxError("PATH_NOT_ALLOWED", `Cannot write ${JSON.stringify(path)}: ${why}`, { details });
}
