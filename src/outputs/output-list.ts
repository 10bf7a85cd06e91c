import { DISPLAY_ID, type Output, type OutputEdit } from "../protocol/outputs.js";

/** How the owner of an `OutputList` follows its changes. */
export interface OutputWatcher {
  /** Asked before a display is added, or takes the place of `previous`. False leaves the list as it is. */
  admits?(display: Display, previous?: Display): boolean;
  added?(output: Output): void;
  /** The last output is a stream, and has grown by `text`. */
  extended?(text: string): void;
  replaced?(index: number, output: Output): void;
  cleared?(): void;
}

export type Display = Extract<Output, { output_type: "display_data" }>;

/**
 * The reducer: it turns the events of a run into the outputs that a notebook shows. An output is replaced and never
 * changed, so whoever kept one can tell by its identity whether it still stands. Malformed outputs are kept as they are.
 */
export class OutputList {
  #outputs: Output[] = [];
  /** The indexes of the displays that have each id. */
  readonly #displays = new Map<unknown, number[]>();
  #clearOnNext = false;

  constructor(private readonly watcher: OutputWatcher = {}) {}

  /** The list's own array, which later events change. */
  get outputs(): readonly Output[] {
    return this.#outputs;
  }

  apply(event: Output | OutputEdit): void {
    if (event?.output_type === "update_display_data") {
      const metadata = { ...event.metadata, [DISPLAY_ID]: event.display_id };
      for (const index of this.#displays.get(event.display_id) ?? []) {
        const previous = this.#outputs[index] as Display;
        const next = { ...previous, data: event.data, metadata };
        if (this.watcher.admits?.(next, previous) === false) continue;
        this.#outputs[index] = next;
        this.watcher.replaced?.(index, next);
      }
    } else if (event?.output_type !== "clear_output") this.add(event);
    else if (event.wait) this.#clearOnNext = true;
    else this.clear();
  }

  add(output: Output): void {
    if (this.#clearOnNext) this.clear();
    const last = this.#outputs.at(-1);
    if (output?.output_type === "stream" && last?.output_type === "stream" && last.name === output.name) {
      this.#outputs[this.#outputs.length - 1] = { ...last, text: last.text + output.text };
      this.watcher.extended?.(output.text);
    } else if (output?.output_type !== "display_data" || this.watcher.admits?.(output) !== false) {
      this.#index(output, this.#outputs.push(output) - 1);
      this.watcher.added?.(output);
    }
  }

  clear(): void {
    this.rewrite([]);
    this.#clearOnNext = false;
    this.watcher.cleared?.();
  }

  /** Takes over `outputs` in place of its own, without telling the watcher. */
  rewrite(outputs: Output[]): void {
    this.#outputs = outputs;
    this.#displays.clear();
    for (const [index, output] of outputs.entries()) this.#index(output, index);
  }

  #index(output: Output, index: number): void {
    const id = (output as Partial<Display> | null)?.metadata?.[DISPLAY_ID];
    if (id !== undefined && !this.#displays.get(id)?.push(index)) this.#displays.set(id, [index]);
  }
}
