import type { ToolDefinition } from "../../protocol/api.js";
import { dataUrl } from "../../tools/pictures.js";
import { portable, strict } from "../schemas.js";
import { caption, type Spelling } from "./dialect.js";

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

export const openaiResponses: Spelling<
  { type?: string; call_id?: string; name: string; arguments: unknown },
  { type: "function" } & FunctionTool,
  { type: "function_call_output"; call_id: string; output: string | ResponsePart[] }
> = {
  maxSide: MAX_SIDE,
  define: (tools) => tools.map((tool) => ({ type: "function", ...functionOf(tool) })),
  read: (item) =>
    item.type === "function_call" ? { id: item.call_id, name: item.name, input: item.arguments } : undefined,
  write: (answers) =>
    answers.map(({ call, data, pictures }) => {
      const text = JSON.stringify(data);
      const images = pictures.map(
        (it): ResponsePart => ({ type: "input_image", image_url: dataUrl(it), detail: "auto" }),
      );
      const output = images.length > 0 ? [{ type: "input_text" as const, text }, ...images] : text;
      return { type: "function_call_output", call_id: call.id ?? "", output };
    }),
};
