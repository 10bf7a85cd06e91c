const WINDOW_MS = 1000;

/**
 * Tells a flood from a backlog. A page that was busy gets at once all that was sent meanwhile, so each window of a
 * second is allowed what the window before it lasted for as well.
 */
export class FloodGuard {
  #spent = 0;
  #windowStart = performance.now();
  #previousStart = this.#windowStart - WINDOW_MS;

  constructor(private readonly perSecond: number) {}

  /** Returns whether the sender is still within its rate. A negative amount is a credit for this window. */
  spend(amount: number): boolean {
    const time = performance.now();
    if (time - this.#windowStart >= WINDOW_MS) {
      [this.#previousStart, this.#windowStart] = [this.#windowStart, time];
      this.#spent = 0;
    }
    this.#spent += amount;
    return this.#spent <= (this.perSecond * (time - this.#previousStart)) / 1000;
  }
}
