import { ignore } from "../async/signals.js";
import { Timer } from "../async/timer.js";
import { isWithin } from "../protocol/paths.js";
import type { Survey } from "./survey.js";

interface ChangeRecord {
  type: "appeared" | "disappeared" | "modified" | "moved" | "unknown" | "errored";
  relativePathComponents: string[];
  relativePathMovedFrom?: string[] | null;
}

declare const FileSystemObserver: new (
  callback: (records: ChangeRecord[]) => void,
) => { observe(handle: FileSystemHandle, options: { recursive: true }): Promise<void>; disconnect(): void };

const TICK_MS = 1500;
/** One save by another program is several events. */
const GATHER_MS = 30;
/** After a sweep it rests for this many times as long as the sweep took. */
const REST = { observed: 100, unobserved: 8 };

/**
 * Notices what other programs do to a folder. The browser reports changes where it can. It cannot on every system, nor on
 * network drives, and it says nothing of a drive that is pulled out. So the folder is also swept.
 */
export class Watcher {
  readonly #tick = new Timer(() => void this.#sweepIfDue());
  readonly #gathering = new Timer(() => this.#recheck(this.#reported.splice(0)).catch(ignore));
  readonly #reported: ChangeRecord[] = [];
  #observer: InstanceType<typeof FileSystemObserver> | undefined;
  #nextSweepAt = 0;

  constructor(
    private readonly root: FileSystemDirectoryHandle,
    private readonly survey: Survey,
    private readonly check: () => Promise<void>,
    private readonly closed: AbortSignal,
  ) {
    // Whoever comes back from another program has likely saved something there.
    addEventListener("focus", () => this.#sweepSoon(), { signal: closed });
    closed.addEventListener("abort", () => {
      this.#tick.cancel();
      this.#gathering.cancel();
      this.#observer?.disconnect();
    });
  }

  /** Call it whenever the folder comes within reach. */
  start(): void {
    this.#observer?.disconnect();
    if ("FileSystemObserver" in globalThis && !this.closed.aborted) {
      this.#observer = new FileSystemObserver((records) => {
        for (const record of records) this.#reported.push(record);
        if (!this.#gathering.pending) this.#gathering.start(GATHER_MS);
      });
      this.#observer.observe(this.root, { recursive: true }).catch(() => {
        this.#observer = undefined;
      });
    }
    this.#sweepSoon();
  }

  #sweepSoon(): void {
    if (this.#nextSweepAt === Infinity || this.closed.aborted) return;
    this.#nextSweepAt = 0;
    this.#tick.start(0);
  }

  async #recheck(records: ChangeRecord[]): Promise<void> {
    if (records.some(({ type }) => type === "errored")) this.#observer = undefined;
    if (records.some(({ type }) => type === "errored" || type === "unknown")) return this.#sweepSoon();
    const pathsOf = (it: ChangeRecord) =>
      [it.relativePathComponents, it.relativePathMovedFrom ?? []].map((names) => names.join("/"));
    await this.survey.recheck([...new Set(records.flatMap(pathsOf))].filter(Boolean));
    // A folder that takes another's place is one event, whatever it holds.
    const { listed } = this.survey.view;
    const replaced = records
      .flatMap((it) => (it.type === "modified" ? [] : pathsOf(it)))
      .filter((it) => it && listed.has(it));
    await this.survey.relist([...listed].filter((folder) => replaced.some((top) => isWithin(folder, top))));
  }

  async #sweepIfDue(): Promise<void> {
    const startedAt = performance.now();
    const isDue = startedAt >= this.#nextSweepAt;
    if (isDue) this.#nextSweepAt = Infinity;
    await this.check()
      .then(() => (isDue ? this.survey.relist([...this.survey.view.listed]) : undefined))
      .catch(ignore);
    const now = performance.now();
    if (isDue) this.#nextSweepAt = now + (now - startedAt) * REST[this.#observer ? "observed" : "unobserved"];
    if (!this.closed.aborted) this.#tick.start(TICK_MS);
  }
}
