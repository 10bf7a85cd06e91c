// Carries out a draft on the disk. A person's file is never removed or overwritten unless its bytes are in the bin, so a
// failure, or a tab that closes, at any step leaves every file somewhere.

import { loadOnce } from "../async/load-once.js";
import { ignore } from "../async/signals.js";
import type { FileConflict } from "../protocol/api.js";
import { type FileData, sizeOfData } from "../protocol/file-data.js";
import { conflictPath } from "../protocol/file-rules.js";
import { ancestorsOf } from "../protocol/paths.js";
import { copyBlob, haveSameBytes, storableData } from "../storage/blobs.js";
import type { FileRecord } from "../storage/records.js";
import { type Bin, isReserved } from "./bin.js";
import { type Disk, folded, isUnchanged, reasonOf, severalAtOnce } from "./disk.js";
import type { Draft } from "./draft.js";
import type { View } from "./view.js";

type NewFile = Extract<FileRecord, { type: "file" }>;

/** Who wrote all of each file that this tab has written. */
export type Authors = WeakMap<Blob, Intent["by"]>;

export interface Place {
  disk: Disk;
  view: View;
  bin: Bin;
  authors: Authors;
}

export interface Intent {
  by: "page" | "code" | "restore";
  /** The paths whose new contents begin with the old, so that nothing is lost. */
  grown?: Set<string>;
  /** Where the data lies that is to be moved out of the bin. */
  restored?: Map<FileData, string>;
}

export interface Failure {
  path: string;
  reason: string;
  /** What was to be written there. */
  data?: FileData;
}

const quote = JSON.stringify;
const at = (path: string) => ({ path });

export class Commit {
  readonly conflicts: FileConflict[] = [];
  readonly failures: Failure[] = [];
  /** Where each file that only moves lies now, by the path that it is going to. */
  readonly #sources = new Map<string, string>();
  /** Paths that a file has left. */
  readonly #vacated = new Set<string>();
  readonly #parked: string[] = [];
  /** Files that were written again with the same bytes, which are therefore still their first author's. */
  readonly #unbinned = new Set<string>();
  readonly #binned = {
    deleted: loadOnce(() => this.place.bin.newItem("deleted")),
    replaced: loadOnce(() => this.place.bin.newItem("replaced")),
  };

  constructor(
    private readonly place: Place,
    private readonly draft: Draft,
    private readonly intent: Intent,
  ) {}

  get usedBin(): boolean {
    return Boolean(this.#binned.deleted.begun() ?? this.#binned.replaced.begun() ?? this.intent.restored);
  }

  async run(): Promise<void> {
    const { before, after } = this.draft;
    const paths = [...after.keys()].sort();
    const leaves = (type: string) => (path: string) =>
      before.get(path)?.type === type && after.get(path)?.type !== type;
    // A page cannot set a file's time, so a touch changes nothing.
    const arriving = paths
      .map((path) => after.get(path))
      .filter((it): it is NewFile => it?.type === "file" && it.data !== this.#oldFile(it.path));
    this.#findMoves(arriving);
    const moving = new Set(this.#sources.values());

    const ready = await this.#each(arriving, (file) => this.#secure(file));
    const doomed = paths.filter(leaves("file")).filter((path) => !moving.has(path));
    await this.#each(doomed.map(at), ({ path }) => this.#delete(path));
    const waiting = await this.#each(ready, (file) => this.#leave(file, moving));
    for (const path of paths.filter(leaves("folder")).reverse()) await this.#removeFolder(path);
    for (const path of paths.filter((it) => after.get(it)?.type === "folder"))
      await this.#each([at(path)], () => this.#makeFolder(path));
    await this.#each(waiting, (file) => this.#arrive(file));
    await this.place.bin.prune(this.#parked.flatMap((path) => ancestorsOf(path).slice(-1)));
  }

  /** Gives what `step` gave, for those items at which it gave something. A failure holds up no other item. */
  async #each<T extends { path: string; data?: FileData }, R>(
    items: T[],
    step: (item: T) => Promise<R>,
  ): Promise<NonNullable<R>[]> {
    const results: NonNullable<R>[] = [];
    // Paths that the disk may take for one go in turn, so that the later finds the earlier there.
    await severalAtOnce([...Map.groupBy(items, ({ path }) => folded(path)).values()], async (namesakes) => {
      for (const item of namesakes) {
        const { path, data } = item;
        try {
          const result = await step(item);
          if (result) results.push(result);
        } catch (error) {
          this.failures.push({ path, reason: reasonOf(error), data: this.#sources.has(path) ? undefined : data });
        }
      }
    });
    return results;
  }

  #oldFile(path: string): File | undefined {
    const old = this.draft.before.get(path);
    return old?.type === "file" && !this.#vacated.has(path) ? old.data : undefined;
  }

  /** A file moves if its very data is to be at another path, and no longer at its own. */
  #findMoves(arriving: NewFile[]): void {
    const homes = new Map(this.intent.restored);
    for (const [path, now] of this.draft.after) {
      const old = this.#oldFile(path);
      if (old && !(now?.type === "file" && now.data === old)) homes.set(old, path);
    }
    for (const { path, data } of arriving) {
      const home = homes.get(data);
      if (home !== undefined) this.#sources.set(path, home);
      homes.delete(data);
    }
  }

  /** New data may still point into files that are about to change, or into a frame that is about to end. */
  async #secure(file: NewFile): Promise<NewFile> {
    if (isReserved(file.path)) throw new Error("that name is reserved");
    if (this.#sources.has(file.path)) return file;
    return { ...file, data: await storableData(file.data, copyBlob) };
  }

  async #delete(path: string): Promise<void> {
    const now = await this.place.disk.at(path);
    if (!now || isUnchanged(this.#oldFile(path), now)) {
      if (now) await this.#moveToBin(path, "deleted");
      this.place.view.set(path, undefined);
    } else this.#note(path, "was changed by someone else as it was being deleted, so it was kept");
  }

  async #moveToBin(path: string, reason: "deleted" | "replaced"): Promise<string> {
    const keptAs = `${await this.#binned[reason]()}/${path}`;
    if (!(await this.place.disk.move(path, keptAs))) throw new Error("the bin has no place for it");
    this.#vacate(path);
    return keptAs;
  }

  #vacate(path: string): void {
    this.#vacated.add(path);
    this.place.view.set(path, undefined);
  }

  /** Takes a file that moves off its old path. If its new one is not free yet, it waits in the bin. */
  async #leave(file: NewFile, moving: Set<string>): Promise<NewFile | undefined> {
    const { path } = file;
    const source = this.#sources.get(path);
    if (source === undefined || isReserved(source)) return file;
    const isBlocked = [...ancestorsOf(path), path].some((it) => moving.has(it));
    // The disk may take a folder that is to be removed for the one that the file is going to.
    const isRespelled = folded(source) === folded(path);
    if (!isBlocked && !isRespelled && (await this.place.disk.move(source, path))) {
      this.#vacate(source);
      return void (await this.#adopt(path, file));
    }
    const parked = await this.#moveToBin(source, "deleted");
    this.#parked.push(parked);
    this.#sources.set(path, parked);
    return file;
  }

  /** A folder stays while it holds what others put there, or what the browser hides. */
  async #removeFolder(path: string): Promise<void> {
    const { disk, view } = this.place;
    await disk.remove(path).catch(ignore);
    await this.#each([at(path)], async () => {
      if (!(await disk.at(path))) view.set(path, undefined);
      else if (view.childrenOf(path).length === 0) this.#note(path, "holds something else, so it was kept");
    });
  }

  async #makeFolder(path: string): Promise<void> {
    if (isReserved(path)) throw new Error("that name is reserved");
    await this.place.disk.makeFolder(path);
    this.place.view.set(path, "folder");
  }

  async #arrive(file: NewFile): Promise<void> {
    const { disk } = this.place;
    const { path, data } = file;
    const source = this.#sources.get(path);
    const put = (to: string, old?: File) => (source === undefined ? disk.write(to, data, old) : disk.move(source, to));
    const old = this.#oldFile(path);
    const isAsExpected = isUnchanged(old, await disk.at(path));
    if (old && isAsExpected)
      await (source === undefined ? this.#keepOld(old, file) : this.#moveToBin(path, "replaced"));
    if (isAsExpected && (await put(path, old))) return this.#adopt(path, file);
    for (let number = 1; ; number++) {
      const copy = conflictPath(path, number);
      if (this.draft.after.has(copy) || !(await put(copy))) continue;
      this.#note(path, `was changed by someone else as it was being written. The new one is in ${quote(copy)}`, copy);
      return this.#adopt(copy, file);
    }
  }

  /** It is copied, so that the file keeps its permissions and is never missing. */
  async #keepOld(old: File, { path, data }: NewFile): Promise<void> {
    const { disk, bin, authors } = this.place;
    const author = authors.get(old);
    // An editor saves at every pause in the typing. The file as it was before the first save is kept.
    if (this.intent.grown?.has(path) || (author === "page" && this.intent.by === "page")) return;
    if (old.size === sizeOfData(data) && (await haveSameBytes(old, data))) return void this.#unbinned.add(path);
    const keptAs = `${await this.#binned.replaced()}/${path}`;
    if (!(await disk.write(keptAs, old))) throw new Error("the bin has no place for its old contents");
    if (author === "code") await bin.noteVersionByCode(path, keptAs);
  }

  async #adopt(path: string, { version, modifiedAt, data, path: meant }: NewFile): Promise<void> {
    const { disk, view, authors } = this.place;
    const found = await disk.at(path);
    if (typeof found !== "object" || found.size !== sizeOfData(data) || !version) return view.set(path, found);
    // The worker's copy may point into a file that is gone, and it takes the new one only if the time is news.
    view.set(path, found, { version, modifiedAt: found.lastModified + Number(found.lastModified === modifiedAt) });
    const isAllNew = !this.#sources.has(meant) && !this.intent.grown?.has(meant) && !this.#unbinned.has(meant);
    if (isAllNew) authors.set(found, this.intent.by);
  }

  #note(path: string, what: string, copy?: string): void {
    this.conflicts.push({ path, ...(copy && { copy }), message: `${quote(path)} ${what}.` });
  }
}
