/** Calls a callback that the page gave us. What it throws is the page's bug, and must not derail ours. */
export function notify<T>(callback: ((value: T) => void) | undefined, value: T): void {
  try {
    callback?.(value);
  } catch (error) {
    reportError(error);
  }
}

export class Emitter<Events> {
  readonly #listeners = new Map<keyof Events, Set<{ listener: (detail: never) => void }>>();

  /** Returns the function that unsubscribes. */
  on<K extends keyof Events>(event: K, listener: (detail: Events[K]) => void): () => void {
    const entries = this.#listeners.get(event) ?? new Set();
    const entry = { listener };
    this.#listeners.set(event, entries.add(entry));
    return () => void entries.delete(entry);
  }

  has(event: keyof Events): boolean {
    return Boolean(this.#listeners.get(event)?.size);
  }

  emit<K extends keyof Events>(event: K, detail: Events[K]): void {
    for (const { listener } of [...(this.#listeners.get(event) ?? [])]) notify(listener, detail as never);
  }

  clear(): void {
    this.#listeners.clear();
  }
}
