import { toolDefinitions } from "virtual:tool-definitions";
import { loadOnce } from "../async/load-once.js";
import type { Grants } from "../functions/grants.js";
import type { Profile, Sandbox, ToolCallOptions } from "../protocol/api.js";
import { SandboxError } from "../protocol/errors.js";
import { withProfile } from "./description.js";
import { asFailure, type ToolResult } from "./result.js";

const loadTable = loadOnce(() => import("./table.js"));

/** The `tools` and `callTool` of a sandbox, local or remote. `self` gives the finished sandbox object. */
export function toolsOf(
  self: () => Sandbox,
  profile: Profile,
  grants: Grants,
): Pick<Sandbox, "profile" | "tools" | "callTool"> {
  const getContext = (id: string) => self().getContext(id, { functions: grants.lastGiven(id) });
  return {
    profile,
    tools: toolDefinitions.map((it) => withProfile(it, profile)),
    callTool: (name, args, options) => callTool({ ...self(), getContext }, name, args, options),
  };
}

async function callTool(sandbox: Sandbox, name: string, args?: object, options?: ToolCallOptions): Promise<ToolResult> {
  try {
    const { tools } = await loadTable();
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
