import { messageOf, SandboxError } from "../protocol/errors.js";

export type ToolResult = Record<string, unknown>;

/** Turns an error into a tool's result, since a tool reports failure and never throws. */
export function asFailure(error: unknown): ToolResult {
  return { error: messageOf(error), code: error instanceof SandboxError ? error.code : "INVALID_PARAMS" };
}
