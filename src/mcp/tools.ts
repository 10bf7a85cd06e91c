import type { Sandbox } from "../protocol/api.js";

/** All that this module needs of a sandbox, local or remote. */
export type ToolSource = Pick<Sandbox, "tools" | "callTool">;

export interface ToolSelection {
  /** Names of the tools to offer. All by default. */
  tools?: readonly string[];
}
