import { inherits } from "./inspect.js";

const { then } = Promise.prototype;

/** What a run with `untilIdle` has started and not finished. It waits for these as Node does before it exits. */
export class LooseEnds {
  readonly #deadline: number;
  readonly #dropped = new WeakSet<object>();
  #open = 0;
  #isOver = false;
  #failure: { reason: unknown } | undefined;
  #wake: (() => void) | undefined;

  /** An interval is waited for only if `endsIntervals` says that the code has a way to end it. */
  constructor(
    timeoutMs: number,
    private readonly endsIntervals: boolean,
  ) {
    this.#deadline = performance.now() + timeoutMs;
  }

  get isHeld(): boolean {
    return this.#open > 0;
  }

  /** Keeps the run going until the function that this returns is called, which must be once. */
  hold(): () => void {
    this.#open++;
    return () => {
      if (--this.#open === 0) this.#wake?.();
    };
  }

  /** A timer that cannot fire before the run's deadline is left for later, as waiting would only end in a timeout. */
  holdTimer(delay: unknown, repeats: boolean): (() => void) | undefined {
    const isTooLate = performance.now() + Number(delay) >= this.#deadline;
    return isTooLate || (repeats && !this.endsIntervals) ? undefined : this.hold();
  }

  /** Waits for a promise. If the cell dropped it, nothing else will see its rejection, and that fails the run. */
  holdPromise(value: unknown, isDropped: boolean): void {
    if (this.#isOver || !inherits(value, Promise.prototype)) return;
    if (isDropped) this.#dropped.add(value as object);
    const release = this.hold();
    then.call(value, release, (reason) => {
      release();
      if (!isDropped) return;
      if (this.#isOver || this.#failure) throw reason;
      this.#failure = { reason };
      this.#wake?.();
    });
  }

  isDropped(value: unknown): boolean {
    return this.#dropped.has(value as object);
  }

  /** Resolves when nothing is left, even after `settle` has let the last piece of work start more. */
  async finish(settle: () => Promise<void>): Promise<void> {
    while (this.#open > 0 && !this.#failure) {
      await new Promise<void>((wake) => {
        this.#wake = wake;
      });
      await settle();
    }
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure.reason;
  }

  /** From here on, a rejection is reported like any other that nobody handles. */
  close(): void {
    this.#isOver = true;
    if (this.#failure) void Promise.reject(this.#failure.reason);
  }
}
