import type { GuestOutput, Output, OutputEdit, StreamName } from "../protocol/outputs.js";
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
  readonly #shown: CappedOutputs;
  /** All that was printed, cleared or not. */
  readonly #printed: CappedOutputs;

  constructor(readonly maxChars: number) {
    this.#shown = new CappedOutputs(maxChars);
    this.#printed = new CappedOutputs(maxChars);
  }

  add(output: GuestOutput | Output): void {
    this.#shown.apply(output);
    this.overhear(output);
  }

  /** Takes the output of an earlier run's timer or task. Its text counts as printed, but is not among `outputs`. */
  overhear(output: GuestOutput | Output): void {
    if (output.output_type === "stream" || output.output_type === "gap") this.#printed.apply(output);
  }

  finish(): Collected {
    const printed = this.#printed.toArray();
    const textOf = (name: StreamName) =>
      printed.map((it) => (it.output_type === "stream" && it.name === name ? it.text : "")).join("");
    const truncated = this.#printed.truncated || this.#shown.truncated;
    return { outputs: this.#shown.toArray(), stdout: textOf("stdout"), stderr: textOf("stderr"), truncated };
  }
}
