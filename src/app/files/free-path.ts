// These ask about one path at a time, since a folder on disk may be slow to list whole.

import type { FileInfo, Files } from "sandtab";
import { numberedPath } from "../notebook/names.js";
import { unlessMissing } from "../sandbox/sandbox.js";

export async function typeAt(files: Files, path: string): Promise<FileInfo["type"] | undefined> {
  const listed = await files.list(path).catch(unlessMissing);
  return listed && (listed[0]?.path === path ? "file" : "folder");
}

/** `path`, or if that is taken the same with a number before its extension. */
export async function freePathIn(files: Files, path: string): Promise<string> {
  let number = 1;
  while (await typeAt(files, numberedPath(path, number))) number++;
  return numberedPath(path, number);
}
