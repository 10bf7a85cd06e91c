import { SandboxError } from "./errors.js";
import { limits } from "./limits.js";

/**
 * A workspace path in its one spelling: relative, with `.`, `..` and doubled slashes resolved. The root is "".
 * Names are otherwise kept exactly, so a backslash is a character like any other.
 */
export function normalizePath(path: string, folder = ""): string {
  if (typeof path !== "string") throw new SandboxError("INVALID_PARAMS", "path: expected a string");
  if (path.length > limits.pathChars) {
    const details = { argument: "path", limit: limits.pathChars };
    throw new SandboxError("LIMIT_EXCEEDED", `path: longer than ${limits.pathChars} characters`, { details });
  }
  if (path.includes("\0")) throw refusePath(path, "contains a NUL character");
  if (path.startsWith("/"))
    throw refusePath(path, "is outside the workspace: paths are relative to it", "outsideWorkspace");
  const segments = folder ? folder.split("/") : [];
  for (const segment of path.split("/")) {
    if (segment === "..") {
      if (segments.pop() === undefined) throw refusePath(path, "is outside the workspace", "outsideWorkspace");
    } else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  return folder ? normalizePath(segments.join("/")) : segments.join("/");
}

export function refusePath(path: string, why: string, problem?: string): SandboxError {
  const details = { argument: "path", problem, value: path };
  return new SandboxError("PATH_NOT_ALLOWED", `The path ${JSON.stringify(path)} ${why}`, { details });
}

/** Whether a normalized path is `folder` or lies below it, by whole segments. */
export function isWithin(path: string, folder: string): boolean {
  return folder === "" || path === folder || path.startsWith(`${folder}/`);
}

/** The folders above a normalized path, outermost first, without the root. */
export function ancestorsOf(path: string): string[] {
  const segments = path.split("/");
  return segments.slice(1).map((_, depth) => segments.slice(0, depth + 1).join("/"));
}

export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** The longest path that all of these are within. */
export function commonPath(paths: string[]): string {
  let common = paths[0] ?? "";
  for (const path of paths) while (!isWithin(path, common)) common = parentOf(common);
  return common;
}

/** The way from a normalized folder to a normalized path. */
export function relativePath(folder: string, path: string): string {
  if (isWithin(path, folder)) return path.slice(folder ? folder.length + 1 : 0) || ".";
  return `../${relativePath(parentOf(folder), path)}`;
}
