// The build evaluates this, and serves its exports as `virtual:tool-definitions`. So a page loads the tools' code only
// when it calls one, and zod's JSON Schema generator never.

import * as z from "zod/mini";
import type { ToolDefinition } from "../protocol/api.js";
import { actionSchema } from "./actions.js";
import { tools } from "./table.js";

export const toolDefinitions: readonly ToolDefinition[] = [...tools].map(([name, tool]) => ({
  name,
  description: tool.description,
  ...schemasOf(tool.input, tool.output),
  annotations: { readOnlyHint: tool.effect === "reads", destructiveHint: tool.effect === "destroys" },
}));

export const actionSchemas = schemasOf(actionSchema, z.looseObject({}));

function schemasOf(input: z.ZodMiniType, output: z.ZodMiniType): Pick<ToolDefinition, "inputSchema" | "outputSchema"> {
  const jsonSchema = (schema: z.ZodMiniType) => {
    const { $schema: _, ...rest } = z.toJSONSchema(schema, { io: "input" });
    return rest;
  };
  return { inputSchema: jsonSchema(input), outputSchema: jsonSchema(output) };
}
