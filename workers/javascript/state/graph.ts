// Saved values, as JSON. Whatever has an identity is a numbered node, so sharing and cycles are kept across variables.

import type { BindingKind } from "../namespace.js";

/** A JSON primitive as itself, `[index]` for a node, or a tagged pair for a primitive that JSON lacks. */
export type Value =
  string | number | boolean | null | [node: number] | ["undefined", 0] | ["number" | "bigint", string];

export type Kind =
  | "builtin"
  | "import"
  | "symbol"
  | "text"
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
  | "intl"
  | "encoder"
  | "buffer"
  | "view"
  | "blob";

export interface Node {
  /** The kind of object. Keys are single letters to keep checkpoints small. */
  k: Kind;
  /** The arguments that it is constructed from. */
  a?: Value[];
  /** The items of a collection, which are added once every node exists. */
  i?: Value[];
  /** Its own properties, as runs of key, flags, and then the value or the getter and setter. */
  p?: Value[];
  /** The classes that have given it private members, parents first. */
  c?: Value[];
  /** The values of those classes' private fields. For a class, those of its own static ones. */
  v?: Value[];
  /** Its prototype, unless it is made with the right one. */
  o?: Value;
  /** Set if it is not extensible. */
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
