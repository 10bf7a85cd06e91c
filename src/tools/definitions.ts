// The build evaluates this, and serves its exports as `virtual:tool-definitions`. So a page loads the tools' code only
// when it calls one, and zod's JSON Schema generator never.

import * as z from "zod/mini";
import type { ToolDefinition } from "../protocol/api.js";
import { actionSchema } from "./actions.js";
import { computer } from "./computer/table.js";
import { tools } from "./table.js";
import type { Tool } from "./tool.js";

export const toolDefinitions: readonly ToolDefinition[] = [...tools].map(([name, tool]) => definitionOf(name, tool));

/** Only a context's toolkit has it, since `edit` does the same wherever that is a function. */
export const viewImageDefinition = definitionOf("view_image", computer.view_image);

export const actionSchemas = schemasOf(actionSchema, z.looseObject({}));

function definitionOf(name: string, { description, input, output, effect }: Tool<never>): ToolDefinition {
  const annotations = { readOnlyHint: effect === "reads", destructiveHint: effect === "destroys" };
  return { name, description, ...schemasOf(input, output), annotations };
}

function schemasOf(input: z.ZodMiniType, output: z.ZodMiniType): Pick<ToolDefinition, "inputSchema" | "outputSchema"> {
  const jsonSchema = (schema: z.ZodMiniType) => {
    const { $schema: _, ...rest } = z.toJSONSchema(schema, { io: "input" });
    return rest;
  };
  return { inputSchema: jsonSchema(input), outputSchema: jsonSchema(output) };
}
