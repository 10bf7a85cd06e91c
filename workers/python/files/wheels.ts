import { normalizePath } from "../../../src/protocol/paths.js";
import { FILE, type FileSystem, FOLDER } from "../pyodide/file-system.js";
import { SITE_PACKAGES } from "../pyodide/pyodide.js";
import type { Archive } from "./archive.js";

const SHARED_LIBRARIES = "/usr/lib";
/** Where the folders under a wheel's `.data` go. Scripts and headers are of no use here. */
const schemes: Record<string, string> = { purelib: SITE_PACKAGES, platlib: SITE_PACKAGES, data: "/" };

/** Puts a wheel's files in place, without reading them. `installDir` is as in the lock file. */
export function mountWheel(files: FileSystem, archive: Archive, installDir: string): void {
  const home = files.make(installDir === "dynlib" ? SHARED_LIBRARIES : SITE_PACKAGES, FOLDER);
  const members = Array.from(archive.members(), ([path, member]) => [normalizePath(path), member] as const);
  for (const [path, member] of members) {
    const [, scheme, rest] = path.match(/^[^/]+\.data\/([^/]+)\/(.+)/) ?? [];
    if (scheme === undefined) files.fill(files.make(path, FILE, home), member);
    else if (Object.hasOwn(schemes, scheme)) files.fill(files.make(`${schemes[scheme]}/${rest}`, FILE), member);
  }
}
