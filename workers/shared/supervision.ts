import type { StopFlag, StopReason } from "./stop-flag.js";

/** How often work that awaits is checked for a stop. */
const WATCH_MS = 10;
/** How long a timer or task may hold the thread between runs before it is stopped. */
const BACKGROUND_MS = 5000;

/** Keeps guest code under the stop flag: with a deadline while the host is waiting for it, and a looser one between. */
export class Supervision {
  #works = 0;
  #timer: number | undefined;
  readonly #onRest: (() => void)[] = [];

  /** `cancel` ends code that is waiting, and so cannot look at the flag. It is repeated until the work has ended. */
  constructor(
    private readonly flag: StopFlag,
    private readonly cancel: (reason: StopReason) => void,
  ) {
    // The deadline between runs is reached only by code that keeps this timer from firing.
    setInterval(() => this.rest(), BACKGROUND_MS / 10);
  }

  get isBusy(): boolean {
    return this.#works > 0;
  }

  /** Does work that may enter guest code. Work that starts during other work shares that one's deadline and signal. */
  async over<T>(work: () => T | Promise<T>, timeoutMs: number, signalUrl?: string): Promise<T> {
    // A stop that is already under way was not meant for this work.
    if (this.isBusy && this.flag.reason) await new Promise<void>((resolve) => this.#onRest.push(resolve));
    if (this.#works++ === 0) this.flag.arm(timeoutMs, signalUrl);
    this.#timer ??= setInterval(() => this.#watch(), WATCH_MS);
    try {
      return await work();
    } finally {
      if (--this.#works === 0) {
        this.rest();
        for (const resume of this.#onRest.splice(0)) resume();
      }
    }
  }

  /** Renews the deadline of timers and tasks, unless work is under way. */
  rest(signalUrl?: string): void {
    if (!this.isBusy) this.flag.arm(BACKGROUND_MS, signalUrl);
  }

  /** The timer outlasts the work, so that a string of quick runs shares one. */
  #watch(): void {
    if (!this.isBusy) {
      clearInterval(this.#timer);
      this.#timer = undefined;
      return;
    }
    const reason = this.flag.check();
    if (reason) this.cancel(reason);
  }
}
