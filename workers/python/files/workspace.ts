import type { FileChange } from "../../../src/protocol/kernel.js";
import { limits } from "../../../src/protocol/limits.js";
import { DATA_FOLDER } from "../../../src/protocol/mount.js";
import { FILE, type FileSystem, FOLDER, LINK, type Watcher } from "../pyodide/file-system.js";
import type { FileNode } from "../pyodide/types.js";
import { BlobSource } from "./sources.js";

export const WORKSPACE = "/workspace";

type Entry = Exclude<FileChange, { type: "deleted" }>;

/** The workspace as a folder. It keeps track of what guest code touches, so reporting costs nothing for the rest. */
export class Workspace implements Watcher {
  readonly root: FileNode;
  /** What the host has, by path. */
  readonly #stored = new Map<string, Entry>();
  readonly #touched = new Set<string>();
  readonly #written = new Set<FileNode>();
  readonly #overflowed = new Set<FileNode>();

  constructor(private readonly files: FileSystem) {
    this.root = files.make(WORKSPACE, FOLDER);
    files.make(DATA_FOLDER, LINK).link = WORKSPACE;
    files.watcher = this;
  }

  apply(changes: FileChange[]): void {
    const { files } = this;
    for (const change of changes) {
      const existing = files.find(change.path, this.root);
      if (existing === this.root) continue;
      if (existing && (change.type === "deleted" || files.isFolder(existing) !== (change.type === "folder"))) {
        this.#walk(existing, change.path, (path) => this.#stored.delete(path));
        files.remove(existing);
      }
      this.#touched.delete(change.path);
      if (change.type === "deleted") this.#stored.delete(change.path);
      else this.#mirror(change);
    }
    if (!files.find(files.raw.currentPath)) files.raw.currentPath = WORKSPACE;
  }

  take(): FileChange[] {
    if (this.#touched.size === 0 && this.#written.size === 0) return [];
    this.#undoOverflows();
    for (const node of this.#written) {
      const path = this.#pathOf(node);
      if (path) this.#touched.add(path);
    }
    const deletions: FileChange[] = [];
    const entries: Entry[] = [];
    for (const path of [...this.#touched].sort()) {
      const node = this.files.find(path, this.root);
      // The stored format has no symbolic links. They belong to the context, and are kept in its checkpoint.
      const now = node && node.link === undefined ? this.#describe(node, path) : undefined;
      const before = this.#stored.get(path);
      if (before && before.type !== now?.type) deletions.push({ type: "deleted", path });
      if (now && !isSame(now, before)) entries.push(now);
      if (now) this.#stored.set(path, now);
      else this.#stored.delete(path);
    }
    this.#touched.clear();
    this.#written.clear();
    return [...deletions, ...entries];
  }

  onAdd(parent: FileNode, name: string, node?: FileNode | "link"): void {
    const folder = this.#pathOf(parent);
    if (folder === undefined) return;
    const check = (path: string, each?: FileNode | "link") => {
      if (path.length > limits.pathChars) throw this.files.error("ENAMETOOLONG");
      if (typeof each === "object" && each.usedBytes > limits.fileBytes) throw this.files.error("EFBIG");
      this.#touched.add(path);
    };
    const path = folder === "" ? name : `${folder}/${name}`;
    if (typeof node === "object") this.#walk(node, path, check);
    else check(path, node);
  }

  onRemove(node: FileNode): void {
    if (node === this.root) throw this.files.error("EBUSY");
    const path = this.#pathOf(node);
    if (path) this.#walk(node, path, (each) => this.#touched.add(each));
  }

  onWrite(node: FileNode, size: number): void {
    this.#written.add(node);
    if (size <= limits.fileBytes) return;
    this.#overflowed.add(node);
    throw this.files.error("EFBIG");
  }

  #mirror(entry: Entry): void {
    const node = this.files.make(entry.path, entry.type === "file" ? FILE : FOLDER, this.root);
    this.#stored.set(entry.path, entry);
    if (entry.type === "folder") return;
    this.files.fill(node, new BlobSource(entry.data));
    node.mtime = entry.modifiedAt;
    this.#written.delete(node);
  }

  /** A file that ran into the size limit is half written, so it goes back to what the host has. */
  #undoOverflows(): void {
    for (const node of this.#overflowed) {
      const path = this.#pathOf(node);
      if (path) this.apply([this.#stored.get(path) ?? { type: "deleted", path }]);
    }
    this.#overflowed.clear();
  }

  #describe(node: FileNode, path: string): Entry {
    const modifiedAt = Math.round(node.mtime);
    if (this.files.isFolder(node)) return { type: "folder", path, modifiedAt };
    const data = node.source instanceof BlobSource ? node.source.blob : new Blob([this.files.bytesOf(node)]);
    this.files.fill(node, new BlobSource(data));
    return { type: "file", path, data, modifiedAt };
  }

  #pathOf(node: FileNode): string | undefined {
    return this.files.pathOf(node, this.root);
  }

  #walk(node: FileNode, path: string, visit: (path: string, node: FileNode) => void): void {
    visit(path, node);
    for (const child of this.files.children(node)) this.#walk(child, `${path}/${child.name}`, visit);
  }
}

function isSame(now: Entry, before: Entry | undefined): boolean {
  if (now.type === "folder") return before?.type === "folder";
  return before?.type === "file" && before.data === now.data && before.modifiedAt === now.modifiedAt;
}
