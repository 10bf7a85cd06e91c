// Pyodide's side of workers/system/file-copies.ts: describing the context's files, and updating a child's copy.

import { joinData } from "../../../src/protocol/file-data.js";
import type { Wheel } from "../../../src/protocol/packages.js";
import { Contents } from "../../shared/contents.js";
import type { FileState } from "../../system/calls.js";
import { Member } from "../files/archive.js";
import type { FileSystem } from "../pyodide/file-system.js";
import type { FileNode } from "../pyodide/types.js";

export function describeFile(files: FileSystem, path: string, right: number): FileState {
  const node = files.find(path);
  if (!node) return { path };
  const { mode, mtime, link } = node;
  if (!files.raw.isFile(mode)) return { path, mode, mtime, link };
  const from = Math.min(right, node.usedBytes);
  const contents = files.contentsOf(node);
  // The next child gets the same Blob of a whole file.
  return { path, mode, mtime, from, data: from ? contents.dataFrom(from) : contents.toData() };
}

/** Brings a child's copy up to date. It works on nodes, so none of this is reported back as an edit. */
export function updateCopy(files: FileSystem, states: FileState[]): void {
  for (const { path, mode, mtime = 0, link, from, data } of states) {
    const existing = files.find(path);
    if (mode === undefined) {
      if (existing) files.remove(existing);
      continue;
    }
    const node = files.make(path, mode);
    if (data) {
      const whole = from ? joinData(files.contentsOf(node).toData().slice(0, from), data) : data;
      files.fill(node, new Contents(whole));
    }
    Object.assign(node, { mode, mtime, link });
  }
}

/** The wheels that installed files point into, with as much as restoring an image needs to know of each. */
export function mountedWheels(files: FileSystem): Wheel[] {
  const wheels = new Map<string, Blob>();
  const visit = (node: FileNode) => {
    const { source } = node;
    if (source instanceof Member && source.archive.sha256) wheels.set(source.archive.sha256, source.archive.blob);
    if (node.contents) files.children(node).forEach(visit);
  };
  visit(files.raw.root);
  return [...wheels].map(([sha256, data]) => ({ sha256, data }) as Wheel);
}
