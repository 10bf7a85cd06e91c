import { limits } from "../protocol/limits.js";
import {
  bundleSize,
  DISPLAY_ID,
  type GuestOutput,
  type MimeBundle,
  type Output,
  type OutputEdit,
  type StreamName,
} from "../protocol/outputs.js";
import { CappedOutputs } from "./capped-outputs.js";
import { omission } from "./text.js";

export interface Collected {
  outputs: Output[];
  stdout: string;
  stderr: string;
  truncated: boolean;
}

/** What a listener is told of a worker's output. */
export function toEvent(output: GuestOutput): Output | OutputEdit {
  return output.output_type === "gap"
    ? { output_type: "stream", name: "stdout", text: omission(output.chars) }
    : output;
}

/** Gathers one run's output within the caps. The worker keeps to them too, but cannot be trusted to. */
export class Collector {
  /** As a notebook would show it, with clears and updates applied. */
  #shown: CappedOutputs;
  /** All that was printed, cleared or not. */
  readonly #printed: CappedOutputs;
  #displays: MimeBundle[] = [];
  #displayChars = 0;
  #clearOnNext = false;
  #droppedDisplay = false;

  constructor(readonly maxChars: number) {
    this.#shown = new CappedOutputs(maxChars);
    this.#printed = new CappedOutputs(maxChars);
  }

  add(output: GuestOutput | Output): void {
    if (output.output_type === "update_display_data") this.#update(output.display_id, output);
    else if (output.output_type === "clear_output" && output.wait) this.#clearOnNext = true;
    else {
      if (output.output_type === "clear_output" || this.#clearOnNext) this.#clear();
      if (output.output_type !== "clear_output") this.#append(output);
    }
  }

  finish(): Collected {
    const printed = this.#printed.finish();
    const textOf = (name: StreamName) =>
      printed.map((it) => (it.output_type === "stream" && it.name === name ? it.text : "")).join("");
    const truncated = this.#printed.truncated || this.#droppedDisplay;
    return { outputs: this.#shown.finish(), stdout: textOf("stdout"), stderr: textOf("stderr"), truncated };
  }

  #append(output: Exclude<GuestOutput | Output, OutputEdit>): void {
    if (output.output_type === "stream") {
      for (const list of [this.#shown, this.#printed]) list.write(output.name, output.text);
    } else if (output.output_type === "gap") {
      for (const list of [this.#shown, this.#printed]) list.skip(output.chars);
    } else if (output.output_type !== "display_data") this.#shown.add(output);
    else if (this.#displays.length >= limits.outputCount) this.#droppedDisplay = true;
    else if (this.#reserve(bundleSize(output))) {
      // A copy, because an update changes it and the listener holds the original.
      const display = { ...output };
      this.#displays.push(display);
      this.#shown.add(display);
    }
  }

  #update(displayId: string, { data, metadata }: MimeBundle): void {
    const next = { data, metadata: { ...metadata, [DISPLAY_ID]: displayId } };
    for (const display of this.#displays) {
      if (display.metadata[DISPLAY_ID] !== displayId) continue;
      if (this.#reserve(bundleSize(next) - bundleSize(display))) Object.assign(display, next);
    }
  }

  #reserve(chars: number): boolean {
    const fits = this.#displayChars + chars <= limits.displayChars;
    if (fits) this.#displayChars += chars;
    else this.#droppedDisplay = true;
    return fits;
  }

  #clear(): void {
    this.#shown = new CappedOutputs(this.maxChars);
    this.#displays = [];
    this.#displayChars = 0;
    this.#clearOnNext = false;
  }
}
