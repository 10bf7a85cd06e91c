import { onAbort } from "../async/signals.js";
import { Timer } from "../async/timer.js";
import type { Means } from "./means.js";

const QUIET_MS = 2000;

/** Finds the spells in which no context of the sandbox starts or runs, in this tab or another. */
export class Quiet {
  /** Those that are at work, by id. */
  readonly #working = new Set<string>();
  #spell = new AbortController();
  #begin: ((spell: AbortSignal) => void) | undefined;
  readonly #timer = new Timer(() => this.#check());

  constructor(private readonly means: Pick<Means, "bus" | "isBusy" | "closing">) {
    means.bus.on("context", ({ id, state }) => {
      const wasWorking = this.#working.delete(id);
      if (state === "running" || state === "starting") this.#working.add(id);
      else if (!wasWorking) return;
      this.end();
    });
    onAbort(means.closing, () => {
      this.#spell.abort(means.closing.reason);
      this.#timer.cancel();
    });
  }

  /** Gives a signal that aborts as the spell ends. It never resolves once the sandbox is closing. */
  next(): Promise<AbortSignal> {
    return new Promise((resolve) => {
      this.#begin = resolve;
      if (!this.means.closing.aborted) this.#timer.start(QUIET_MS);
    });
  }

  /** Ends the spell under way, or puts off the next. */
  end(): void {
    this.#spell.abort(new Error("a context has work to do"));
    if (this.#begin) this.#timer.start(QUIET_MS);
  }

  #check(): void {
    if (this.#working.size > 0 || this.means.isBusy()) {
      this.#timer.start(QUIET_MS);
      return;
    }
    this.#spell = new AbortController();
    this.#begin?.(this.#spell.signal);
    this.#begin = undefined;
  }
}
