// Saved values, as JSON. Whatever has an identity is a numbered node, so sharing and cycles are kept across variables.

import type { BindingKind } from "../namespace.js";

/** A primitive that JSON has, a reference to a node, or a primitive that it lacks. */
export type Value =
  string | number | boolean | null | [node: number] | ["undefined", 0] | ["number" | "bigint", string];

export type Kind =
  | "builtin"
  | "import"
  | "symbol"
  | "function"
  | "prototype"
  | "member"
  | "object"
  | "array"
  | "error"
  | "map"
  | "set"
  | "date"
  | "regexp"
  | "boxed"
  | "url"
  | "buffer"
  | "view"
  | "blob";

export interface Node {
  /** What to make. */
  k: Kind;
  /** What it is made from. */
  a?: Value[];
  /** What is then put into it: the items of a collection. */
  i?: Value[];
  /** Its own properties, as runs of key, flags, and then the value or the getter and setter. */
  p?: Value[];
  /** Its prototype, unless it is made with the right one. */
  o?: Value;
  /** It is not extensible. */
  x?: 1;
}

export const WRITABLE = 1;
export const ENUMERABLE = 2;
export const CONFIGURABLE = 4;
export const ACCESSOR_PAIR = 8;

export interface SavedVariable {
  name: string;
  kind: BindingKind;
  value: Value;
}

export function referenceOf(value: Value | undefined): number | undefined {
  return Array.isArray(value) && value.length === 1 ? value[0] : undefined;
}
