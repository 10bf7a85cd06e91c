import { ignore } from "../async/signals.js";
import { limits } from "../protocol/limits.js";
import { ancestorsOf, parentOf } from "../protocol/paths.js";
import { isReserved } from "./bin.js";
import { type Disk, type Found, folded, type Handle, isUnchanged, severalAtOnce } from "./disk.js";

export type Entry = { path: string; modifiedAt: number } & (
  | { type: "file"; data: File; version: string }
  | { type: "folder" }
);

export const foundOf = (entry: Entry | undefined): Found => (entry?.type === "file" ? entry.data : entry?.type);
export const isVisible = (path: string) => path.length <= limits.pathChars && !isReserved(path);

/** What this tab has seen of a folder. Each entry has its folders above it. Only one task at a time may change it. */
export class View {
  /** The folders whose every entry it has. */
  readonly listed = new Set<string>();
  /** Someone has been given the whole tree, and must hear of all that appears in it. */
  isWhole = false;
  readonly #entries = new Map<string, Entry>();
  readonly #children = new Map<string, Set<string>>();
  /** How many entries have each folded path. */
  readonly #spellings = new Map<string, number>();
  #news = new Set<string>();

  /** `check` throws if the folder is out of reach, so that a removed drive is never taken for deleted files. */
  constructor(
    private readonly disk: Disk,
    private readonly check: () => Promise<void>,
  ) {}

  get size(): number {
    return this.#entries.size;
  }

  get(path: string): Entry | undefined {
    return this.#entries.get(path);
  }

  childrenOf(folder: string): string[] {
    return [...(this.#children.get(folder) ?? [])];
  }

  /** At any depth, each folder before its contents. */
  below(folder: string): Entry[] {
    return this.childrenOf(folder).flatMap((path) => [this.#entries.get(path) as Entry, ...this.below(path)]);
  }

  /** The paths that were found to have changed since the last call. */
  takeNews(): string[] {
    const news = [...this.#news].sort();
    this.#news = new Set();
    return news;
  }

  /** Brings these paths up to date. What cannot be looked at stays as it was. */
  async look(paths: Iterable<string>, handles?: Map<string, Handle>): Promise<void> {
    const given = [...paths].filter(isVisible);
    const unknownAbove = given.flatMap(ancestorsOf).filter((path) => this.get(path)?.type !== "folder");
    const wanted = [...new Set([...unknownAbove, ...given])].sort();
    const found = await severalAtOnce(wanted, (path) =>
      this.disk.at(path, handles?.get(path)).catch(() => foundOf(this.get(path))),
    );
    await this.check();
    const listings = new Map<string, Map<string, Handle> | undefined>();
    for (const [index, path] of wanted.entries()) {
      const parent = parentOf(path);
      let there = parent === "" || this.get(parent)?.type === "folder" ? found[index] : undefined;
      // A disk that ignores case finds a file under any spelling. Only its listing has the real one.
      if (there && !handles?.has(path) && (this.#spellings.get(folded(path)) ?? 0) > Number(this.#entries.has(path))) {
        if (!listings.has(parent)) listings.set(parent, await this.disk.list(parent).catch(ignore));
        if (listings.get(parent)?.has(path) === false) there = undefined;
      }
      if (isUnchanged(foundOf(this.get(path)), there)) continue;
      if (this.isWhole || this.#entries.has(path) || this.listed.has(parent)) this.#news.add(path);
      this.set(path, there);
    }
  }

  /** Takes note of what is at a path. A file's version is made from its size and time, unless one is given. */
  set(path: string, found: Found, known?: { version: string; modifiedAt: number }): void {
    if (found === "folder" && this.get(path)?.type === "folder") return;
    this.#forget(path);
    if (!found) return;
    const parent = parentOf(path);
    if (parent !== "") this.set(parent, "folder");
    this.#children.set(parent, (this.#children.get(parent) ?? new Set<string>()).add(path));
    this.#countSpelling(path, 1);
    if (found === "folder") return void this.#entries.set(path, { type: "folder", path, modifiedAt: Date.now() });
    const { lastModified: modifiedAt, size } = found;
    const version = `${modifiedAt} ${size} ${path}`;
    this.#entries.set(path, { type: "file", path, data: found, modifiedAt, version, ...known });
  }

  #forget(path: string): void {
    if (!this.#entries.delete(path)) return;
    for (const child of this.childrenOf(path)) {
      this.#news.add(child);
      this.#forget(child);
    }
    this.#children.delete(path);
    this.listed.delete(path);
    this.#children.get(parentOf(path))?.delete(path);
    this.#countSpelling(path, -1);
  }

  #countSpelling(path: string, step: number): void {
    const count = (this.#spellings.get(folded(path)) ?? 0) + step;
    if (count > 0) this.#spellings.set(folded(path), count);
    else this.#spellings.delete(folded(path));
  }
}
