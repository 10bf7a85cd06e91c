import type { ToolDefinition } from "../protocol/api.js";

/** Azure OpenAI refuses a request in which a tool's description is longer. */
const MAX_DESCRIPTION_CHARS = 1024;

type Described = Pick<ToolDefinition, "description" | "inputSchema">;

/** Moves the lines that a description has no room for, such as the signatures of code mode, to its first argument. */
export function withShortDescription<T extends Described>(tool: T): T {
  const { description, inputSchema } = tool;
  const { properties = {} } = inputSchema as { properties?: Record<string, { description?: string }> };
  const [name] = Object.keys(properties);
  if (description.length <= MAX_DESCRIPTION_CHARS || !name) return tool;
  const pointer = `\nThe description of \`${name}\` has more.`;
  const room = MAX_DESCRIPTION_CHARS - pointer.length;
  // A line that starts with a space belongs to the one before it.
  const lineEnd = description.slice(0, room + 2).search(/\n\S(?!.*\n\S)/s);
  const cut = [lineEnd, description.lastIndexOf(" ", room)].find((it) => it > 0) ?? room;
  const rest = [properties[name]?.description, description.slice(cut).trim()].filter(Boolean).join("\n");
  return {
    ...tool,
    description: description.slice(0, cut) + pointer,
    inputSchema: { ...inputSchema, properties: { ...properties, [name]: { ...properties[name], description: rest } } },
  };
}
