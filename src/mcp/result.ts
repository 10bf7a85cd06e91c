import type { CallToolResult } from "@modelcontextprotocol/server";

/** What `callTool` gave, as the result of an MCP tool. */
export function toMcpResult(answer: Record<string, unknown>): CallToolResult {
  // Images are sent only as image content. Left in the JSON, their base64 would reach the model as text.
  const { images = [], ...data } = answer as { images?: { mime_type: string; data: string }[] };
  const content: CallToolResult["content"] = [
    { type: "text", text: JSON.stringify(data) },
    ...images.map((image) => ({ type: "image" as const, mimeType: image.mime_type, data: image.data })),
  ];
  // `{ error, code }` does not fit the tool's output schema, which some clients check even on an error.
  if (typeof answer.error === "string" && "code" in answer) return { content, isError: true };
  return { content, structuredContent: data, isError: answer.success === false };
}
