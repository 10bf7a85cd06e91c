import * as z from "zod/mini";
import type { Sandbox, ToolCallOptions } from "../protocol/api.js";
import type { ErrorCode } from "../protocol/errors.js";
import { validate } from "../protocol/validate.js";
import type { ToolResult } from "./result.js";

/** The most that a tool does to the user's data. One that runs code "destroys", since the code may. */
export type Effect = "reads" | "adds" | "destroys";

/** `Target` is what it works on. */
export interface Tool<Target = Sandbox> {
  description: string;
  effect: Effect;
  input: z.ZodMiniType;
  output: z.ZodMiniType;
  call(target: Target, args: unknown, options: ToolCallOptions): Promise<ToolResult>;
}

export interface ToolSpec<In extends z.core.$ZodLooseShape, Out extends z.core.$ZodLooseShape, Target> extends Reading {
  description: string;
  effect: Effect;
  input: In;
  output: Out;
  run(
    target: Target,
    args: z.output<z.ZodMiniObject<In>>,
    options: ToolCallOptions,
  ): Promise<z.output<z.ZodMiniObject<Out>>>;
}

interface Reading {
  /** The error code to give when the named argument is invalid, in place of the general one. */
  codes?: Record<string, ErrorCode>;
  /** The optional arguments for which "" is a value, and no filler. */
  takesEmpty?: string[];
}

/** Ties a tool's code to its schemas, so that the compiler holds it to both. */
export function tool<In extends z.core.$ZodLooseShape, Out extends z.core.$ZodLooseShape, Target = Sandbox>(
  spec: ToolSpec<In, Out, Target>,
): Tool<Target> {
  const input = z.object(spec.input);
  return {
    description: spec.description,
    effect: spec.effect,
    input,
    output: z.object(spec.output),
    call: async (target, args, options) =>
      spec.run(target, readArguments(input, args, spec), options) as Promise<ToolResult>,
  };
}

export function described<T extends z.ZodMiniType>(schema: T, description: string): T {
  return schema.check(z.describe(description));
}

export function optional<T extends z.ZodMiniType>(schema: T, description: string): z.ZodMiniOptional<T> {
  return described(z.optional(schema), description);
}

/** Models often send null for an argument that they mean to leave out. */
export function withoutNulls(args: unknown): unknown {
  if (typeof args !== "object" || args === null || Array.isArray(args)) return args ?? {};
  return Object.fromEntries(Object.entries(args).filter(([, value]) => value !== null));
}

/** Models also fill an optional argument with "", or with 0. That too means absent, unless 0 is a value that it takes. */
export function readArguments<Shape extends z.core.$ZodLooseShape>(
  input: z.ZodMiniObject<Shape>,
  given: unknown,
  { codes, takesEmpty = [] }: Reading = {},
): z.output<z.ZodMiniObject<Shape>> {
  const args = withoutNulls(given);
  for (const [key, schema] of Object.entries<z.ZodMiniType>(input.shape)) {
    const value = Object(args)[key];
    const isFiller = (value === "" && !takesEmpty.includes(key)) || (value === 0 && !schema.safeParse(0).success);
    if (isFiller && schema.safeParse(undefined).success) Reflect.deleteProperty(args as object, key);
  }
  return validate(input, args, "arguments", codes);
}
