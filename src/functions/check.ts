// The validator interprets schemas and compiles no code, so it works under a page's Content Security Policy.

import { dereference, Validator } from "@cfworker/json-schema";
import { SandboxError } from "../protocol/errors.js";
import { EXAMPLES, isEnforced } from "./formats.js";
import { unicodePattern } from "./patterns.js";

/** These only say that something within them failed, and are followed by the failure itself. */
const WRAPPERS = new Set(["properties", "items", "prefixItems", "allOf", "$ref", "false"]);

export function createValidator(schema: object): Validator {
  // The validator writes on the schema that it is given, and so do we.
  const copy = structuredClone(schema);
  for (const part of new Set(Object.values(dereference(copy)))) {
    if (typeof part === "boolean") continue;
    if (typeof part.format === "string" && !isEnforced(part.format)) delete part.format;
    if (typeof part.pattern === "string") part.pattern = unicodePattern(part.pattern);
    part.patternProperties &&= Object.fromEntries(
      Object.entries(part.patternProperties).map(([pattern, field]) => {
        const readable = unicodePattern(pattern);
        return readable === undefined ? ["", true] : [readable, field];
      }),
    );
  }
  return new Validator(copy, "2020-12");
}

/** Throws an error that names the first part of the argument that does not fit. */
export function check(validator: Validator, name: string, args: unknown): void {
  const { valid, errors } = validator.validate(withoutPrototypes(args));
  if (valid) return;
  const fault = errors.find(({ keyword }) => !WRAPPERS.has(keyword)) ?? errors[0];
  const path = decodeURI(fault?.instanceLocation ?? "")
    .split("/")
    .slice(1)
    .join(".");
  const example = fault?.keyword === "format" && EXAMPLES[fault.error.split('"')[1] ?? ""];
  const why = example ? `${fault.error} Write it like "${example}".` : fault?.error;
  throw new SandboxError("INVALID_PARAMS", `${name} was not called. ${path || "Its argument"}: ${why}`);
}

/** The validator looks for keys with `in`, and would find a "constructor" in every object. */
function withoutPrototypes(value: unknown): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(withoutPrototypes);
  const entries = Object.entries(value).map(([key, field]) => [key, withoutPrototypes(field)]);
  return Object.setPrototypeOf(Object.fromEntries(entries), null);
}
