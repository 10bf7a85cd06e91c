/**
 * Tells a guest at the write that its workspace is full. The store has the last word, but it could only refuse all of a
 * run's changes at once.
 */
export class SizeLimit {
  limitMb = Infinity;
  /** At least what the files take. Only growth is counted, so they are added up again before anything is refused. */
  #used = Infinity;

  constructor(private readonly addUp: () => number) {}

  /** Counts the growth, if there is room for it. */
  allows(growth: number): boolean {
    const limit = this.limitMb * 2 ** 20;
    if (growth <= 0 || limit === Infinity) return true;
    if (this.#used + growth > limit) this.#used = this.addUp();
    if (this.#used + growth > limit) return false;
    this.#used += growth;
    return true;
  }

  /** Call it when files have changed by other means. */
  recount(): void {
    this.#used = Infinity;
  }
}
