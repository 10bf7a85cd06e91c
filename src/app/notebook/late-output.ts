// Changes to the outputs of a cell whose run is over.

import type { Output, OutputEdit } from "sandtab";

type Update = Extract<OutputEdit, { output_type: "update_display_data" }>;

/** A timer can print for ever, so only the newest of its output is kept. */
const MOST_CHARS = 100_000;
const MOST_OUTPUTS = 1000;

export function withLateOutput(outputs: Output[], late: Output | OutputEdit): Output[] {
  if (late.output_type === "update_display_data") return outputs;
  if (late.output_type === "clear_output") return [];
  const last = outputs.at(-1);
  if (late.output_type === "stream" && last?.output_type === "stream" && last.name === late.name) {
    const text = (last.text + late.text).slice(-Math.max(MOST_CHARS, last.text.length));
    return outputs.with(-1, { ...last, text });
  }
  return [...outputs, late].slice(-Math.max(MOST_OUTPUTS, outputs.length));
}

/** Undefined when none of `outputs` is that display. */
export function withUpdatedDisplay(outputs: Output[], { display_id, data, metadata }: Update): Output[] | undefined {
  const isTarget = (output: Output) => "metadata" in output && output.metadata.display_id === display_id;
  if (!outputs.some(isTarget)) return;
  return outputs.map((output) =>
    isTarget(output) ? { ...output, data, metadata: { ...metadata, display_id } } : output,
  );
}
