// Arguments reach the sandbox whatever they hold, so that it refuses them in its own words. A value that cannot be
// cloned crosses as a stand-in, which the other side turns into an inert value of the same kind.

import * as z from "zod/mini";

const standInSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.enum(["function", "symbol", "signal"]) }),
  // Cloning would pass it off as a plain object.
  z.object({ kind: z.literal("instance"), className: z.string() }),
]);

type StandIn = z.infer<typeof standInSchema>;

/** The keys of `standIns` are objects within `value`: one message keeps their identity. */
export const packedSchema = z.object({ value: z.optional(z.unknown()), standIns: z.map(z.unknown(), standInSchema) });

export type Packed = z.infer<typeof packedSchema>;

/** `signal` is the AbortSignal in the value, if it has one. That stays behind. */
export function pack(original: unknown): { packed: Packed; signal?: AbortSignal } {
  let signal: AbortSignal | undefined;
  const standIns: Packed["standIns"] = new Map();
  const value = copyGraph(original, (node) => {
    const standIn = standInFor(node);
    if (!standIn) return emptyLike(node);
    if (standIn.kind === "signal") signal = node as AbortSignal;
    const placeholder = {};
    standIns.set(placeholder, standIn);
    return { copy: placeholder, withFields: standIn.kind === "instance" };
  });
  return { packed: { value, standIns }, signal };
}

/** Every AbortSignal in the value becomes `signal`. */
export function unpack({ value, standIns }: Packed, signal?: AbortSignal): unknown {
  return copyGraph(value, (node) => {
    const standIn = standIns.get(node);
    return standIn ? { copy: revive(standIn, signal), withFields: standIn.kind === "instance" } : emptyLike(node);
  });
}

function standInFor(value: unknown): StandIn | undefined {
  if (typeof value === "function") return { kind: "function" };
  if (typeof value === "symbol") return { kind: "symbol" };
  if (typeof value !== "object" || value === null || Array.isArray(value)) return undefined;
  const tag = tagOf(value);
  if (tag === "AbortSignal") return { kind: "signal" };
  if (tag !== "Object" && isCloneable(value)) return undefined;
  const className = String(Object.getPrototypeOf(value)?.constructor?.name ?? "Object");
  return className === "Object" && tag === "Object" ? undefined : { kind: "instance", className };
}

function revive(standIn: StandIn, signal: AbortSignal | undefined): unknown {
  if (standIn.kind !== "instance") return { function: () => undefined, symbol: Symbol(), signal }[standIn.kind];
  const Class = Object.defineProperty(class {}, "name", { value: standIn.className });
  return new Class();
}

interface Step {
  copy: unknown;
  withFields: boolean;
}

function emptyLike(value: unknown): Step {
  if (Array.isArray(value)) return { copy: new Array(value.length), withFields: true };
  return tagOf(value) === "Object" ? { copy: {}, withFields: true } : { copy: value, withFields: false };
}

/** Cycles stay cycles, and a key named `__proto__` stays a key. */
function copyGraph(root: unknown, step: (node: unknown) => Step): unknown {
  const copies = new Map<unknown, unknown>();
  const visit = (node: unknown): unknown => {
    if (Object(node) !== node && typeof node !== "symbol") return node;
    if (copies.has(node)) return copies.get(node);
    const { copy, withFields } = step(node);
    copies.set(node, copy);
    for (const [key, field] of withFields ? Object.entries(node as object) : []) {
      Object.defineProperty(copy, key, { value: visit(field), configurable: true, enumerable: true, writable: true });
    }
    return copy;
  };
  return visit(root);
}

/** Unlike `instanceof`, this knows the objects of other frames. */
function tagOf(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

function isCloneable(value: object): boolean {
  if (ArrayBuffer.isView(value)) return true;
  try {
    structuredClone(value);
    return true;
  } catch {
    return false;
  }
}
