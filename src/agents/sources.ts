import { toolDefinitions } from "virtual:tool-definitions";
import * as z from "zod/mini";
import { loadOnce } from "../async/load-once.js";
import { ignore } from "../async/signals.js";
import type { Context, Sandbox, ToolDefinition } from "../protocol/api.js";
import { SandboxError } from "../protocol/errors.js";
import type { Files } from "../protocol/files.js";
import { describeRunCode } from "../tools/description.js";
import { withShortDescription } from "../tools/long-description.js";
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
  const run = withShortDescription({ ...withoutContextId("run_code"), description: describeRunCode(context.profile) });
  // If this fails, each use tries it again, so that nothing of the chat's lands among others' files.
  const separated = loadOnce(() => context.separateFiles());
  separated().catch(ignore);
  return {
    tools: [run, withoutContextId("undo_run")],
    usualTools: [run.name],
    async callTool(name, args, options) {
      await separated();
      if (name === "undo_run") return undoRun(context);
      return runCode(context, readArguments(z.object(runInput), args), options);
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
