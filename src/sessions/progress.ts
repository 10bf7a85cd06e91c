import { Queue } from "../async/queue.js";
import { ignore } from "../async/signals.js";

const MIN_PAUSE_MS = 250;
/** A large report is slow to store, so the pause grows until storing takes at most this share of the time. */
const MAX_SHARE = 0.1;

/** Stores a running session's report now and then, so that every tab can show it and a reload keeps it. */
export class ProgressSaver {
  readonly #saves = new Queue();
  #timer: ReturnType<typeof setTimeout> | undefined;
  #pauseMs = MIN_PAUSE_MS;

  constructor(private readonly save: () => Promise<unknown>) {}

  /** Says that there is something new to store. */
  schedule(): void {
    this.#timer ??= setTimeout(() => void this.#saves.add(() => this.#saveNow()), this.#pauseMs);
  }

  /** Resolves once no save is left that could overwrite a later one. */
  async stop(): Promise<void> {
    clearTimeout(this.#timer);
    await this.#saves.drained();
    clearTimeout(this.#timer);
  }

  async #saveNow(): Promise<void> {
    this.#timer = undefined;
    const startedAt = performance.now();
    // The save at the end of the step holds all of this too, and reports its own failure.
    await this.save().catch(ignore);
    this.#pauseMs = Math.max(MIN_PAUSE_MS, (performance.now() - startedAt) / MAX_SHARE);
  }
}
