import { Timer } from "../async/timer.js";

/** Counts down a run's time, less what it spends waiting for a person or for packages. */
export class RunClock {
  readonly #timer: Timer;
  #leftMs: number;
  #since = performance.now();
  #pauses = 0;

  constructor(ms: number, onExpired: () => void) {
    this.#leftMs = ms;
    this.#timer = new Timer(onExpired);
    this.#timer.start(ms);
  }

  async uncounted<T>(work: () => Promise<T>): Promise<T> {
    if (this.#pauses++ === 0) {
      this.#timer.cancel();
      this.#leftMs -= performance.now() - this.#since;
    }
    try {
      return await work();
    } finally {
      if (--this.#pauses === 0) {
        this.#since = performance.now();
        this.#timer.start(this.#leftMs);
      }
    }
  }

  stop(): void {
    this.#leftMs = Infinity;
    this.#timer.cancel();
  }
}
