import * as z from "zod/mini";
import { contextErrorCodes, descriptionSchema, languageSchema } from "../context/options.js";
import type { ContextInfo } from "../protocol/api.js";
import { nameSchema } from "../protocol/arguments.js";
import { MODEL_TEXT_CHARS, runForModel, runShape } from "./model-output.js";
import { described, optional, tool } from "./tool.js";

/** Well under the 60 s that MCP clients wait by default. */
export const DEFAULT_TIMEOUT_S = 30;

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
      "Start a Python or JavaScript interpreter in the user's browser, and get the context_id that run_code needs. " +
      "A context keeps its variables between runs, so create one and reuse it. Contexts share files but not variables.",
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
    description:
      "Run code in a context, like a notebook cell. Variables persist, top-level await works, and the last expression is the result. " +
      "Python packages such as numpy, pandas and matplotlib load when imported, %pip install gets others, and charts come back as images. " +
      "numpy's default integer has 32 bits and wraps silently: give dtype='int64' for large sums. " +
      'The working directory holds the files of list_files; JavaScript reaches them with `import { files } from "sandtab"`. ' +
      "There is no shell, and no network unless the page allowed it. After an error or a timeout the variables are still there.",
    input: {
      code: described(z.string(), "Source in the context's language."),
      context_id: contextId,
      timeout: optional(
        z.number().check(z.positive()),
        `Seconds before the code is stopped. ${DEFAULT_TIMEOUT_S} by default.`,
      ),
    },
    output: runShape,
    async run(sandbox, { code, context_id, timeout = DEFAULT_TIMEOUT_S }, { signal, onOutput }) {
      const context = await sandbox.getContext(context_id);
      return runForModel(
        await context.run(code, { timeoutMs: timeout * 1000, maxOutputChars: MODEL_TEXT_CHARS, signal, onOutput }),
      );
    },
  }),

  stop_context: tool({
    description: "End a context for good and discard its variables. Its files stay.",
    input: { context_id: contextId },
    output: { context_id: z.string(), status: z.string(), message: z.string() },
    async run(sandbox, { context_id }) {
      await (await sandbox.getContext(context_id)).stop();
      return { context_id, status: "stopped", message: "Context stopped successfully" };
    },
  }),

  list_contexts: tool({
    description: "List the contexts that can run code, newest first. They outlive a reload of the page.",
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
