import type { Context, ToolCallOptions } from "../../protocol/api.js";
import { limits } from "../../protocol/limits.js";
import { DEFAULT_TIMEOUT_S } from "../description.js";
import { timeLimitMs } from "../run-code.js";

/**
 * Runs a script of ours in the guest's shell, on `$file`, with `data` as its input. The name goes in as input too, so
 * that nothing in it is read as a command. The model's PATH is left as it is, so the script names programs in full.
 */
export async function runOnFile(context: Context, script: string, file: string, options: ToolCallOptions, data?: Blob) {
  return context.exec(`IFS= read -rd '' file; set -o pipefail; ${script}`, {
    stdin: new Uint8Array(await new Blob([file, "\0", data ?? ""]).arrayBuffer()),
    timeoutMs: timeLimitMs(context, DEFAULT_TIMEOUT_S),
    maxOutputChars: limits.outputCharsCeiling,
    signal: options.signal,
  });
}
