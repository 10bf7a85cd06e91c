import { abortable, ignore } from "./signals.js";

/** Runs jobs one at a time, in the order given. */
export class Queue {
  #tail: Promise<unknown> = Promise.resolve();
  #size = 0;
  /** Resolves when the job under way has ended. */
  current: Promise<void> | undefined;

  /** Jobs waiting or under way. */
  get size(): number {
    return this.#size;
  }

  /** A job whose signal aborts before its turn never starts, and rejects at once with the signal's reason. */
  async add<T>(job: () => T | Promise<T>, signal?: AbortSignal): Promise<T> {
    const previous = this.#size++ > 0 ? this.#tail : undefined;
    let finish: () => void = ignore;
    const finished = new Promise<void>((resolve) => {
      finish = resolve;
    });
    this.#tail = previous ? previous.then(() => finished) : finished;
    try {
      if (previous) await abortable(previous, signal);
      signal?.throwIfAborted();
      this.current = finished;
      return await job();
    } finally {
      this.#size--;
      finish();
    }
  }

  /** Resolves when every job added so far has ended. */
  async drained(): Promise<void> {
    await this.#tail;
  }
}
