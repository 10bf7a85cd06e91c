import { isRecord } from "../../protocol/nbformat.js";
import { formatCount } from "../dom.js";

export type Spec = Record<string, unknown>;

const MAX_VALUES = 1_000_000;
const MAX_CHARS = 32_000_000;
const MAX_DEPTH = 100;

/** Throws unless `given` is a JSON object, or the text of one, that is small enough to copy into a frame at once. */
export function checkSpec(given: unknown): Spec {
  const tooLarge = (limit: number, unit: string) => new Error(`it has more than ${formatCount(limit)} ${unit}`);
  if (typeof given === "string" && given.length > MAX_CHARS) throw tooLarge(MAX_CHARS, "characters");
  const spec: unknown = typeof given === "string" ? JSON.parse(given) : given;
  if (!isRecord(spec)) throw new Error("its specification is not a JSON object");
  let [values, chars] = [0, 0];
  const measure = (value: unknown, depth: number): void => {
    if (++values > MAX_VALUES) throw tooLarge(MAX_VALUES, "values");
    if (depth > MAX_DEPTH) throw tooLarge(MAX_DEPTH, "levels of nesting");
    if (typeof value === "string") chars += value.length;
    if (chars > MAX_CHARS) throw tooLarge(MAX_CHARS, "characters");
    if (typeof value !== "object" || !value) return;
    for (const child of Array.isArray(value) ? value : Object.values(value)) measure(child, depth + 1);
  };
  measure(spec, 0);
  return spec;
}
