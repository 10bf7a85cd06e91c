import * as z from "zod/mini";
import { misfit } from "../protocol/forms.js";
import type { UIWindow } from "../protocol/sessions.js";
import { validate } from "../protocol/validate.js";

const fieldSchema = z.object({
  name: z.string().check(z.minLength(1)),
  type: z.enum(["text", "textarea", "number", "checkbox", "select", "multiselect"]),
  label: z.string(),
  default: z.optional(z.unknown()),
  options: z.optional(z.array(z.string())),
  min: z.optional(z.number()),
  max: z.optional(z.number()),
  step: z.optional(z.number().check(z.positive())),
  unit: z.optional(z.string()),
  help: z.optional(z.string()),
  required: z.optional(z.boolean()),
});

const formSchema = z.object({
  title: z.string(),
  fields: z.array(fieldSchema).check(z.maxLength(1000)),
  caption: z.optional(z.string()),
});

/** Reads a form that a guest yielded, and throws, saying why, if nobody could fill it in. */
export function readForm(json: string): UIWindow {
  // Python's None means "not given".
  const form = validate(
    formSchema,
    JSON.parse(json, (_, value) => value ?? undefined),
    "form",
  );
  const names = new Set<string>();
  for (const field of form.fields) {
    const problem =
      (names.has(field.name) && "appears twice") ||
      (field.type.endsWith("select") && !field.options?.length && "has no options") ||
      (field.default !== undefined && misfit(field, field.default)?.replace(/^/, "has a default that "));
    if (problem) throw new Error(`The field ${JSON.stringify(field.name)} ${problem}`);
    names.add(field.name);
  }
  return form;
}
