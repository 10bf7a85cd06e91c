import * as z from "zod/mini";
import { ignore, onAbort } from "../async/signals.js";
import type { Sandbox } from "../protocol/api.js";
import type { Session } from "../protocol/sessions.js";
import { imagesSchema, outputsForModel } from "./model-output.js";
import { described, optional, tool } from "./tool.js";

const sessionId = described(z.string(), "From start_session or list_sessions.");
const values = z.record(z.string(), z.unknown());

const summaryShape = {
  session_id: z.string(),
  file_path: z.string(),
  status: described(z.string(), "running, waiting_input, completed, error or cancelled."),
  ui_steps: described(z.number(), "Forms shown so far."),
};

const sessionShape = {
  ...summaryShape,
  ui: described(z.nullable(values), "The form that is waiting: its title and fields. Answer it with resume_session."),
  report: described(z.string(), "All that the calculation has shown so far."),
  images: imagesSchema,
  inputs: described(z.array(values), "The answers so far, one entry a form."),
  result: z.optional(z.unknown()),
  // This is not named "error", because that key marks a tool call that failed.
  traceback: optional(z.string(), "Why the status is error."),
};

function summary({ sessionId, filePath, status, uiSteps }: Session) {
  return { session_id: sessionId, file_path: filePath, status, ui_steps: uiSteps };
}

function detail(session: Session) {
  const { ui, inputs, result, error, outputs } = session;
  return {
    ...summary(session),
    ui: ui && { ...ui },
    ...outputsForModel(outputs),
    inputs,
    ...(result !== undefined && { result }),
    ...(error && { traceback: error.traceback }),
  };
}

/** Waits for a step, and cancels the session if `signal` aborts. Otherwise it would run on with nobody watching. */
async function cancellable({ sessions }: Sandbox, id: string, step: Promise<Session>, signal: AbortSignal | undefined) {
  const unsubscribe = onAbort(signal, () => void sessions.cancel(id).catch(ignore));
  return detail(await step.finally(unsubscribe));
}

export const sessionTools = {
  start_session: tool({
    description:
      "Run an interactive calculation: a generator function in a .py or .js file that yields report content and pauses at each form that it yields. " +
      "While the status is waiting_input, answer the form in `ui` with resume_session. To revise an answer, start again with changed `inputs`.",
    effect: "destroys",
    input: {
      file_path: described(z.string(), "Relative to the working directory."),
      func_name: optional(z.string(), "main by default."),
      params: optional(values, "The function's arguments, by name."),
      session_id: optional(z.string(), "An id of your own."),
      workspace: optional(z.string(), "Where the file is, if not among the default files."),
      packages: optional(z.array(z.string()), "Python packages to install first."),
      inputs: optional(z.array(values), "Answers for the first forms, in order."),
    },
    output: sessionShape,
    run(sandbox, { file_path, func_name, session_id = `ses-${crypto.randomUUID()}`, ...rest }, { signal }) {
      const step = sandbox.sessions.start({ filePath: file_path, funcName: func_name, sessionId: session_id, ...rest });
      return cancellable(sandbox, session_id, step, signal);
    },
  }),

  resume_session: tool({
    description:
      "Answer the form that a session is waiting on, and run to its next form or its end. An answer that does not fit is refused, and the session goes on waiting.",
    effect: "destroys",
    input: {
      session_id: sessionId,
      user_input: described(values, "Values by field name. Fields left out take their defaults."),
    },
    output: sessionShape,
    run: (sandbox, { session_id, user_input }, { signal }) =>
      cancellable(sandbox, session_id, sandbox.sessions.resume(session_id, user_input), signal),
  }),

  cancel_session: tool({
    description: "End a session that is running or waiting. Its report so far is kept.",
    effect: "destroys",
    input: { session_id: sessionId },
    output: sessionShape,
    run: async ({ sessions }, { session_id }) => detail(await sessions.cancel(session_id)),
  }),

  get_session: tool({
    description: "Get a session's status, its report so far and the form that it is waiting on.",
    effect: "reads",
    input: { session_id: sessionId },
    output: sessionShape,
    run: async ({ sessions }, { session_id }) => detail(await sessions.get(session_id)),
  }),

  list_sessions: tool({
    description: "List the interactive calculations that are under way or finished recently.",
    effect: "reads",
    input: {},
    output: { sessions: z.array(z.object(summaryShape)), total: z.number() },
    async run(sandbox) {
      const sessions = (await sandbox.sessions.list()).map(summary);
      return { sessions, total: sessions.length };
    },
  }),

  invalidate_cache: tool({
    description:
      "Make sure that the next start_session reads its files afresh. Every start does so anyway, so this is never required.",
    effect: "reads",
    input: { file_path: optional(z.string(), "Only this file.") },
    output: { message: z.string() },
    async run({ sessions }, { file_path }) {
      await sessions.invalidateCache(file_path);
      return { message: "The next session will read its files afresh" };
    },
  }),
};
