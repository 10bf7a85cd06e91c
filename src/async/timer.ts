/** setTimeout fires at once for any delay beyond this. */
const LONGEST_MS = 2 ** 31 - 1;

/** A restartable timer that takes any delay, Infinity included. Putting it off, as every run does to several, is cheap. */
export class Timer {
  #id: ReturnType<typeof setTimeout> | undefined;
  #dueAt = 0;
  /** When the browser's timer fires, which may be sooner. */
  #wakesAt = 0;

  constructor(private readonly callback: () => void) {}

  get pending(): boolean {
    return this.#id !== undefined;
  }

  start(ms: number): void {
    const time = performance.now();
    this.#dueAt = time + ms;
    if (ms === Infinity || this.#dueAt < this.#wakesAt) this.cancel();
    if (ms === Infinity || this.pending) return;
    const delayMs = Math.min(ms, LONGEST_MS);
    this.#wakesAt = time + delayMs;
    this.#id = setTimeout(() => this.#wake(), delayMs);
  }

  cancel(): void {
    if (this.#id !== undefined) clearTimeout(this.#id);
    this.#id = undefined;
  }

  #wake(): void {
    this.#id = undefined;
    const leftMs = this.#dueAt - Math.max(this.#wakesAt, performance.now());
    if (leftMs > 0) this.start(leftMs);
    else this.callback();
  }
}

export function delay(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Well under the 50 ms at which a person notices that the page is busy. */
const SLICE_MS = 8;

/**
 * Gives a function to await between the steps of long work. Now and then it lets the page's other tasks run. It uses a
 * message, since a hidden tab's timers are throttled.
 */
export function pacer(): () => Promise<void> {
  let resumedAt = -Infinity;
  return async () => {
    if (performance.now() - resumedAt < SLICE_MS) return;
    const { port1, port2 } = new MessageChannel();
    await new Promise((resolve) => {
      port1.onmessage = resolve;
      port2.postMessage(null);
    });
    port1.close();
    resumedAt = performance.now();
  };
}
