import type { Sandbox, ToolCallOptions, ToolDefinition } from "../protocol/api.js";
import { SandboxError } from "../protocol/errors.js";
import { contextTools } from "./context-tools.js";
import { fileTools } from "./file-tools.js";
import { sessionTools } from "./session-tools.js";
import { asFailure, definitionOf, type Tool, type ToolResult } from "./tool.js";

/** The one table of tools. They use only the public interface, so they serve a remote sandbox too. */
const tools = new Map<string, Tool>(Object.entries({ ...contextTools, ...fileTools, ...sessionTools }));

export const toolDefinitions: readonly ToolDefinition[] = [...tools].map(([name, tool]) => definitionOf(name, tool));

export async function callTool(
  sandbox: Sandbox,
  name: string,
  args?: object,
  options?: ToolCallOptions,
): Promise<ToolResult> {
  try {
    const tool = tools.get(name);
    if (!tool)
      throw new SandboxError(
        "INVALID_PARAMS",
        `name: there is no tool ${JSON.stringify(name)}. There are: ${[...tools.keys()].join(", ")}`,
      );
    return await tool.call(sandbox, args, options ?? {});
  } catch (error) {
    return asFailure(error);
  }
}
