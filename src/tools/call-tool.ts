import type { Sandbox, ToolCallOptions } from "../protocol/api.js";
import { SandboxError } from "../protocol/errors.js";
import { asFailure, type ToolResult } from "./result.js";

export { toolDefinitions } from "virtual:tool-definitions";

export async function callTool(
  sandbox: Sandbox,
  name: string,
  args?: object,
  options?: ToolCallOptions,
): Promise<ToolResult> {
  try {
    const { tools } = await import("./table.js");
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
