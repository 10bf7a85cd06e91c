// The AI SDK's tools, as plain objects. Their schemas follow Standard Schema, which the SDK takes from version 6.

import type { ToolDefinition } from "../protocol/api.js";
import { partsOf } from "../tools/pictures.js";
import type { ToolResult } from "../tools/result.js";
import { originalId } from "./call-ids.js";
import { caption } from "./dialects/dialect.js";
import { portable } from "./schemas.js";

/** Version 7 has a newer form for a picture, but "image-data" is the only one that 6 takes too. */
type Content = { type: "text"; text: string } | { type: "image-data"; data: string; mediaType: string };

/** A tool that has no `execute`, so the SDK passes its calls on to the browser. */
export interface AiSdkClientTool {
  description: string;
  inputSchema: {
    "~standard": {
      version: 1;
      vendor: string;
      validate(value: unknown): { value: unknown };
      jsonSchema: Record<"input" | "output", () => Record<string, unknown>>;
    };
  };
  toModelOutput(call: { output: unknown }): { type: "text"; value: string } | { type: "content"; value: Content[] };
}

export interface AiSdkTool extends AiSdkClientTool {
  execute(input: unknown, call: { toolCallId?: string; abortSignal?: AbortSignal }): Promise<ToolResult>;
}

/** For a loop on a server: the `tools` of streamText, from the `tools` of the toolkit in the tab. It needs no browser. */
export function clientTools(
  tools: readonly Pick<ToolDefinition, "name" | "description" | "inputSchema">[],
): Record<string, AiSdkClientTool> {
  return Object.fromEntries(
    tools.map(({ name, description, inputSchema }) => {
      const convert = () => portable(inputSchema);
      // The sandbox checks the arguments, with errors that suit a model.
      const validate = (value: unknown) => ({ value });
      const standard = {
        version: 1 as const,
        vendor: "sandtab",
        validate,
        jsonSchema: { input: convert, output: convert },
      };
      return [name, { description, inputSchema: { "~standard": standard }, toModelOutput }];
    }),
  );
}

function toModelOutput({ output }: { output: unknown }): ReturnType<AiSdkClientTool["toModelOutput"]> {
  const { data, pictures } = partsOf(Object(output));
  const text = JSON.stringify(data);
  if (pictures.length === 0) return { type: "text", value: text };
  const images = pictures.map((it): Content => ({ type: "image-data", data: it.data, mediaType: it.mime_type }));
  return { type: "content", value: [{ type: "text", text }, ...images] };
}

interface ResultPart {
  toolCallId: string;
  output?: { type: string; value: Content[] };
}

/**
 * Moves the pictures in the AI SDK's tool results to a user message after them. The chat completions API has no
 * pictures in tool results, and the SDK's providers for it would send their base64 as text.
 */
export function picturesAsUserMessages<M extends { role: string; content: unknown }>(messages: readonly M[]): M[] {
  const moved: object[] = [];
  function textOnly(part: ResultPart): object {
    const items = part.output?.type === "content" ? part.output.value : [];
    const images = items.filter((it) => it.type === "image-data");
    const texts = items.filter((it) => it.type === "text");
    if (images.length === 0 || images.length + texts.length < items.length) return part;
    moved.push({ type: "text", text: caption(originalId(part.toolCallId)) });
    moved.push(...images.map(({ data, mediaType }) => ({ type: "file", data, mediaType })));
    return { ...part, output: { type: "text", value: texts.map(({ text }) => text).join("\n") } };
  }
  return messages.flatMap((message, index) => {
    if (message.role !== "tool") return [message];
    const results = { ...message, content: (message.content as ResultPart[]).map(textOnly) };
    const endsTurn = messages[index + 1]?.role !== "tool";
    return endsTurn && moved.length > 0 ? [results, { role: "user", content: moved.splice(0) } as M] : [results];
  });
}
