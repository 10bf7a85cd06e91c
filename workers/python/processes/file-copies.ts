// Python's file operations cannot wait for a message, so a Python child works on a copy of the context's files. Its
// edits are repeated on the context's own, and each reply brings it what others have changed since the last.

import type { Wheel } from "../../../src/protocol/packages.js";
import type { FileEdit, FileState } from "../../system/calls.js";
import { Member } from "../files/archive.js";
import { BlobSource } from "../files/sources.js";
import type { FileSystem } from "../pyodide/file-system.js";
import type { FileNode } from "../pyodide/types.js";

/** From this size a file travels as a Blob, which is not copied until it is read. */
const BLOB_BYTES = 2 ** 16;

/** The paths at which one child's copy is out of date. */
export class StaleFiles {
  /** For each, how many of its first bytes are still right. */
  readonly #paths = new Map<string, number>();

  constructor(private readonly files: FileSystem) {}

  note(edit: FileEdit): void {
    if (edit.type === "write") this.mark(edit.path, edit.position);
    else if (edit.type === "set") this.mark(edit.path, edit.attributes.size ?? Infinity);
    else this.mark(edit.path);
    if (edit.type === "rename") this.markTree(edit.to);
  }

  mark(path: string, from = 0): void {
    this.#paths.set(path, Math.min(from, this.#paths.get(path) ?? from));
  }

  markTree(path: string): void {
    this.mark(path);
    const node = this.files.find(path);
    for (const child of node ? this.files.children(node) : []) this.markTree(`${path}/${child.name}`);
  }

  /** A folder comes before its contents. */
  take(): FileState[] {
    const states = [...this.#paths].map(([path, from]) => this.#describe(path, from));
    this.#paths.clear();
    return states.sort((a, b) => a.path.length - b.path.length);
  }

  #describe(path: string, right: number): FileState {
    const { files } = this;
    const node = files.find(path);
    if (!node) return { path };
    const { mode, mtime, link } = node;
    if (!files.raw.isFile(mode)) return { path, mode, mtime, link };
    if (node.source instanceof BlobSource) return { path, mode, mtime, data: node.source.blob };
    const from = Math.min(right, node.usedBytes);
    const bytes = files.bytesOf(node).subarray(from);
    if (bytes.length < BLOB_BYTES) return { path, mode, mtime, from, data: bytes.slice() };
    const data = new Blob([bytes]);
    // The next child then gets the same Blob.
    if (from === 0) files.fill(node, new BlobSource(data));
    return { path, mode, mtime, from, data };
  }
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
      const whole = from ? new Blob([blobOf(files, node).slice(0, from), data]) : data;
      files.fill(node, whole instanceof Blob ? new BlobSource(whole) : whole);
    }
    Object.assign(node, { mode, mtime, link });
  }
}

function blobOf(files: FileSystem, node: FileNode): Blob {
  return node.source instanceof BlobSource ? node.source.blob : new Blob([files.bytesOf(node)]);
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
