// Shows what a person answers among a run's outputs, as a terminal would. Python prints its prompt; JavaScript does not.

import type { Output, OutputEdit } from "../protocol/outputs.js";

/** `outputs` itself, unless it ends with the prompt of a question. */
export function withoutPrompt(outputs: readonly Output[], prompt: string): readonly Output[] {
  const last = outputs.at(-1);
  if (!prompt || last?.output_type !== "stream" || !last.text.endsWith(prompt)) return outputs;
  const text = last.text.slice(0, -prompt.length);
  return text ? outputs.with(-1, { ...last, text }) : outputs.slice(0, -1);
}

/** What follows `shown` to put an answer after its prompt. */
export function echoOf(shown: readonly Output[], prompt: string, answer: string): Output {
  const missing = prompt === "" || withoutPrompt(shown, prompt) !== shown ? "" : `${prompt.trimEnd()} `;
  return { output_type: "stream", name: "stdout", text: `${missing}${answer}\n` };
}

export function isEnding({ output_type }: Output | OutputEdit): boolean {
  return output_type === "error" || output_type === "execute_result";
}

/** A run's result has no answers in it, so it gives only how the run ended. */
export function withEnding(shown: readonly Output[], result: readonly Output[]): Output[] {
  return [...shown.filter((output) => !isEnding(output)), ...result.filter(isEnding)];
}
