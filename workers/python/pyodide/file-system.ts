import { Contents } from "../../shared/contents.js";
import type { EmscriptenFS, FileNode, FileSource, MemoryFS, PyodideModule, StreamOps } from "./types.js";

export const FILE = 0o100666;
export const FOLDER = 0o40777;
export const LINK = 0o120777;
const DEVICE = 0o20666;
const DEVICE_MAJOR = 200;
export const O_APPEND = 1024;
/** Emscripten copies a file whole each time that it grows by an eighth, so from this size it is kept in pages. */
const PAGED_BYTES = 2 ** 20;

/** Emscripten uses WASI's error numbers, not Linux's. */
// biome-ignore format: One name to a line would only be longer.
export const errnos = {
  EACCES: 2, EAGAIN: 6, EBADF: 8, EBUSY: 10, EEXIST: 20, EFBIG: 22, EINVAL: 28, EIO: 29, EISDIR: 31, ELOOP: 32,
  ENAMETOOLONG: 37, ENOBUFS: 42, ENOENT: 44, ENOSPC: 51, ENOTDIR: 54, ENOTEMPTY: 55, EPERM: 63, EPIPE: 64,
};

/** Hears of what guest code is about to do, and may refuse by throwing. */
export interface Watcher {
  /** `node` is missing for a new file or folder. */
  onAdd(parent: FileNode, name: string, node?: FileNode | "link"): void;
  onRemove(node: FileNode): void;
  /** `size` is what the file will at least have. `keepsBytes` is true of an append and of a touch. */
  onWrite(node: FileNode, size: number, keepsBytes: boolean): void;
  /** A name for a file's contents, which changes with each write. */
  versionOf(node: FileNode): string;
}

/**
 * Emscripten's in-memory file system, with files that are read from elsewhere until they are changed. Its methods work
 * on nodes directly: they heed no permissions, and the watcher does not hear of them.
 */
export class FileSystem {
  watcher: Watcher | undefined;
  /** Called before a file's bytes change, by whatever means. */
  beforeChange: ((node: FileNode) => void) | undefined;
  readonly raw: EmscriptenFS;
  readonly memory: MemoryFS;
  #devices = 0;

  constructor({ FS, MEMFS }: PyodideModule) {
    this.raw = FS;
    this.memory = MEMFS;
    this.#interceptFiles();
    this.#interceptFolders();
  }

  error(name: keyof typeof errnos): object {
    return new this.raw.ErrnoError(errnos[name]);
  }

  isFolder(node: FileNode): boolean {
    return this.raw.isDir(node.mode);
  }

  children(node: FileNode): FileNode[] {
    return this.isFolder(node) ? Object.values(node.contents) : [];
  }

  child(node: FileNode, name: string): FileNode | undefined {
    // The folders of pipes and sockets list nothing.
    const names = (node.contents ?? {}) as Record<string, FileNode>;
    return this.isFolder(node) && Object.hasOwn(names, name) ? names[name] : undefined;
  }

  /** Finds the node at a path, without following symbolic links. */
  find(path: string, from = this.raw.root): FileNode | undefined {
    let node: FileNode | undefined = from;
    for (const name of path.split("/")) if (name !== "") node &&= this.child(node, name);
    return node;
  }

  /** The node's path from `top`, with no leading slash. It is undefined if the node is outside `top` or was deleted. */
  pathOf(node: FileNode, top = this.raw.root): string | undefined {
    const names = [];
    for (let at = node; at !== top; at = at.parent) {
      if (this.child(at.parent, at.name) !== at) return undefined;
      names.push(at.name);
    }
    return names.reverse().join("/");
  }

  /** Finds or creates a node and the folders above it. An existing node of another kind is replaced. */
  make(path: string, mode: number, from = this.raw.root): FileNode {
    const names = path.split("/").filter(Boolean);
    return names.reduce(
      (parent, name, depth) => this.makeChild(parent, name, depth < names.length - 1 ? FOLDER : mode),
      from,
    );
  }

  makeChild(parent: FileNode, name: string, mode: number, device = 0): FileNode {
    const existing = this.child(parent, name);
    if (existing && existing.mode >> 12 === mode >> 12) return existing;
    if (existing) this.remove(existing);
    return this.memory.createNode(parent, name, mode, device);
  }

  remove(node: FileNode): void {
    for (const child of this.children(node)) this.remove(child);
    delete (node.parent.contents as Record<string, FileNode>)[node.name];
    this.raw.destroyNode(node);
  }

  makeDevice(name: string, ops: Partial<StreamOps>): void {
    const device = this.raw.makedev(DEVICE_MAJOR, this.#devices++);
    this.raw.registerDevice(device, ops);
    this.makeChild(this.make("/dev", FOLDER), name, DEVICE, device);
  }

  /** Sets a file's contents. Bytes are not copied, so the caller must not change them afterwards. */
  fill(node: FileNode, content: Uint8Array | FileSource): void {
    this.beforeChange?.(node);
    this.#hold(node, content);
  }

  /** A file's own contents, in the form that can give a Blob. */
  contentsOf(node: FileNode): Contents {
    if (!(node.source instanceof Contents)) this.#hold(node, new Contents(this.bytesOf(node).slice()));
    return node.source as Contents;
  }

  #hold(node: FileNode, content: Uint8Array | FileSource): void {
    const inMemory = content instanceof Uint8Array;
    node.source = inMemory ? undefined : content;
    node.contents = inMemory ? content : new Uint8Array();
    node.usedBytes = inMemory ? content.length : content.size;
  }

  /** A file's bytes, or some of them. This may be a view, which the caller must not change. */
  bytesOf(node: FileNode, start = 0, end = node.usedBytes): Uint8Array<ArrayBuffer> {
    const length = Math.max(0, Math.min(end, node.usedBytes) - start);
    // Emscripten keeps some files as signed bytes.
    const { buffer, byteOffset } = node.contents as Uint8Array<ArrayBuffer>;
    if (!node.source) return new Uint8Array(buffer, byteOffset, node.usedBytes).subarray(start, start + length);
    const bytes = new Uint8Array(length);
    this.#copy(node.source, bytes, 0, length, start);
    return bytes;
  }

  #copy(source: FileSource, target: Int8Array | Uint8Array, offset: number, length: number, position: number): number {
    const wanted = Math.max(0, Math.min(length, source.size - position));
    try {
      for (let done = 0; done < wanted; ) {
        const piece = source.read(position + done, wanted - done);
        target.set(piece, offset + done);
        done += piece.length;
      }
    } catch {
      throw this.error("EIO");
    }
    return wanted;
  }

  #interceptFiles(): void {
    const { node: nodeOps, stream: streamOps } = this.memory.ops_table.file;
    const { setattr } = nodeOps;
    const { read, write, mmap } = streamOps;
    const bringIn = (node: FileNode) => node.source && this.#hold(node, this.bytesOf(node));
    const change = (node: FileNode, edit: (contents: Contents) => void) => {
      const contents = this.contentsOf(node);
      try {
        edit(contents);
      } catch {
        throw this.error("EIO");
      }
      node.usedBytes = contents.size;
    };

    streamOps.read = (stream, ...range) => {
      const { source } = stream.node;
      return source ? this.#copy(source, ...range) : read(stream, ...range);
    };
    // Both are replaced, because flushing a memory map calls `MEMFS.stream_ops.write` directly.
    streamOps.write = this.memory.stream_ops.write = (stream, heap, offset, length, position) => {
      const { node, shared } = stream;
      if (length === 0) return 0;
      this.watcher?.onWrite(node, position + length, (shared.flags & O_APPEND) !== 0 && position === node.usedBytes);
      this.beforeChange?.(node);
      if (!node.source && position + length <= PAGED_BYTES) return write(stream, heap, offset, length, position);
      change(node, (contents) => contents.write(heap.subarray(offset, offset + length), position));
      node.mtime = Date.now();
      return length;
    };
    streamOps.mmap = (stream, ...rest) => {
      bringIn(stream.node);
      return mmap(stream, ...rest);
    };
    nodeOps.setattr = (node, attributes) => {
      const { size, mtime } = attributes;
      if (size !== undefined || mtime !== undefined) this.watcher?.onWrite(node, size ?? 0, size === undefined);
      if (size !== undefined) {
        this.beforeChange?.(node);
        if (size === 0) this.#hold(node, new Uint8Array());
        else if (node.source || size > PAGED_BYTES) change(node, (contents) => contents.resize(size));
        node.mtime = Date.now();
      }
      setattr(node, attributes);
    };
  }

  #interceptFolders(): void {
    const { createNode } = this.memory;
    this.memory.createNode = (parent, name, mode, device) => {
      const node = this.#changing(parent, () => createNode(parent, name, mode, device));
      // Without a prototype, "__proto__" is a file name like any other.
      if (this.isFolder(node)) node.contents = Object.create(null);
      return node;
    };

    const ops = this.memory.ops_table.dir.node;
    const { mknod, symlink, rename } = ops;
    ops.mknod = (parent, name, ...rest) => {
      this.watcher?.onAdd(parent, name);
      return mknod(parent, name, ...rest);
    };
    ops.symlink = (parent, name, target) => {
      this.watcher?.onAdd(parent, name, "link");
      return symlink(parent, name, target);
    };
    ops.rename = (node, parent, name) => {
      this.watcher?.onRemove(node);
      this.watcher?.onAdd(parent, name, node);
      this.#changing(parent, () => rename(node, parent, name));
    };
    for (const operation of ["unlink", "rmdir"] as const) {
      const original = ops[operation];
      ops[operation] = (parent, name) => {
        const node = this.child(parent, name);
        if (node) this.watcher?.onRemove(node);
        this.#changing(parent, () => original(parent, name));
      };
    }
  }

  /**
   * Makes a change and moves the folder's time forward. Python's importer lists a folder again only when its time
   * differs, and two changes can fall within one millisecond.
   */
  #changing<T>(folder: FileNode | null, change: () => T): T {
    const before = folder?.mtime ?? 0;
    const result = change();
    if (folder) folder.mtime = Math.max(folder.mtime, before + 1);
    return result;
  }
}
