export type * from "./protocol/api.js";
export { type ErrorCode, SandboxError } from "./protocol/errors.js";
export type * from "./protocol/files.js";
export type * from "./protocol/health.js";
export type { AbortReason, Completion, RunError, Variable } from "./protocol/kernel.js";
export type { MimeBundle, Output, OutputEdit } from "./protocol/outputs.js";
export type * from "./protocol/sessions.js";
export { createSandbox, deleteSandbox } from "./sandbox/open.js";
export { SandboxTool, type SandboxToolInput, type SandboxToolOptions } from "./tools/sandbox-tool.js";
