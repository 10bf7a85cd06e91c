/** setTimeout fires at once for any delay beyond this. */
const LONGEST_MS = 2 ** 31 - 1;

/** A restartable timer that takes any delay, Infinity included. */
export class Timer {
  #id: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly callback: () => void) {}

  get pending(): boolean {
    return this.#id !== undefined;
  }

  start(ms: number): void {
    this.cancel();
    if (ms === Infinity) return;
    const fire = () => {
      this.#id = undefined;
      if (ms > LONGEST_MS) this.start(ms - LONGEST_MS);
      else this.callback();
    };
    this.#id = setTimeout(fire, Math.min(ms, LONGEST_MS));
  }

  cancel(): void {
    if (this.#id !== undefined) clearTimeout(this.#id);
    this.#id = undefined;
  }
}

export function delay(ms: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, ms));
}
