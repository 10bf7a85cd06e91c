// Saves and rebuilds objects that keep their contents in internal slots, such as Map and Date. They are read with the
// built-in methods, which throw for an object that only inherits their prototype.

import { type Builtins, ERRORS, VIEWS } from "./builtins.js";
import type { Kind } from "./graph.js";
import { recipeOf } from "./intl.js";

export interface Slots {
  kind: Kind;
  args?: unknown[];
  items?: unknown[];
  bytes?: BlobPart;
}

function getter<T>(prototype: object, key: string): (value: object) => T {
  const get = Object.getOwnPropertyDescriptor(prototype, key)?.get;
  return (value) => get?.call(value);
}

const TypedArray: object = Object.getPrototypeOf(Uint8Array.prototype);
const [mapEntries, setValues, getTime] = [Map.prototype.entries, Set.prototype.values, Date.prototype.getTime];
const [href, resizable] = [getter(URL.prototype, "href"), getter(ArrayBuffer.prototype, "resizable")];
const [source, blobType] = [getter(RegExp.prototype, "source"), getter(Blob.prototype, "type")];
const [fileName, lastModified] = [getter(File.prototype, "name"), getter(File.prototype, "lastModified")];
const FLAGS = Object.entries({
  d: "hasIndices",
  g: "global",
  i: "ignoreCase",
  m: "multiline",
  s: "dotAll",
  u: "unicode",
  v: "unicodeSets",
  y: "sticky",
}).map(([letter, key]) => [letter, getter(RegExp.prototype, key)] as const);

export const typedLength = getter<number>(TypedArray, "length");

/** Reads an object that inherits from the built-in prototype at `base`. Throws for a kind that cannot be saved. */
export function readSlots(value: object, base: string, builtins: Builtins): Slots {
  const name = base.replace(/\.prototype$/, "");
  if (ERRORS.includes(name)) return { kind: "error" };
  if (VIEWS.includes(name)) {
    const prototype = name === "DataView" ? DataView.prototype : TypedArray;
    const keys = ["buffer", "byteOffset", name === "DataView" ? "byteLength" : "length"];
    return { kind: "view", args: [name, ...keys.map((key) => getter(prototype, key)(value))] };
  }
  const call = <T>(method: string) => builtins.get<() => T>(`${base}.${method}`).call(value);
  if (name === "Intl.Locale") return { kind: "intl", args: [name, call("toString"), "{}"] };
  if (name.startsWith("Intl.")) return { kind: "intl", args: [name, ...recipeOf(value, call("resolvedOptions"))] };
  switch (name) {
    case "TextEncoder":
      call("encode");
      return { kind: "encoder" };
    case "Object":
    case "Array":
    case "sandtab:Markup":
    case "sandtab:Form":
      return { kind: "object" };
    case "Map":
      return { kind: "map", items: [...mapEntries.call(value)].flat() };
    case "Set":
      return { kind: "set", items: [...setValues.call(value)] };
    case "Date":
      return { kind: "date", args: [getTime.call(value)] };
    case "RegExp":
      return {
        kind: "regexp",
        args: [source(value), FLAGS.map(([letter, isSet]) => (isSet(value) ? letter : "")).join("")],
      };
    case "String":
    case "Number":
    case "Boolean":
    case "BigInt":
      return { kind: "boxed", args: [call("valueOf")] };
    case "URL":
      return { kind: "url", args: [href(value)] };
    case "ArrayBuffer":
      if (resizable(value)) break;
      return { kind: "buffer", bytes: new Uint8Array(value as ArrayBuffer) };
    case "Blob":
      return { kind: "blob", args: [blobType(value)], bytes: new Blob([value as Blob]) };
    case "File":
      return {
        kind: "blob",
        args: [blobType(value), fileName(value), lastModified(value)],
        bytes: new Blob([value as Blob]),
      };
  }
  throw new TypeError(`A ${name} cannot be saved`);
}

/**
 * Rebuilds what `readSlots` read, without its items. For an object with bytes, `args` starts with their offset and
 * length.
 */
export function makeSlots(kind: Kind, args: unknown[], binary: Uint8Array<ArrayBuffer>, builtins: Builtins): object {
  const make = (name: unknown, ...given: unknown[]): object => Reflect.construct(builtins.get(String(name)), given);
  const [first, second, type, name, lastModified] = args;
  const bytes = () => binary.slice(Number(first), Number(first) + Number(second));
  switch (kind) {
    case "array":
      return [];
    case "error":
      return new Error();
    case "map":
      return new Map();
    case "set":
      return new Set();
    case "date":
      return make("Date", first);
    case "regexp":
      return make("RegExp", first, second);
    case "boxed":
      return Object(first);
    case "url":
      return make("URL", first);
    case "intl":
      return make(first, second, JSON.parse(String(args[2])));
    case "encoder":
      return make("TextEncoder");
    case "view":
      return make(first, ...args.slice(1));
    case "buffer":
      return bytes().buffer;
    case "blob":
      return name === undefined
        ? make("Blob", [bytes()], { type })
        : make("File", [bytes()], name, { type, lastModified });
    default:
      return {};
  }
}
