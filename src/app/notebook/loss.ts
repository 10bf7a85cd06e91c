import { signal } from "@preact/signals";

/** Says which of a notebook's variables did not come back, and why. */
export class Loss {
  readonly message = signal<string>();
  /** A context keeps reporting a loss until a run has carried it, but it is told once. */
  #foreseen?: string;

  /** Takes what the context's next result will report. */
  foresee(message: string | undefined): void {
    if (message === undefined || message === this.#foreseen) return;
    this.message.value = this.#foreseen = message;
  }

  report(message: string): void {
    this.foresee(message);
    this.#foreseen = undefined;
  }

  dismiss(): void {
    this.message.value = undefined;
  }
}
