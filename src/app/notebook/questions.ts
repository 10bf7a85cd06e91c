import { batch, signal } from "@preact/signals";

export interface Question {
  prompt: string;
  /** The answer must not be shown. */
  secret: boolean;
  /** null is end of file. */
  resolve(answer: string | null): void;
}

/**
 * What running code asks of a person, and what they type. As in a terminal, they may type ahead: a line entered
 * between two questions answers the next, whichever of the queued cells asks it.
 */
export class Questions {
  readonly current = signal<Question>();
  /** The line being typed. */
  readonly draft = signal("");
  /** The field stays after an answer, for as long as it has the keyboard. */
  readonly showsField = signal(false);
  /** Whether the field has the focus, or had it when it moved on to the next cell. */
  hasKeyboard = false;
  #typedAhead: string[] = [];

  ask(prompt: string, secret = false): Promise<string | null> {
    const ready = this.#typedAhead.shift();
    if (ready !== undefined) return Promise.resolve(ready);
    return new Promise((resolve) =>
      batch(() => {
        this.current.value = { prompt, secret, resolve };
        this.showsField.value = true;
      }),
    );
  }

  /** Sends the draft. */
  enter(): void {
    if (this.current.value) this.current.value.resolve(this.draft.value);
    else this.#typedAhead.push(this.draft.value);
    this.#next();
  }

  endInput(): void {
    this.current.value?.resolve(null);
    this.#next();
  }

  /** The run that asked is over. Half an answer to its question answers no other. */
  withdraw(): void {
    if (this.current.value) this.#next();
  }

  /** The keyboard has gone elsewhere. */
  leave(): void {
    this.hasKeyboard = false;
    if (!this.current.value && this.draft.value === "") this.showsField.value = false;
  }

  /** Nothing more will run, so what was typed ahead is dropped. */
  close(): void {
    this.#typedAhead = [];
    this.showsField.value = false;
    this.#next();
  }

  #next(): void {
    batch(() => {
      this.current.value = undefined;
      this.draft.value = "";
    });
  }
}
