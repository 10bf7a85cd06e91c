// What workers/python/guest/_sandtab/parts/steps records. It may also come from a file, so it is checked.

import * as z from "zod/mini";

const index = z.number();

export const recordSchema = z.object({
  steps: z.array(
    z.object({
      event: z.enum(["line", "return", "yield", "raise", "end"]),
      /** What was returned, yielded or raised. */
      text: z.string(),
      /** From the outermost. */
      frames: z.array(index).check(z.maxLength(100)),
      /** How many frames after the first were left out. */
      hidden: z.number(),
      /** The length of the output so far. */
      printed: z.number(),
      drawing: z.optional(index),
    }),
  ),
  /** A function's name, its file, its line and its variables. */
  frames: z.array(z.tuple([z.string(), z.string(), z.number(), z.array(index).check(z.maxLength(100))])),
  /** A name, its value, and an earlier name for the same object or "". */
  variables: z.array(z.tuple([z.string(), z.string(), z.string()])),
  drawings: z.array(z.string()),
  sources: z.record(z.string(), z.string()),
  printed: z.string(),
  /** The run went on past the last step. */
  isCut: z.boolean(),
});

export type StepRecord = z.infer<typeof recordSchema>;
export type Step = StepRecord["steps"][number];
