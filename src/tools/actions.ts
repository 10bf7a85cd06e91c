// What a SandboxTool can be asked to do.

import * as z from "zod/mini";
import type { Context } from "../protocol/api.js";
import { SandboxError } from "../protocol/errors.js";
import { validate } from "../protocol/validate.js";
import { listFiles, readFile, writeFile } from "./file-tools.js";
import type { ToolResult } from "./result.js";
import { runCode } from "./run-code.js";
import { optional, withoutNulls } from "./tool.js";

export const actionSchema = z.object({
  action: z.enum(["execute_code", "create_file", "read_file", "list_files", "get_status"]),
  content: optional(z.string(), "The code for execute_code, or the text for create_file."),
  filename: optional(z.string(), "For create_file and read_file, relative to the working directory."),
});

export async function perform(resources: { context(): Promise<Context> }, given: unknown): Promise<ToolResult> {
  const input = validate(actionSchema, withoutNulls(given), "input");
  const required = (name: "content" | "filename"): string => {
    const value = input[name];
    if (value === undefined) throw new SandboxError("INVALID_PARAMS", `${name}: required for ${input.action}`);
    return value;
  };
  switch (input.action) {
    case "execute_code": {
      const code = required("content");
      return runCode(await resources.context(), { code });
    }
    case "create_file": {
      const [filename, content] = [required("filename"), required("content")];
      return { success: true, ...(await writeFile((await resources.context()).files, filename, content)) };
    }
    case "read_file": {
      const filename = required("filename");
      return { success: true, ...(await readFile((await resources.context()).files, filename)) };
    }
    case "list_files":
      return { success: true, ...(await listFiles((await resources.context()).files)) };
    case "get_status": {
      const { id, language, status, state, abortedLastRun } = await (await resources.context()).info();
      return { success: true, context_id: id, language, status, state, aborted_last_run: abortedLastRun };
    }
  }
}
