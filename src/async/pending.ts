/** Work under way that closing must wait for. */
export class Pending {
  readonly #works = new Set<Promise<unknown>>();

  get size(): number {
    return this.#works.size;
  }

  track<T>(work: Promise<T>): Promise<T> {
    this.#works.add(work);
    return work.finally(() => this.#works.delete(work));
  }

  /** Resolves when all that was tracked so far has ended, well or badly. */
  async settled(): Promise<void> {
    await Promise.allSettled(this.#works);
  }
}
