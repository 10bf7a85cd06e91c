import { ignore } from "../async/signals.js";
import type { ChangedFile } from "../protocol/api.js";
import type { StoredEntry } from "../protocol/file-changes.js";
import { sizeOfData } from "../protocol/file-data.js";
import type { TypeAt } from "../protocol/file-rules.js";
import { ancestorsOf } from "../protocol/paths.js";
import type { Transaction } from "./database.js";
import type { FileRecord } from "./records.js";

const BATCH_REQUESTS = 200;
/** Listing this many keys costs about as much as asking for one row. */
const KEYS_PER_REQUEST = 8;

export function workspaceKey(workspace: string, path: string): string {
  return `${workspace}\0${path}`;
}

export function newVersion(): string {
  return crypto.randomUUID();
}

/** A file from a release that kept no versions gets one from what else is known of it. */
export function versionOf({ version, modifiedAt, data, path }: Extract<FileRecord, { type: "file" }>): string {
  return version ?? `${modifiedAt} ${sizeOfData(data)} ${path}`;
}

export function sizeOfRecord(record: FileRecord | undefined): number {
  return record?.type === "file" ? sizeOfData(record.data) : 0;
}

/** What a worker is told of a record. */
export function entryOf(record: FileRecord): StoredEntry {
  const { path, modifiedAt } = record;
  if (record.type === "folder") return { type: "folder", path, modifiedAt };
  return { type: "file", path, modifiedAt, data: record.data, version: versionOf(record) };
}

/** One transaction's changes to a workspace. It keeps the tree whole: every entry has its folders above it. */
export class WorkspaceEdit {
  /** Every entry touched, folders too. */
  readonly paths = new Set<string>();
  readonly files = new Map<string, ChangedFile>();
  /** By how many bytes the files have grown in all. */
  growth = 0;
  /** What this transaction has read or written, so that no path is asked for twice. */
  readonly #known = new Map<string, FileRecord | undefined>();
  /** Writes that have been asked for. The next need not wait for them, as a transaction keeps its requests in order. */
  readonly #writing: Promise<void>[] = [];

  constructor(
    private readonly tx: Transaction,
    private readonly workspace: string,
  ) {}

  async get(path: string): Promise<FileRecord | undefined> {
    if (!this.#known.has(path)) this.#known.set(path, await this.tx.get("files", workspaceKey(this.workspace, path)));
    return this.#known.get(path);
  }

  /** Asks for many at once, which is quicker than one after another. */
  async load(paths: Iterable<string>): Promise<void> {
    const wanted = [...paths];
    if (wanted.length > BATCH_REQUESTS) await this.#ruleOut(wanted);
    for (const batch of batchesOf(wanted)) await Promise.all(batch.map((path) => this.get(path)));
  }

  /** Resolves once all that was put is written. */
  async flush(): Promise<void> {
    await Promise.all(this.#writing.splice(0));
  }

  /** Makes the folders above each. Nothing of another type may be in the way. */
  async putAll(records: FileRecord[]): Promise<void> {
    await this.load(records.map(({ path }) => path));
    for (const record of records) {
      for (const path of ancestorsOf(record.path))
        await this.put({ type: "folder", path, modifiedAt: record.modifiedAt });
      await this.put(record);
    }
  }

  /** Its folder must be there. A folder that is there already is left as it is. */
  async put(record: FileRecord): Promise<void> {
    const { path } = record;
    const old = await this.get(path);
    if (record.type === "file") {
      const existed = old !== undefined || this.files.has(path);
      this.files.set(path, { path, size: sizeOfData(record.data), change: existed ? "modified" : "created" });
    } else if (old) return;
    this.paths.add(path);
    this.growth += sizeOfRecord(record) - sizeOfRecord(old);
    this.#known.set(path, record);
    const writing = this.tx.put("files", workspaceKey(this.workspace, path), record);
    writing.catch(ignore);
    if (this.#writing.push(writing) === BATCH_REQUESTS) await this.flush();
  }

  async isEmpty(folder: string): Promise<boolean> {
    return (await this.tx.list("files", this.#prefixOf(folder), 1)).length === 0;
  }

  async pathsBelow(folder: string): Promise<string[]> {
    const start = workspaceKey(this.workspace, "").length;
    return (await this.tx.keys("files", this.#prefixOf(folder))).map((key) => key.slice(start));
  }

  /** What is at a path, and at each folder above it. */
  async typesTo(path: string): Promise<TypeAt> {
    const records = await Promise.all([...ancestorsOf(path), path].map((it) => this.get(it)));
    return (wanted) => records.find((record) => record?.path === wanted)?.type;
  }

  /** What is at a path, and all that lies below it. */
  async tree(path: string): Promise<FileRecord[]> {
    const own = await this.get(path);
    if (own?.type === "file") return [own];
    const below = await this.tx.list("files", this.#prefixOf(path));
    for (const record of below) this.#known.set(record.path, record);
    return own ? [own, ...below] : below;
  }

  async removeTree(path: string): Promise<void> {
    await this.removeAll((await this.tree(path)).map((record) => record.path));
  }

  /**
   * Each must have been read. They go in key order, because Chromium's search for a key walks over all the deleted ones
   * that follow it.
   */
  async removeAll(paths: Iterable<string>): Promise<void> {
    for (const batch of batchesOf([...paths].sort())) await Promise.all(batch.map((path) => this.#remove(path)));
  }

  /** Finds which paths hold nothing from one list of keys, unless that list would be much longer than theirs. */
  async #ruleOut(paths: string[]): Promise<void> {
    const keys = paths.map((path) => workspaceKey(this.workspace, path));
    let prefix = keys[0] as string;
    for (const key of keys) while (!key.startsWith(prefix)) prefix = prefix.slice(0, -1);
    const most = keys.length * KEYS_PER_REQUEST;
    const stored = new Set(await this.tx.keys("files", prefix, most));
    if (stored.size === most) return;
    for (const [index, path] of paths.entries())
      if (!stored.has(keys[index] as string)) this.#known.set(path, undefined);
  }

  #remove(path: string): Promise<void> {
    if (this.#known.get(path)?.type === "file") this.files.set(path, { path, size: 0, change: "deleted" });
    this.paths.add(path);
    this.growth -= sizeOfRecord(this.#known.get(path));
    this.#known.set(path, undefined);
    return this.tx.delete("files", workspaceKey(this.workspace, path));
  }

  #prefixOf(folder: string): string {
    return workspaceKey(this.workspace, folder && `${folder}/`);
  }
}

/** The page gets a turn between batches of requests. */
function* batchesOf<T>(items: T[]): Generator<T[]> {
  for (let at = 0; at < items.length; at += BATCH_REQUESTS) yield items.slice(at, at + BATCH_REQUESTS);
}
