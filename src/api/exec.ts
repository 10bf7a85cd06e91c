// `Context.exec` is a run whose task is a command. This turns its options into that run's, and its report into a result.

import * as z from "zod/mini";
import { notify } from "../async/emitter.js";
import type { RunOrder, RunReport } from "../context/caller.js";
import type { ExecOptions, ExecResult } from "../protocol/api.js";
import { askForInput } from "../protocol/arguments.js";
import { SandboxError } from "../protocol/errors.js";
import { limits } from "../protocol/limits.js";
import { durationSchema, functionSchema, signalSchema, validate } from "../protocol/validate.js";
import type { Callbacks } from "../routing/router.js";
import { count, readCode } from "./options.js";

const optionsSchema = z.partial(
  z.strictObject({
    stdin: z.union([z.string(), z.instanceof(Uint8Array)], "expected a string or a Uint8Array"),
    timeoutMs: durationSchema,
    signal: signalSchema,
    maxOutputChars: count(0),
    onInput: functionSchema<NonNullable<ExecOptions["onInput"]>>(),
    onOutput: functionSchema<NonNullable<ExecOptions["onOutput"]>>(),
  }),
);

/** What `timeout`, Ctrl+C and SIGKILL leave in a shell. */
const ABORT_CODES = { timeout: 124, interrupt: 130, memory: 137, crash: 137 };

export async function exec(
  send: (order: RunOrder, callbacks: Callbacks) => Promise<RunReport>,
  command: string,
  options: ExecOptions = {},
): Promise<ExecResult> {
  const { stdin, timeoutMs, signal, maxOutputChars, onInput, onOutput } = validate(optionsSchema, options, "options");
  const bytes = typeof stdin === "string" ? new TextEncoder().encode(stdin) : stdin?.slice();
  if (bytes && bytes.length > limits.messageBytes) {
    const message = `options.stdin: over the limit of ${limits.messageBytes / 2 ** 20} MB. Put it in a file instead.`;
    throw new SandboxError("LIMIT_EXCEEDED", message);
  }
  const callbacks: Callbacks = {
    signal,
    ask:
      onInput && ((question) => (question.kind === "input" ? askForInput(onInput, question) : Promise.resolve(null))),
    onOutput:
      onOutput &&
      ((output) => output.output_type === "stream" && notify(onOutput, { name: output.name, text: output.text })),
  };
  const task = { kind: "exec", command: readCode(command, "command"), stdin: bytes } as const;
  const { result, exitCode } = await send(
    { task, timeoutMs, maxOutputChars, interactive: onInput !== undefined },
    callbacks,
  );
  const { stdout, stderr, files, durationMs, truncated, recovery, conflicts, abortReason } = result;
  const facts = {
    stdout,
    stderr,
    files,
    durationMs,
    truncated,
    ...(recovery && { recovery }),
    ...(conflicts && { conflicts }),
  };
  if (abortReason && abortReason !== "error") return { exitCode: ABORT_CODES[abortReason], abortReason, ...facts };
  // The only other error is that its files could not be stored.
  return { exitCode: abortReason ? exitCode || 1 : (exitCode ?? 1), ...facts };
}
