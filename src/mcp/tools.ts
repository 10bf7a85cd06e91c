import type { Sandbox, ToolDefinition } from "../protocol/api.js";
import { SandboxError } from "../protocol/errors.js";

/** All that this module needs of a sandbox, local or remote. */
export type ToolSource = Pick<Sandbox, "tools" | "callTool">;

export interface ToolSelection {
  /** Names of the tools to offer. All by default. */
  tools?: readonly string[];
}

export function selectTools({ tools }: ToolSource, { tools: names }: ToolSelection): readonly ToolDefinition[] {
  if (names === undefined) return tools;
  if (!Array.isArray(names)) throw new SandboxError("INVALID_PARAMS", "`tools` must be a list of tool names.");
  const known = tools.map((tool) => tool.name);
  const unknown = names.filter((name) => !known.includes(name));
  if (unknown.length > 0) {
    const message = `There is no tool named ${unknown.join(" or ")}. The tools are: ${known.join(", ")}.`;
    throw new SandboxError("INVALID_PARAMS", message);
  }
  return tools.filter((tool) => names.includes(tool.name));
}
