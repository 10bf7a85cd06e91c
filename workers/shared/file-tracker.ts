import type { FileChange, GuestChange, StoredEntry, StoredFile } from "../../src/protocol/file-changes.js";
import { joinData, sizeOfData } from "../../src/protocol/file-data.js";
import { parentOf } from "../../src/protocol/paths.js";
import { type Contents, offDisk } from "./contents.js";

/** An engine's copy of the workspace. A node keeps its identity when it is moved or written. None of this is tracked. */
export interface FileTree<Node> {
  find(path: string): Node | undefined;
  describe(node: Node): { type: "file" | "folder"; size: number; modifiedAt: number };
  contentsOf(node: Node): Contents;
  isEmpty(folder: Node): boolean;
  /** Its parent is a folder. A node of the same type is kept, so that open files see the change. */
  put(entry: StoredEntry): Node;
  remove(node: Node): void;
  /** Whether the file must not change under the guest just now. */
  isInUse?(path: string): boolean;
}

/** A file on disk that is appended to stays readable, up to this size, in the moment before its new contents arrive. */
const HELD_LOG_BYTES = 2 ** 24;

const REALM = crypto.getRandomValues(new BigUint64Array(1))[0]?.toString(36);
let lastVersion = 0;

/** Knows how a worker's copy of the workspace differs from what the store last had. It costs nothing for the rest. */
export class FileTracker<Node extends object> {
  /** Counts the reports. */
  #serial = 0;
  readonly #stored = new Map<string, StoredEntry>();
  /** The stored file that each node began as. */
  readonly #origins = new WeakMap<Node, StoredFile>();
  readonly #rewritten = new WeakSet<Node>();
  /** The version that a changed file has been given ahead of its report, and its size at the time. */
  readonly #drafts = new WeakMap<Node, { version: string; size: number }>();
  readonly #touched = new Set<string>();
  readonly #missed = new Set<string>();
  /** The last report that named each path. */
  readonly #reportedIn = new Map<string, number>();

  constructor(private readonly tree: FileTree<Node>) {}

  /** Something was done at this path. */
  touch(path: string): void {
    this.#touched.add(path);
  }

  /** The file was changed other than by an append. */
  noteRewrite(node: Node): void {
    this.#rewritten.add(node);
    this.#drafts.delete(node);
  }

  /** Names a file's contents as they are now. They are stored under the same name, so it outlasts the worker. */
  versionOf(node: Node): string {
    const [{ size }, origin] = [this.tree.describe(node), this.#origins.get(node)];
    if (origin && !this.#rewritten.has(node) && size === sizeOfData(origin.data)) return origin.version;
    let draft = this.#drafts.get(node);
    if (draft?.size !== size) draft = { version: `${REALM}.${++lastVersion}`, size };
    this.#drafts.set(node, draft);
    return draft.version;
  }

  /** A new file that is moved into place is meant to be all that is there, however it was written. */
  noteMove(node: Node): void {
    if (!this.#origins.has(node)) this.#rewritten.add(node);
  }

  /** Takes in what the store has. Where that would cost the guest a change, the store is left to decide. */
  apply(changes: FileChange[]): void {
    for (const change of changes) {
      const isOutdated = (this.#reportedIn.get(change.path) ?? 0) > (change.asOf ?? Infinity);
      if (isOutdated || !this.#accept(change)) this.#missed.add(change.path);
    }
  }

  /** Drops what the guest did to a file. */
  revert(path: string): void {
    this.#mirror(this.#stored.get(path) ?? { type: "deleted", path });
  }

  /** What the guest has changed since the last report. */
  take(): GuestChange[] {
    if (this.#touched.size + this.#missed.size === 0) return [];
    const deletions: GuestChange[] = [];
    const entries: GuestChange[] = [];
    for (const path of [...this.#touched].sort()) {
      if (this.#isAsStored(path)) continue;
      const node = this.tree.find(path);
      const now = node && this.tree.describe(node);
      const before = this.#stored.get(path);
      const replaces = before?.type === "file" ? before.version : undefined;
      if (before && before.type !== now?.type) deletions.push({ type: "deleted", path, replaces });
      this.#stored.delete(path);
      if (node && now?.type === "file") entries.push(this.#report(node, path, replaces));
      else if (now) {
        const folder = { type: "folder", path, modifiedAt: now.modifiedAt } as const;
        this.#stored.set(path, folder);
        entries.push(folder);
      }
    }
    const changes = deletions.reverse().concat(entries);
    const missed = [...this.#missed].map((path) => ({ type: "missed", path }) as const);
    this.#touched.clear();
    this.#missed.clear();
    if (changes.length + missed.length === 0) return [];
    const serial = ++this.#serial;
    for (const { path } of changes) this.#reportedIn.set(path, serial);
    return changes.concat(missed).map((change) => ({ ...change, serial }));
  }

  #accept(change: FileChange): boolean {
    const { tree } = this;
    const { path, type } = change;
    const node = tree.find(path);
    const now = node && tree.describe(node);
    const known = this.#stored.get(path);
    if (isSame(change, known)) return true;
    if (type !== "deleted" && !this.#isFolder(parentOf(path))) return false;
    if (tree.isInUse?.(path)) return false;
    if (type === "folder" && now?.type === "folder") {
      this.#mirror(change);
    } else if (this.#isAsStored(path)) {
      if (node && now?.type === "folder" && !tree.isEmpty(node)) return false;
      this.#mirror(change);
    } else {
      const onlyGrew = node && now?.type === "file" && !this.#rewritten.has(node) && this.#origins.get(node) === known;
      if (!onlyGrew || change.type !== "file") return false;
      // What was appended follows the newer contents, and is still to be reported.
      const appended = tree.contentsOf(node).dataFrom(sizeOfData(this.#origins.get(node)?.data));
      tree.put({ ...change, data: joinData(change.data, appended), modifiedAt: now.modifiedAt });
      this.#remember(node, change);
    }
    return true;
  }

  #mirror(change: FileChange): void {
    const old = this.tree.find(change.path);
    if (old && this.tree.describe(old).type !== change.type) this.tree.remove(old);
    if (change.type === "deleted") this.#stored.delete(change.path);
    else this.#remember(this.tree.put(change), change);
  }

  #remember(node: Node, entry: StoredEntry): void {
    this.#stored.set(entry.path, entry);
    if (entry.type === "file") this.#origins.set(node, entry);
    this.#rewritten.delete(node);
    this.#drafts.delete(node);
  }

  #report(node: Node, path: string, replaces: string | undefined): GuestChange {
    const { size, modifiedAt } = this.tree.describe(node);
    const origin = this.#origins.get(node);
    const contents = this.tree.contentsOf(node);
    const isRewritten = this.#rewritten.has(node) || (!origin && replaces !== undefined);
    const kept = sizeOfData(origin?.data);
    const version = this.versionOf(node);
    const written = { path, modifiedAt, version, replaces };
    if (isRewritten || !origin) {
      const data = contents.toData();
      this.#remember(node, { type: "file", path, data, modifiedAt, version });
      return isRewritten ? { type: "file", ...written, data } : { type: "carried", ...written, appended: data };
    }
    const appended = size > kept ? contents.dataFrom(kept) : undefined;
    const data = appended ? joinData(offDisk(origin.data, HELD_LOG_BYTES), appended) : origin.data;
    const entry = { type: "file", path, data, modifiedAt, version } as const;
    this.#remember(appended ? this.tree.put(entry) : node, entry);
    const from = { path: origin.path, version: origin.version, modifiedAt: origin.modifiedAt, size: kept };
    return { type: "carried", ...written, from: from.path === path ? from : { ...from, data: origin.data }, appended };
  }

  #isFolder(path: string): boolean {
    const node = this.tree.find(path);
    return path === "" || (node !== undefined && this.tree.describe(node).type === "folder");
  }

  #isAsStored(path: string): boolean {
    const node = this.tree.find(path);
    const known = this.#stored.get(path);
    if (!node || !known) return !node && !known;
    const { type, size, modifiedAt } = this.tree.describe(node);
    if (known.type === "folder") return type === "folder";
    const isKept = this.#origins.get(node) === known && !this.#rewritten.has(node);
    return isKept && size === sizeOfData(known.data) && modifiedAt === known.modifiedAt;
  }
}

function isSame(change: FileChange, known: StoredEntry | undefined): boolean {
  if (change.type !== "file") return change.type === (known?.type ?? "deleted");
  return known?.type === "file" && known.version === change.version && known.modifiedAt === change.modifiedAt;
}
