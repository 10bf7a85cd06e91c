// `v8.serialize` and its inverse, for the caches of tools. The bytes are JSON, which only Sandtab reads back.

import { refusal } from "../node/errors.js";
import { Buffer } from "../node/modules/buffer.js";

/** A value's kind, and its text or the numbers of the values in it. */
type Row = [kind: string, content: string | number[]];

const MARK = "sandtab-v8";
const FROM_TEXT: Record<string, (text: string) => unknown> = {
  string: (text) => text,
  number: Number,
  bigint: BigInt,
  boolean: (text) => text === "true",
  undefined: () => undefined,
  null: () => null,
  Date: (text) => new Date(Number(text)),
  RegExp: (text) => new RegExp(text.slice(1, text.lastIndexOf("/")), text.slice(text.lastIndexOf("/") + 1)),
  Buffer: (text) => Buffer.from(text, "base64"),
  Uint8Array: (text) => new Uint8Array(Buffer.from(text, "base64")),
};

export function serialize(root: unknown): Buffer {
  const values = [root];
  const numbers = new Map<unknown, number>([[root, 0]]);
  function numberOf(value: unknown): number {
    // A map takes both zeros for one key.
    if (value === 0 || !numbers.has(value)) numbers.set(value, values.push(value) - 1);
    return numbers.get(value) as number;
  }
  const rows: Row[] = [];
  for (const value of values) rows.push(rowOf(value, numberOf));
  return Buffer.from(JSON.stringify([MARK, rows]));
}

function rowOf(value: unknown, numberOf: (value: unknown) => number): Row {
  const isTagged = typeof value === "object" && value !== null;
  const tag = isTagged ? Object.prototype.toString.call(value).slice("[object ".length, -1) : typeof value;
  const kind = value === null ? "null" : Buffer.isBuffer(value) ? "Buffer" : tag;
  if (value instanceof Uint8Array) return [kind, Buffer.from(value).toString("base64")];
  if (value instanceof Date) return [kind, String(value.getTime())];
  if (kind in FROM_TEXT) return [kind, Object.is(value, -0) ? "-0" : String(value)];
  if (value instanceof Set) return [kind, [...value].map(numberOf)];
  if (value instanceof Map) return [kind, [...value].flat().map(numberOf)];
  if (kind !== "Object" && kind !== "Array") throw refusal(`v8.serialize of this ${kind}`, "use structuredClone");
  const entries = [...Object.entries(value as object), ...(Array.isArray(value) ? [["length", value.length]] : [])];
  return [kind, entries.flat().map(numberOf)];
}

export function deserialize(bytes: Uint8Array): unknown {
  const text = Buffer.from(bytes).toString();
  if (!text.startsWith(`["${MARK}"`)) throw refusal("v8.deserialize of these bytes", "Sandtab did not serialize them");
  const [, rows] = JSON.parse(text) as [string, Row[]];
  const empty = (kind: string) =>
    kind === "Set" ? new Set() : kind === "Map" ? new Map() : kind === "Array" ? [] : {};
  const values = rows.map(([kind, content]) =>
    typeof content === "string" ? FROM_TEXT[kind]?.(content) : empty(kind),
  );
  for (const [index, [, content]] of rows.entries()) {
    if (typeof content !== "string")
      fill(
        values[index] as object,
        content.map((it) => values[it]),
      );
  }
  return values[0];
}

function fill(holder: object, parts: unknown[]): void {
  for (let at = 0; at < parts.length; at++) {
    const part = parts[at];
    if (holder instanceof Set) holder.add(part);
    else if (holder instanceof Map) holder.set(part, parts[++at]);
    else if (Array.isArray(holder) && part === "length") holder.length = parts[++at] as number;
    else
      Object.defineProperty(holder, part as string, {
        value: parts[++at],
        writable: true,
        enumerable: true,
        configurable: true,
      });
  }
}
