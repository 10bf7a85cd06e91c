import { onAbort } from "../async/signals.js";

export interface SlotHolder {
  /** Undefined while it is in use. Otherwise the lowest goes to sleep first. */
  readonly evictionRank: number | undefined;
  /** Must end in `release`. */
  evict(): void;
}

/** Keeps live workers within `maxWorkers`: a caller past it puts an idle context to sleep, or waits for one. */
export class WorkerSlots {
  onRelease: (() => void) | undefined;
  readonly #holders = new Set<SlotHolder>();
  readonly #leaving = new Set<SlotHolder>();
  readonly #waiting = new Map<SlotHolder, () => void>();

  constructor(private readonly capacity: number) {}

  get hasRoom(): boolean {
    return this.#holders.size < this.capacity;
  }

  /** Call `release` afterwards, even if this rejects. */
  acquire(holder: SlotHolder, signal: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      const unsubscribe = onAbort(signal, () => reject(signal.reason));
      this.#waiting.set(holder, () => {
        unsubscribe();
        resolve();
      });
      this.rebalance();
    });
  }

  release(holder: SlotHolder): void {
    this.#waiting.delete(holder);
    this.#holders.delete(holder);
    this.#leaving.delete(holder);
    this.rebalance();
    this.onRelease?.();
  }

  /** Call it whenever a holder becomes idle. */
  rebalance(): void {
    for (const [holder, grant] of this.#waiting) {
      if (!this.hasRoom) break;
      this.#waiting.delete(holder);
      this.#holders.add(holder);
      grant();
    }
    const needed = this.#waiting.size - this.#leaving.size;
    if (needed <= 0) return;
    const idle = [...this.#holders].filter((holder) => holder.evictionRank !== undefined && !this.#leaving.has(holder));
    const chosen = idle.sort((a, b) => Number(a.evictionRank) - Number(b.evictionRank)).slice(0, needed);
    for (const holder of chosen) this.#leaving.add(holder);
    for (const holder of chosen) holder.evict();
  }
}
