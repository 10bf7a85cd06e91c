import type { ChangedFile } from "../protocol/api.js";
import { sizeOfData } from "../protocol/file-data.js";
import type { TypeAt } from "../protocol/file-rules.js";
import { ancestorsOf } from "../protocol/paths.js";
import type { FileRecord } from "../storage/records.js";
import type { Entry, View } from "./view.js";

/** Changes to a folder that are worked out, against the disk as it is now, before any of them is made. */
export class Draft {
  readonly before = new Map<string, Entry | undefined>();
  /** Only the paths that are to change. */
  readonly after = new Map<string, FileRecord | undefined>();

  constructor(private readonly view: View) {}

  async get(path: string): Promise<FileRecord | undefined> {
    await this.load([path]);
    return this.#now(path);
  }

  async load(paths: Iterable<string>): Promise<void> {
    const unseen = [...paths].filter((path) => !this.before.has(path));
    if (unseen.length === 0) return;
    await this.view.look(unseen);
    for (const path of unseen) this.before.set(path, this.view.get(path));
  }

  /** A folder that is there already is left as it is. */
  async put(record: FileRecord): Promise<void> {
    if (!(await this.get(record.path)) || record.type === "file") this.after.set(record.path, record);
  }

  /** Makes the folders above each. */
  async putAll(records: FileRecord[]): Promise<void> {
    await this.load(new Set(records.flatMap(({ path }) => [...ancestorsOf(path), path])));
    for (const record of records) {
      for (const path of ancestorsOf(record.path)) await this.put({ type: "folder", path, modifiedAt: 0 });
      await this.put(record);
    }
  }

  async removeAll(paths: Iterable<string>): Promise<void> {
    await this.load(paths);
    for (const path of paths) this.after.set(path, undefined);
  }

  /** Those that have been seen. A folder that holds others survives all the same, since the disk refuses to remove it. */
  async pathsBelow(folder: string): Promise<string[]> {
    return this.view.below(folder).map(({ path }) => path);
  }

  async typesTo(paths: string[]): Promise<TypeAt> {
    await this.load(new Set(paths.flatMap((path) => [...ancestorsOf(path), path])));
    return (path) => this.#now(path)?.type;
  }

  changedFiles(): ChangedFile[] {
    return [...this.after.keys()].sort().flatMap((path): ChangedFile[] => {
      const [existed, now] = [this.before.get(path)?.type === "file", this.after.get(path)];
      if (now?.type === "file") return [{ path, size: sizeOfData(now.data), change: existed ? "modified" : "created" }];
      return existed ? [{ path, size: 0, change: "deleted" }] : [];
    });
  }

  #now(path: string): FileRecord | undefined {
    return (this.after.has(path) ? this.after : this.before).get(path);
  }
}
