import * as z from "zod/mini";
import { notify } from "../async/emitter.js";
import { ignore } from "../async/signals.js";
import type { Context, RunResult, ToolCallOptions } from "../protocol/api.js";
import type { Output } from "../protocol/outputs.js";
import { pictureTypeOf, toBase64 } from "../protocol/pictures.js";
import { withoutGit } from "./computer/changes.js";
import { DEFAULT_TIMEOUT_S } from "./description.js";
import { imagesOf, MODEL_TEXT_CHARS, runForModel } from "./model-output.js";
import { described, optional } from "./tool.js";

const MAX_SAVED_PICTURES = 4;
const MAX_SAVED_PICTURE_BYTES = 3 * 2 ** 20;

export const runInput = {
  code: described(z.string(), "Source in the context's language."),
  timeout: optional(
    z.number().check(z.positive()),
    `Seconds before it is stopped. ${DEFAULT_TIMEOUT_S} by default, and never more than the context's limit.`,
  ),
};

/** The context's own limit is a ceiling on what a model asks for. */
export function timeLimitMs({ profile }: Context, seconds: number): number {
  return Math.min(seconds * 1000, profile.timeoutMs ?? Infinity);
}

export async function runCode(
  context: Context,
  { code, timeout = DEFAULT_TIMEOUT_S }: { code: string; timeout?: number },
  { signal, onOutput }: ToolCallOptions = {},
): Promise<ReturnType<typeof runForModel>> {
  const run = await context.run(code, {
    timeoutMs: timeLimitMs(context, timeout),
    maxOutputChars: MODEL_TEXT_CHARS,
    untilIdle: true,
    undoable: true,
    signal,
    onOutput,
  });
  const saved = await savedPictures(context, run);
  for (const picture of saved) notify(onOutput, picture);
  return runForModel({ ...run, files: withoutGit(run.files), outputs: [...run.outputs, ...saved] });
}

/**
 * Models often save a figure and close it, and should see it all the same. A run that showed pictures has chosen its
 * own, and one that wrote many is processing images, not drawing a chart.
 */
async function savedPictures({ files }: Context, run: RunResult): Promise<Output[]> {
  const saved = run.files.filter(({ path, change }) => change !== "deleted" && /\.(png|jpe?g)$/i.test(path));
  if (saved.length > MAX_SAVED_PICTURES || imagesOf(run.outputs).length > 0) return [];
  const outputs: Output[] = [];
  for (const { path, size } of saved) {
    // The page or another context may have removed it since.
    const bytes = size <= MAX_SAVED_PICTURE_BYTES ? await files.read(path).catch(ignore) : undefined;
    const type = bytes && pictureTypeOf(bytes);
    if (type) outputs.push({ output_type: "display_data", data: { [type]: toBase64(bytes) }, metadata: {} });
  }
  return outputs;
}
