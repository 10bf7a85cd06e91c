import type { ToolDefinition } from "../../protocol/api.js";
import type { CommandResult } from "../../tools/computer/shell.js";
import { dataUrl } from "../../tools/pictures.js";
import { portable, strict } from "../schemas.js";
import { joinedLines, remarksOf } from "./commands.js";
import { type Answered, caption, type Spelling } from "./dialect.js";

const MAX_SIDE = 2048;

type FunctionTool = { name: string; description: string; parameters: Record<string, unknown>; strict: true };

function functionOf({ name, description, inputSchema }: ToolDefinition): FunctionTool {
  return { name, description, parameters: strict(portable(inputSchema)), strict: true };
}

type ChatPart = { type: "text"; text: string } | { type: "image_url"; image_url: { url: string } };

export const openaiChat: Spelling<
  { id?: string; function?: { name: string; arguments: unknown } },
  { type: "function"; function: FunctionTool },
  { role: "tool"; tool_call_id: string; content: string } | { role: "user"; content: ChatPart[] }
> = {
  maxSide: MAX_SIDE,
  define: (tools) => tools.map((tool) => ({ type: "function", function: functionOf(tool) })),
  read: ({ id, function: call }) => (call ? { id, name: call.name, input: call.arguments } : undefined),
  write(answers) {
    // A tool message holds only text, and nothing may stand between the tool messages of one turn.
    const content = answers.flatMap(({ call, pictures }): ChatPart[] => {
      const images = pictures.map((it) => ({ type: "image_url" as const, image_url: { url: dataUrl(it) } }));
      return images.length > 0 ? [{ type: "text", text: caption(call.id ?? call.name) }, ...images] : [];
    });
    return [
      ...answers.map(({ call, data }) => ({
        role: "tool" as const,
        tool_call_id: call.id ?? "",
        content: JSON.stringify(data),
      })),
      ...(content.length > 0 ? [{ role: "user" as const, content }] : []),
    ];
  },
};

type ResponsePart = { type: "input_text"; text: string } | { type: "input_image"; image_url: string; detail: "auto" };

export interface ResponseItem {
  type?: string;
  call_id?: string;
  name: string;
  arguments: unknown;
  action?: unknown;
  operation?: unknown;
  environment?: { type: string } | null;
}

type Outcome = { type: "exit"; exit_code: number } | { type: "timeout" };
type FunctionOutput = { type: "function_call_output"; call_id: string; output: string | ResponsePart[] };
type PatchOutput = { type: "apply_patch_call_output"; call_id: string; status: "completed" | "failed"; output: string };
type ShellOutput = {
  type: "shell_call_output";
  call_id: string;
  output: { stdout: string; stderr: string; outcome: Outcome }[];
  max_output_length?: number;
};

const SHELL = { type: "shell", environment: { type: "local" } } as const;
const APPLY_PATCH = { type: "apply_patch" } as const;

export const openaiResponses: Spelling<
  ResponseItem,
  ({ type: "function" } & FunctionTool) | typeof SHELL | typeof APPLY_PATCH,
  FunctionOutput | ShellOutput | PatchOutput
> = {
  maxSide: MAX_SIDE,
  define: (tools) => tools.map((tool) => ({ type: "function", ...functionOf(tool) })),
  own: { bash: SHELL, edit: APPLY_PATCH },
  read({ type, call_id: id, name, arguments: input, action, operation, environment }) {
    if (type === "function_call") return { id, name, input };
    if (type === "apply_patch_call") return { id, name: "edit", input: operation, form: type };
    // OpenAI itself runs a call whose environment is one of its containers.
    const isLocal = type === "shell_call" && (environment?.type ?? "local") === "local";
    return isLocal ? { id, name: "bash", input: action, form: type } : undefined;
  },
  write: (answers) =>
    answers.map((it) => {
      if (it.call.form === "shell_call") return shellOutput(it);
      return it.call.form === "apply_patch_call" ? patchOutput(it) : functionOutput(it);
    }),
};

function functionOutput({ call, data, pictures }: Answered): FunctionOutput {
  const text = JSON.stringify(data);
  const images = pictures.map((it): ResponsePart => ({ type: "input_image", image_url: dataUrl(it), detail: "auto" }));
  const output = images.length > 0 ? [{ type: "input_text" as const, text }, ...images] : text;
  return { type: "function_call_output", call_id: call.id ?? "", output };
}

function shellOutput({ call, data }: Answered): ShellOutput {
  const refused = { stdout: "", stderr: String(data.error), exit_code: 1, success: false };
  const results = (data.results ?? [refused]) as CommandResult[];
  // The API wants the call's own limit back with its output.
  const { max_output_length } = Object(call.input);
  return {
    type: "shell_call_output",
    call_id: call.id ?? "",
    output: results.map((it) => ({
      stdout: it.stdout,
      stderr: joinedLines([it.stderr, ...remarksOf(it)]),
      outcome: it.abort_reason === "timeout" ? { type: "timeout" } : { type: "exit", exit_code: it.exit_code },
    })),
    ...(Number.isInteger(max_output_length) && { max_output_length }),
  };
}

function patchOutput({ call, data, failed }: Answered): PatchOutput {
  const [status, output] = failed ? (["failed", data.error] as const) : (["completed", data.text] as const);
  return { type: "apply_patch_call_output", call_id: call.id ?? "", status, output: String(output) };
}
