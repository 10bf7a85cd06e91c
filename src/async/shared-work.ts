/** Lets callers that want the same thing at once share one attempt. Nothing is kept once it settles. */
export class SharedWork<T> {
  readonly #underWay = new Map<string, Promise<T>>();

  get(key: string): Promise<T> | undefined {
    return this.#underWay.get(key);
  }

  join(key: string, start: () => Promise<T>): Promise<T> {
    const work = this.#underWay.get(key) ?? start().finally(() => this.#underWay.delete(key));
    this.#underWay.set(key, work);
    return work;
  }
}
