import { toolDefinitions, viewImageDefinition } from "virtual:tool-definitions";
import * as z from "zod/mini";
import { loadOnce } from "../async/load-once.js";
import { ignore } from "../async/signals.js";
import type { Context, Sandbox, ToolDefinition } from "../protocol/api.js";
import { SandboxError, scriptsFailed } from "../protocol/errors.js";
import type { Files } from "../protocol/files.js";
import { describeShell, withProfile } from "../tools/description.js";
import { runCode, runInput } from "../tools/run-code.js";
import { readArguments } from "../tools/tool.js";
import { undoRun } from "../tools/undo-run.js";
import type { Portable } from "./schemas.js";

/** A sandbox or a context, as a toolkit sees it. */
export interface Source extends Pick<Sandbox, "tools" | "callTool"> {
  files(): Promise<Files>;
  /** Those of its tools that are offered unless others are named, if not all. */
  usualTools?: string[];
  /** Set when all calls go to one context. */
  contextId?: string;
  /** What its shell has and lacks. Only a context says this apart from its tools. */
  shell?: string;
}

export function sourceOf(given: Sandbox | Context): Source {
  if (typeof (given as Sandbox)?.callTool === "function") {
    const sandbox = given as Sandbox;
    return {
      tools: sandbox.tools,
      callTool: (...call) => sandbox.callTool(...call),
      files: async () => sandbox.files(),
    };
  }
  if (typeof (given as Context)?.run === "function") return contextSource(given as Context);
  throw new SandboxError("INVALID_PARAMS", "source: expected a sandbox or a context. Is an await missing?");
}

function contextSource(context: Context): Source {
  const general = ["run_code", "undo_run", "bash", "edit"].map((name) =>
    withProfile(withoutContextId(name), context.profile),
  );
  // If this fails, each use tries it again, so that nothing of the chat's lands among others' files.
  const separated = loadOnce(() => context.separateFiles());
  separated().catch(ignore);
  return {
    tools: [...general, viewImageDefinition],
    usualTools: ["run_code"],
    shell: describeShell(context.profile),
    async callTool(name, args, options = {}) {
      await separated();
      if (name === "undo_run") return undoRun(context);
      if (name === "run_code") return runCode(context, readArguments(z.object(runInput), args), options);
      const { computer } = await import("../tools/computer/table.js").catch(scriptsFailed);
      return computer[name as keyof typeof computer].call(context, args, options);
    },
    files: () => separated().then(() => context.files),
    contextId: context.id,
  };
}

function withoutContextId(name: string): ToolDefinition {
  const general = toolDefinitions.find((it) => it.name === name) as ToolDefinition;
  const { properties: { context_id: _, ...properties } = {}, required = [] } = general.inputSchema as Portable;
  const inputSchema = { type: "object", properties, required: required.filter((it) => it !== "context_id") };
  return { ...general, inputSchema };
}
