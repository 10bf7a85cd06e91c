import type { ToolDefinition } from "../protocol/api.js";
import { SandboxError } from "../protocol/errors.js";

/** The named tools, or all of them. */
export function selectTools(tools: readonly ToolDefinition[], names?: readonly string[]): readonly ToolDefinition[] {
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
