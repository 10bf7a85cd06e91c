// Commands as a model runs them: with a time limit, with little output, and with word of all that it could not see.

import * as z from "zod/mini";
import type { Context, ToolCallOptions } from "../../protocol/api.js";
import { DEFAULT_TIMEOUT_S } from "../description.js";
import { MODEL_TEXT_CHARS } from "../model-output.js";
import { timeLimitMs } from "../run-code.js";
import { described, optional } from "../tool.js";
import { listChanges } from "./changes.js";

/** The most output of one command, whatever the model asks for. */
const MOST_CHARS = 100_000;
const MOST_CONFLICTS = 10;

/** Leaves the session as workers/system/exec.ts begins one. `context.restart()` would lose the variables of cells too. */
const RESET = `for job in $(jobs -p); do kill -KILL $job; done; wait; cd /workspace
unset $(compgen -e); export HOME=/workspace PATH=/usr/local/bin:/usr/bin:/bin LANG=C.UTF-8 USER=user PWD=/workspace`;

export const commandShape = {
  stdout: z.string(),
  stderr: z.string(),
  exit_code: z.number(),
  success: z.boolean(),
  abort_reason: optional(z.string(), "Why it did not end by itself: timeout, interrupt, memory or crash."),
  notes: described(z.optional(z.array(z.string())), "What else happened, such as the loss of variables."),
  changed_files: optional(z.array(z.string()), "Where many changed, a line counts those of a folder."),
};

export type CommandResult = z.output<z.ZodMiniObject<typeof commandShape>>;

export async function runCommand(
  context: Context,
  { command, timeout = DEFAULT_TIMEOUT_S, maxChars }: { command: string; timeout?: number; maxChars?: number },
  { signal, onOutput }: ToolCallOptions,
): Promise<CommandResult> {
  const timeoutMs = timeLimitMs(context, timeout);
  const { stdout, stderr, exitCode, abortReason, files, truncated, conflicts, recovery } = await context.exec(command, {
    timeoutMs,
    maxOutputChars: Math.min(maxChars ?? MODEL_TEXT_CHARS, MOST_CHARS),
    signal,
    onOutput: onOutput && ((output) => onOutput({ output_type: "stream", ...output })),
  });
  const notes = [
    abortReason === "timeout" &&
      `It was stopped after ${timeoutMs / 1000} s. Start a longer job with &, and send its output to a file.`,
    truncated && "Some output was left out. Print less, or write it to a file.",
    recovery?.message,
    ...(conflicts ?? []).slice(0, MOST_CONFLICTS).map(({ message }) => message),
  ].filter((it) => typeof it === "string");
  const changes = listChanges(files);
  return {
    stdout,
    stderr,
    exit_code: exitCode,
    success: exitCode === 0,
    ...(abortReason && { abort_reason: abortReason }),
    ...(notes.length > 0 && { notes }),
    ...(changes.length > 0 && { changed_files: changes }),
  };
}

/** One that fails does not stop the others. One that is stopped does, since they may count on what it was to do. */
export async function runCommands(
  context: Context,
  { commands, ...limits }: { commands: string[]; timeout?: number; maxChars?: number },
  options: ToolCallOptions,
): Promise<CommandResult[]> {
  const results: CommandResult[] = [];
  for (const command of commands) {
    const notRun = {
      stdout: "",
      stderr: "Not run, since an earlier command was stopped.\n",
      exit_code: 1,
      success: false,
    };
    const isOver = results.some((it) => it.abort_reason);
    results.push(isOver ? notRun : await runCommand(context, { command, ...limits }, options));
  }
  return results;
}

export async function restartShell(context: Context, options: ToolCallOptions): Promise<CommandResult> {
  const reset = () => runCommand(context, { command: RESET }, options);
  // A shell whose folder is gone runs nothing, but starts in the workspace the next time.
  const first = await reset();
  const result = first.success ? first : await reset();
  return result.success ? { ...result, stdout: "The shell was restarted.", stderr: "" } : result;
}
