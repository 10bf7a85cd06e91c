import type { CommandResult } from "../../tools/computer/shell.js";
import type { Fitted } from "../../tools/pictures.js";
import { joinedLines, remarksOf } from "./commands.js";
import type { Answered, Spelling } from "./dialect.js";

type InputSchema = { type: "object"; [keyword: string]: unknown };
type Block =
  | { type: "text"; text: string }
  | { type: "image"; source: { type: "base64"; media_type: Fitted["mime_type"]; data: string } };

const BASH = { type: "bash_20250124", name: "bash" } as const;
const EDITOR = { type: "text_editor_20250728", name: "str_replace_based_edit_tool" } as const;

export const anthropic: Spelling<
  { type?: string; id?: string; name: string; input: unknown },
  { name: string; description: string; input_schema: InputSchema } | typeof BASH | typeof EDITOR,
  { role: "user"; content: { type: "tool_result"; tool_use_id: string; content: Block[]; is_error: boolean }[] }
> = {
  maxSide: 1568,
  define: (tools) =>
    tools.map(({ name, description, inputSchema }) => ({
      name,
      description,
      input_schema: structuredClone(inputSchema) as InputSchema,
    })),
  own: { bash: BASH, edit: EDITOR },
  read({ type, id, name, input }) {
    if (type !== "tool_use") return undefined;
    if (name === BASH.name && Object(input).restart === true) return { id, name, input, form: "restart" };
    return { id, name: name === EDITOR.name ? "edit" : name, input };
  },
  write: (answers) => [
    {
      role: "user",
      content: answers.map(({ call, data, pictures, failed }) => ({
        type: "tool_result",
        tool_use_id: call.id ?? "",
        content: [{ type: "text", text: textOf(call.name, data) }, ...pictures.map(imageBlock)],
        // The API refuses a result that is marked as an error unless it is all text.
        is_error: failed && pictures.length === 0,
      })),
    },
  ],
};

/** Its models are used to plain text from bash and the editor. The API refuses an empty one. */
function textOf(tool: string, data: Answered["data"]): string {
  if (tool !== "bash" && tool !== "edit") return JSON.stringify(data);
  if ("error" in data) return `Error: ${data.error}`;
  if (tool === "edit") return String(data.text);
  const result = data as CommandResult;
  const status = result.success ? "" : `[Exit code ${result.exit_code}]`;
  const text = joinedLines([result.stdout, result.stderr, status, ...remarksOf(result)]);
  return text.trim() === "" ? "[No output]" : text;
}

function imageBlock({ mime_type, data }: Fitted): Block {
  return { type: "image", source: { type: "base64", media_type: mime_type, data } };
}
