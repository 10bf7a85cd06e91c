import { Queue } from "../async/queue.js";
import { ignore } from "../async/signals.js";
import { SandboxError } from "../protocol/errors.js";
import { limits } from "../protocol/limits.js";
import { parentOf } from "../protocol/paths.js";
import { type Disk, type Handle, severalAtOnce } from "./disk.js";
import { type Entry, isVisible, View } from "./view.js";

/** Long work takes the view for this many entries at a time, so that a save need not wait for its end. */
const BATCH = 256;

/** Reads as much of a folder's tree as is asked for, and keeps what it has read up to date. */
export class Survey {
  readonly view: View;
  readonly #turns = new Queue();
  readonly #scans = new Queue();

  constructor(
    private readonly disk: Disk,
    check: () => Promise<void>,
    private readonly onNews: (paths: string[]) => void,
  ) {
    this.view = new View(disk, check);
  }

  /** Gives `work` the view to itself, in call order, and then tells of whatever it came upon. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    return this.#turns.add(work).finally(() => {
      const news = this.view.takeNews();
      if (news.length > 0) this.onNews(news);
      if (this.view.isWhole && news.some((path) => this.#isUnlisted(path))) this.scan("").catch(ignore);
    });
  }

  settled(): Promise<void> {
    return this.#turns.drained();
  }

  async look(paths: string[], handles?: Map<string, Handle>): Promise<void> {
    // Even with no paths it takes one turn, and so finds out whether the folder is there.
    for (let at = 0; at === 0 || at < paths.length; at += BATCH)
      await this.inTurn(() => this.view.look(paths.slice(at, at + BATCH), handles));
  }

  /** All that lies below a folder, sorted by path. It reads names, sizes and times, and only the first time. */
  scan(top: string): Promise<Entry[]> {
    return this.#scans.add(async () => {
      for (;;) {
        await this.settled();
        const entries = this.view.below(top);
        const unlisted = [top, ...entries.map(({ path }) => path)].filter((path) => this.#isUnlisted(path));
        if (unlisted.length === 0) {
          this.view.isWhole ||= top === "";
          return entries.sort((a, b) => (a.path < b.path ? -1 : 1));
        }
        await this.relist(unlisted);
      }
    });
  }

  /** The first entries of one folder. The rest are read afterwards, so that changes to them are noticed. */
  async browse(folder: string, limit: number): Promise<{ entries: Entry[]; total: number }> {
    const { view } = this;
    await this.look(folder ? [folder] : []);
    const handles = view.listed.has(folder) ? undefined : await this.disk.list(folder);
    const paths = handles ? [...handles.keys()].filter(isVisible) : view.childrenOf(folder);
    const isFile = (path: string) => Number((handles?.get(path)?.kind ?? view.get(path)?.type) === "file");
    const { compare } = new Intl.Collator("en", { numeric: true });
    const first = paths.sort((a, b) => isFile(a) - isFile(b) || compare(a, b)).slice(0, limit);
    if (handles) await this.look(first, handles);
    this.follow(folder);
    return { entries: first.flatMap((path) => view.get(path) ?? []), total: paths.length };
  }

  /** From now on, changes to this folder's own entries are noticed. */
  follow(folder: string): void {
    if (!this.#isUnlisted(folder)) return;
    this.#scans.add(async () => this.#isUnlisted(folder) && this.relist([folder])).catch(ignore);
  }

  /** Something may have happened at these paths. Those that nobody has asked about are passed over. */
  async recheck(paths: string[]): Promise<void> {
    const { view } = this;
    const followed = paths.filter((path) => view.get(path) || view.listed.has(parentOf(path)) || view.isWhole);
    if (followed.length > 0) await this.look(followed);
  }

  async relist(folders: string[]): Promise<void> {
    const { view } = this;
    for (let at = 0; at < folders.length; at += BATCH) {
      const some = folders.slice(at, at + BATCH);
      // A folder that the system does not let us list keeps what was known of it.
      const listings = await severalAtOnce(some, (folder) => this.disk.list(folder).catch(ignore));
      const handles = new Map(listings.flatMap((it) => [...(it ?? [])]));
      const paths = new Set([...handles.keys(), ...some.flatMap((folder) => view.childrenOf(folder))]);
      if (view.size + [...paths].filter((path) => !view.get(path)).length > limits.folderEntries) throw tooMany();
      await this.look([...paths], handles);
      for (const folder of some) if (this.#isUnlisted(folder)) view.listed.add(folder);
    }
  }

  #isUnlisted(path: string): boolean {
    return (path === "" || this.view.get(path)?.type === "folder") && !this.view.listed.has(path);
  }
}

function tooMany(): SandboxError {
  const most = limits.folderEntries.toLocaleString("en");
  return new SandboxError("LIMIT_EXCEEDED", `The folder holds more than ${most} files. Open a folder within it.`);
}
