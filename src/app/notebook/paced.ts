/** Work that is asked for far more often than it is worth doing. The first request after a rest is met at once. */
export class Paced {
  #isResting = false;
  #isDue = false;

  constructor(
    private readonly restMs: number,
    private readonly work: () => void,
  ) {}

  request(): void {
    this.#isDue = true;
    if (this.#isResting) return;
    this.#isResting = true;
    const startedAt = performance.now();
    this.flush();
    // By the next task the page has rendered what the work changed. Slow work earns a longer rest.
    setTimeout(() => setTimeout(() => this.#wake(), Math.max(this.restMs, 2 * (performance.now() - startedAt))));
  }

  cancel(): void {
    this.#isDue = false;
  }

  /** Does now what is due. */
  flush(): void {
    if (!this.#isDue) return;
    this.#isDue = false;
    this.work();
  }

  #wake(): void {
    this.#isResting = false;
    if (this.#isDue) this.request();
  }
}
