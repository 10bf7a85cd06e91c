import type { ChangedFile } from "../protocol/api.js";
import type { TypeAt } from "../protocol/file-rules.js";
import { ancestorsOf } from "../protocol/paths.js";
import type { Transaction } from "./database.js";
import type { FileRecord } from "./records.js";

export function workspaceKey(workspace: string, path: string): string {
  return `${workspace}\0${path}`;
}

/** One transaction's changes to a workspace. It keeps the tree whole: every entry has its folders above it. */
export class WorkspaceEdit {
  /** Every entry touched, folders too. */
  readonly paths = new Set<string>();
  readonly files = new Map<string, ChangedFile>();
  readonly #knownFolders = new Set<string>();

  constructor(
    private readonly tx: Transaction,
    private readonly workspace: string,
  ) {}

  get(path: string): Promise<FileRecord | undefined> {
    return this.tx.get("files", workspaceKey(this.workspace, path));
  }

  /** Makes the folders above each, and replaces whatever is in the way. */
  async putAll(records: FileRecord[]): Promise<void> {
    for (const record of records) {
      for (const path of ancestorsOf(record.path)) {
        if (!this.#knownFolders.has(path)) await this.#replace({ type: "folder", path, modifiedAt: record.modifiedAt });
      }
      await this.#replace(record);
    }
  }

  async isEmpty(folder: string): Promise<boolean> {
    return (await this.#below(folder, 1)).length === 0;
  }

  /** What is at a path, and at each folder above it. */
  async typesTo(path: string): Promise<TypeAt> {
    const records = await Promise.all([...ancestorsOf(path), path].map((it) => this.get(it)));
    return (wanted) => records.find((record) => record?.path === wanted)?.type;
  }

  /** What is at a path, and all that lies below it. */
  async tree(path: string): Promise<FileRecord[]> {
    const own = await this.get(path);
    const below = await this.#below(path);
    return own ? [own, ...below] : below;
  }

  async removeTree(path: string): Promise<void> {
    await Promise.all((await this.tree(path)).map((record) => this.#remove(record)));
  }

  async removeIfEmpty(path: string): Promise<void> {
    const record = await this.get(path);
    if (record && (record.type === "file" || (await this.isEmpty(path)))) await this.#remove(record);
  }

  async #replace(record: FileRecord): Promise<void> {
    const { path } = record;
    const old = await this.get(path);
    if (old && old.type !== record.type) await this.removeTree(path);
    if (record.type === "folder") {
      this.#knownFolders.add(path);
      if (old?.type === "folder") return;
    } else {
      const existed = old?.type === "file" || this.files.has(path);
      this.files.set(path, { path, size: record.data.size, change: existed ? "modified" : "created" });
    }
    this.paths.add(path);
    await this.tx.put("files", workspaceKey(this.workspace, path), record);
  }

  #remove({ type, path }: FileRecord): Promise<void> {
    this.paths.add(path);
    this.#knownFolders.delete(path);
    if (type === "file") this.files.set(path, { path, size: 0, change: "deleted" });
    return this.tx.delete("files", workspaceKey(this.workspace, path));
  }

  #below(path: string, limit?: number): Promise<FileRecord[]> {
    return this.tx.list("files", workspaceKey(this.workspace, path && `${path}/`), limit);
  }
}
