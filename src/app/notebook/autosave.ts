import { computed, signal } from "@preact/signals";
import type { Cell } from "sandtab/notebook";
import { plainMessage } from "../notices/plain-words.js";
import { exchangeCells, sameCells, type Version } from "../storage/notebooks.js";
import { mergeCells } from "./merge.js";

const DELAY_MS = 150;
const RETRY_MS = 5000;

export interface Saveable {
  readonly id: string;
  /** Reads signals, so that `Autosave` learns of each change. */
  cells(): Cell[];
  replaceCells(cells: Cell[]): void;
  /** Stores the whole notebook again, at revision 0. */
  restore(cells: Cell[]): Promise<void>;
  /** This tab's changes have been stored. */
  onSaved(before: readonly Cell[], after: readonly Cell[]): void;
  onFailed(error: unknown): void;
}

/** Keeps an open notebook and the database in step, in both directions. */
export class Autosave {
  readonly failure = signal<string>();
  readonly conflicted = signal(false);
  readonly #stored;
  readonly #cells;
  readonly unsaved = computed(() => !sameCells(this.#stored.value.cells, this.#cells.value));
  readonly #unsubscribe;
  #timer?: ReturnType<typeof setTimeout>;
  #turn = Promise.resolve();

  constructor(
    private readonly target: Saveable,
    stored: Version,
  ) {
    this.#stored = signal(stored);
    this.#cells = computed(() => target.cells());
    this.#unsubscribe = this.#cells.subscribe(() => this.notice());
  }

  /** Stores this tab's changes and takes in those of others. Never rejects: see `failure`. */
  sync(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    this.#turn = this.#turn.then(async () => {
      try {
        while (!(await this.#exchange()));
        this.failure.value = undefined;
      } catch (error) {
        this.failure.value = plainMessage(error);
        this.#schedule(RETRY_MS);
        this.target.onFailed(error);
      }
    });
    return this.#turn;
  }

  /** The stored notebook may have changed. */
  notice(): void {
    this.#schedule(DELAY_MS);
  }

  /** Gives up what is unsaved. */
  async abandon(): Promise<void> {
    this.#unsubscribe();
    await this.#turn;
    clearTimeout(this.#timer);
  }

  #schedule(delayMs: number): void {
    this.#timer ??= setTimeout(() => this.sync(), delayMs);
  }

  /** False when it must be tried again. */
  async #exchange(): Promise<boolean> {
    const base = this.#stored.value;
    const answer = await exchangeCells(this.target.id, base, this.#cells.value);
    const cells = this.#cells.value;
    if (answer.outcome === "deleted") {
      if (!this.unsaved.value) return true;
      await this.target.restore(cells);
      this.#stored.value = { revision: 0, cells };
      return true;
    }
    this.#stored.value = answer.version;
    if (answer.outcome === "saved") {
      if (answer.version !== base) this.target.onSaved(base.cells, answer.version.cells);
      return true;
    }
    const merged = mergeCells(base.cells, cells, answer.version.cells);
    this.target.replaceCells(merged.cells);
    if (merged.conflicted) this.conflicted.value = true;
    return false;
  }
}
