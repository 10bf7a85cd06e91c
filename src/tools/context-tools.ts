import * as z from "zod/mini";
import { contextErrorCodes, descriptionSchema, languageSchema } from "../context/options.js";
import type { ContextInfo } from "../protocol/api.js";
import { nameSchema } from "../protocol/arguments.js";
import { runShape } from "./model-output.js";
import { runCode, runInput } from "./run-code.js";
import { described, optional, tool } from "./tool.js";
import { undoRun } from "./undo-run.js";

const contextId = described(z.string(), "From create_context or list_contexts.");

const contextShape = {
  context_id: z.string(),
  name: z.string(),
  language: z.string(),
  description: z.string(),
  status: z.string(),
  created_at: z.string(),
};

function summary({ id, name, language, description, status, createdAt }: ContextInfo) {
  return { context_id: id, name, language, description, status, created_at: createdAt };
}

export const contextTools = {
  create_context: tool({
    description:
      "Start a Python, JavaScript or TypeScript interpreter in the user's browser, and get the context_id that run_code needs. " +
      "A context keeps its variables between runs, so create one and reuse it. Contexts share files but not variables.",
    effect: "adds",
    input: {
      name: described(nameSchema, "A label for people, of up to 200 characters."),
      language: optional(languageSchema, "python by default."),
      description: optional(descriptionSchema, "What the context is for."),
    },
    codes: contextErrorCodes,
    output: { ...contextShape, message: z.string() },
    async run(sandbox, args) {
      const context = await sandbox.createContext(args);
      return { ...summary(await context.info()), message: "Context created successfully" };
    },
  }),

  run_code: tool({
    // What is true of running code depends on the sandbox, which puts `describeRunCode` here.
    description: "",
    effect: "destroys",
    input: { code: runInput.code, context_id: contextId, timeout: runInput.timeout },
    output: runShape,
    run: async (sandbox, args, options) => runCode(await sandbox.getContext(args.context_id), args, options),
  }),

  undo_run: tool({
    description:
      "Bring a context's variables back as they were before its last run_code, for instance after an attempt that " +
      "failed half-way or overwrote data. Call it again to go back further, up to five runs. Files are not rolled back.",
    effect: "destroys",
    input: { context_id: contextId },
    output: {
      names: described(z.array(z.string()), "Variables that the run had bound or deleted."),
      message: z.string(),
    },
    run: async (sandbox, { context_id }) => undoRun(await sandbox.getContext(context_id)),
  }),

  stop_context: tool({
    description: "End a context for good and discard its variables. Its files stay.",
    effect: "destroys",
    input: { context_id: contextId },
    output: { context_id: z.string(), status: z.string(), message: z.string() },
    async run(sandbox, { context_id }) {
      await (await sandbox.getContext(context_id)).stop();
      return { context_id, status: "stopped", message: "Context stopped successfully" };
    },
  }),

  list_contexts: tool({
    description: "List the contexts that can run code, newest first. They outlive a reload of the page.",
    effect: "reads",
    input: {},
    output: {
      contexts: z.array(z.object({ ...contextShape, last_used: z.string(), aborted_last_run: z.boolean() })),
      total: z.number(),
    },
    async run(sandbox) {
      const contexts = (await sandbox.listContexts()).map((info) => ({
        ...summary(info),
        last_used: info.lastUsed,
        aborted_last_run: info.abortedLastRun,
      }));
      return { contexts, total: contexts.length };
    },
  }),

  health_check: tool({
    description:
      "Report contexts whose runs keep failing, with their recent aborts, and how full the browser's storage is.",
    effect: "reads",
    input: {},
    output: {
      status: described(z.string(), "ok, warning, error or critical."),
      alerts: z.array(z.object({ level: z.string(), context_id: z.string(), message: z.string() })),
      storage: z.object({ used_bytes: z.number(), quota_bytes: z.number() }),
      contexts: z.array(
        z.object({
          context_id: z.string(),
          aborts_last_hour: z.number(),
          consecutive_aborts: z.number(),
          recovery_ms: z.nullable(z.number()),
          memory_mb: z.nullable(z.number()),
          aborts: described(
            z.array(z.object({ at: z.string(), reason: z.string(), message: z.string() })),
            "The latest few.",
          ),
        }),
      ),
    },
    async run(sandbox) {
      const { status, alerts, storage, contexts } = await sandbox.health();
      return {
        status,
        alerts: alerts.map(({ level, contextId, message }) => ({ level, context_id: contextId, message })),
        storage: { used_bytes: storage.usedBytes, quota_bytes: storage.quotaBytes },
        contexts: contexts.map((it) => ({
          context_id: it.id,
          aborts_last_hour: it.abortsLastHour,
          consecutive_aborts: it.consecutiveAborts,
          recovery_ms: it.recoveryMs,
          memory_mb: it.memoryMb,
          aborts: it.aborts.slice(-5),
        })),
      };
    },
  }),
};
