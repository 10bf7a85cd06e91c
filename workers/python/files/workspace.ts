import type { FileChange, GuestChange } from "../../../src/protocol/file-changes.js";
import { limits } from "../../../src/protocol/limits.js";
import { DATA_FOLDER } from "../../../src/protocol/mount.js";
import { Contents } from "../../shared/contents.js";
import { FileTracker, type FileTree } from "../../shared/file-tracker.js";
import { SizeLimit } from "../../shared/size-limit.js";
import { FILE, type FileSystem, FOLDER, LINK, type Watcher } from "../pyodide/file-system.js";
import type { FileNode } from "../pyodide/types.js";

export const WORKSPACE = "/workspace";

/** The workspace as a folder. It keeps track of what guest code touches, so reporting costs nothing for the rest. */
export class Workspace implements Watcher {
  readonly root: FileNode;
  readonly sizeLimit = new SizeLimit(() => this.#bytesIn(this.root));
  readonly #tracker: FileTracker<FileNode>;
  readonly #written = new Set<FileNode>();
  readonly #overflowed = new Set<FileNode>();

  /** `isInUse` says of an absolute path whether others' changes to it must wait. */
  constructor(
    private readonly files: FileSystem,
    isInUse?: (path: string) => boolean,
  ) {
    this.root = files.make(WORKSPACE, FOLDER);
    files.make(DATA_FOLDER, LINK).link = WORKSPACE;
    files.watcher = this;
    this.#tracker = new FileTracker({
      ...treeAt(files, this.root),
      isInUse: (path) => isInUse?.(`${WORKSPACE}/${path}`) === true,
    });
  }

  apply(changes: FileChange[]): void {
    const { files } = this;
    this.#tracker.apply(changes);
    if (changes.length > 0) this.sizeLimit.recount();
    if (!files.find(files.raw.currentPath)) files.raw.currentPath = WORKSPACE;
  }

  take(): GuestChange[] {
    for (const node of this.#written) {
      const path = this.pathOf(node);
      if (!path) continue;
      // A file that ran into the size limit is half written, so it goes back to what the host has.
      if (this.#overflowed.has(node)) this.#tracker.revert(path);
      this.#tracker.touch(path);
    }
    this.#written.clear();
    this.#overflowed.clear();
    return this.#tracker.take();
  }

  /** It is undefined for a node outside the workspace. */
  pathOf(node: FileNode): string | undefined {
    return this.files.pathOf(node, this.root);
  }

  versionOf(node: FileNode): string {
    return this.#tracker.versionOf(node);
  }

  onAdd(parent: FileNode, name: string, node?: FileNode | "link"): void {
    const folder = this.pathOf(parent);
    if (folder === undefined) {
      if (typeof node === "object")
        this.#walk(node, "", (_, { source }) => source instanceof Contents && source.leaveDisk());
      return;
    }
    if (typeof node === "object" && this.pathOf(node) === undefined) this.#grow(this.#bytesIn(node));
    const check = (path: string, each?: FileNode | "link") => {
      if (path.length > limits.pathChars) throw this.files.error("ENAMETOOLONG");
      const isFromOutside = typeof each === "object" && this.pathOf(each) === undefined;
      if (isFromOutside && each.usedBytes > limits.fileBytes) throw this.files.error("EFBIG");
      this.#tracker.touch(path);
      if (typeof each !== "object") return;
      // What comes from outside may have been reported as deleted, and so starts afresh.
      if (isFromOutside) this.#tracker.noteRewrite(each);
      else this.#tracker.noteMove(each);
    };
    const path = folder === "" ? name : `${folder}/${name}`;
    if (typeof node === "object") this.#walk(node, path, check);
    else check(path, node);
  }

  onRemove(node: FileNode): void {
    if (node === this.root) throw this.files.error("EBUSY");
    const path = this.pathOf(node);
    if (path) this.#walk(node, path, (each) => this.#tracker.touch(each));
  }

  onWrite(node: FileNode, size: number, keepsBytes: boolean): void {
    if (this.sizeLimit.limitMb < Infinity && this.pathOf(node)) this.#grow(size - node.usedBytes);
    this.#written.add(node);
    if (!keepsBytes) this.#tracker.noteRewrite(node);
    if (size <= limits.fileBytes) return;
    this.#overflowed.add(node);
    throw this.files.error("EFBIG");
  }

  #grow(bytes: number): void {
    if (!this.sizeLimit.allows(bytes)) throw this.files.error("ENOSPC");
  }

  #bytesIn(node: FileNode): number {
    return this.files.children(node).reduce((sum, child) => sum + this.#bytesIn(child), node.usedBytes ?? 0);
  }

  #walk(node: FileNode, path: string, visit: (path: string, node: FileNode) => void): void {
    visit(path, node);
    for (const child of this.files.children(node)) this.#walk(child, `${path}/${child.name}`, visit);
  }
}

/** The stored format has no symbolic links. They belong to the context, and are kept in its checkpoint. */
function treeAt(files: FileSystem, root: FileNode): FileTree<FileNode> {
  return {
    find(path) {
      const node = files.find(path, root);
      return node?.link === undefined ? node : undefined;
    },
    describe: (node) => ({
      type: files.isFolder(node) ? "folder" : "file",
      size: node.usedBytes,
      modifiedAt: Math.round(node.mtime),
    }),
    contentsOf: (node) => files.contentsOf(node),
    isEmpty: (folder) => files.children(folder).every(({ link }) => link !== undefined),
    put(entry) {
      const node = files.make(entry.path, entry.type === "file" ? FILE : FOLDER, root);
      if (entry.type === "folder") return node;
      files.fill(node, new Contents(entry.data));
      node.mtime = entry.modifiedAt;
      return node;
    },
    remove: (node) => files.remove(node),
  };
}
