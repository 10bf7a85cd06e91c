import type { Recovery } from "../protocol/api.js";

/** What a context has done since its record was last stored. */
export interface JournalEntry {
  /** The record's revision when this was written. The entry counts only if the stored record is older. */
  revision: number;
  runs: number;
  executionCount: number;
  names: string[];
  /** A loss that was found on waking, and that no result has reported yet. */
  recovery?: Recovery;
}

/**
 * Keeps the count of a context's runs in localStorage until its record is stored. That write is synchronous, so a page
 * that closes straight after a run has still counted it, and it works when IndexedDB refuses writes.
 */
export class Journal {
  readonly #prefix: string;

  constructor(sandbox: string) {
    this.#prefix = `sandtab:${JSON.stringify(sandbox)}:`;
  }

  read(key: string): JournalEntry | undefined {
    return attempt(() => JSON.parse(localStorage.getItem(this.#prefix + key) ?? "null") ?? undefined);
  }

  /** Returns whether it was written. */
  write(key: string, entry: JournalEntry): boolean {
    return attempt(() => localStorage.setItem(this.#prefix + key, JSON.stringify(entry)) ?? true) ?? false;
  }

  remove(key: string): void {
    attempt(() => localStorage.removeItem(this.#prefix + key));
  }

  clear(): void {
    for (const key of attempt(() => Object.keys(localStorage)) ?? []) {
      if (key.startsWith(this.#prefix)) localStorage.removeItem(key);
    }
  }
}

/** A browser may refuse localStorage, and the page may have filled it. */
function attempt<T>(access: () => T): T | undefined {
  try {
    return access();
  } catch {
    return undefined;
  }
}
