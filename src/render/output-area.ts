import { joinLines } from "../protocol/nbformat.js";
import { DISPLAY_ID, type Output, type OutputEdit } from "../protocol/outputs.js";
import type { RenderOptions } from "./options.js";
import { type OutputView, outputView } from "./output.js";

/** Shows a run's outputs as they arrive. It takes over the content of its element. */
export class OutputArea {
  readonly #element: HTMLElement;
  readonly #options: RenderOptions;
  readonly #displays = new Map<unknown, HTMLElement[]>();
  #stream: OutputView["stream"];
  #clearOnNext = false;

  constructor(element: HTMLElement, options: RenderOptions = {}) {
    this.#element = element;
    this.#options = options;
  }

  /** Takes whatever `onOutput` gives. */
  push(output: Output | OutputEdit): void {
    if (output?.output_type === "clear_output") {
      if (output.wait) this.#clearOnNext = true;
      else this.#clear();
    } else if (output?.output_type === "update_display_data") {
      this.#update(output.display_id, { ...output, output_type: "display_data" });
    } else {
      if (this.#clearOnNext) this.#clear();
      this.#append(output);
    }
  }

  /** Replaces all that is shown. */
  set(outputs: readonly Output[]): void {
    this.#clear();
    for (const output of outputs) this.#append(output);
  }

  #append(output: Output): void {
    if (output?.output_type === "stream" && this.#stream && this.#stream.name === output.name) {
      this.#stream.text.write(joinLines(output.text) ?? "");
      return;
    }
    const { element, stream } = outputView(output, this.#options);
    this.#element.append(element);
    this.#stream = stream;
    const id = (output as { metadata?: Record<string, unknown> } | null)?.metadata?.[DISPLAY_ID];
    if (id === undefined) return;
    if (!this.#displays.has(id)) this.#displays.set(id, []);
    this.#displays.get(id)?.push(element);
  }

  #update(id: string, output: Output): void {
    for (const shown of this.#displays.get(id) ?? []) {
      shown.replaceChildren(...outputView(output, this.#options).element.childNodes);
    }
  }

  #clear(): void {
    this.#element.replaceChildren();
    this.#displays.clear();
    this.#stream = undefined;
    this.#clearOnNext = false;
  }
}
