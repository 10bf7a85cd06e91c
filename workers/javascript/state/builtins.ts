import { Markup } from "../display.js";
import { functionPrototypes } from "../dynamic-code.js";
import { Form } from "../forms.js";
import { isObject } from "../inspect.js";
import { tools } from "../tools.js";
import { FORMATTERS } from "./intl.js";

export const VIEWS = `DataView Int8Array Uint8Array Uint8ClampedArray Int16Array Uint16Array Int32Array Uint32Array
  Float16Array Float32Array Float64Array BigInt64Array BigUint64Array`.split(/\s+/);
export const ERRORS = "Error AggregateError EvalError RangeError ReferenceError SyntaxError TypeError URIError".split(
  " ",
);
const OTHERS =
  `Object Function Array String Number Boolean BigInt Symbol Date RegExp Map Set WeakMap WeakSet Promise Proxy
  ArrayBuffer Math JSON Reflect Intl URL Blob File TextEncoder TextDecoder EventTarget console display prompt fetch atob btoa
  structuredClone setTimeout setInterval clearTimeout clearInterval queueMicrotask parseInt parseFloat isNaN isFinite
  encodeURIComponent decodeURIComponent performance crypto`.split(/\s+/);

/**
 * Names the built-in objects, which a checkpoint saves by name instead of by content. Construct it before any guest
 * code runs.
 */
export class Builtins {
  readonly #values = new Map<string, unknown>();
  readonly #paths = new Map<unknown, string>();
  /** The values of each built-in object's own properties, from before any guest code ran. */
  readonly #originals = new Map<object, unknown[]>();
  readonly #firstNames = new Set(Object.getOwnPropertyNames(globalThis));
  readonly #globals = [...OTHERS, ...ERRORS, ...VIEWS].filter((name) => name in globalThis);

  /** `isPlainClass` knows the imported classes whose instances have no hidden state. */
  constructor(
    sandtab: object,
    readonly isPlainClass: (maker: object) => boolean,
  ) {
    this.#add("globalThis", globalThis);
    for (const name of this.#globals) this.#addWithMembers(name, Reflect.get(globalThis, name));
    for (const name of [...FORMATTERS, "Locale"]) this.#addWithMembers(`Intl.${name}`, Reflect.get(Intl, name));
    for (const [name, value] of Object.entries({ ...sandtab, Markup, Form })) {
      this.#addWithMembers(`sandtab:${name}`, value);
    }
    // It is the page that changes this one, with every run.
    this.#originals.delete(tools);
    for (const [index, prototype] of functionPrototypes.entries()) this.#add(`function:${index}`, prototype);
  }

  pathOf(value: unknown): string | undefined {
    return this.#paths.get(value);
  }

  get<T>(path: string): T {
    if (!this.#values.has(path)) throw new Error(`This browser has no ${path}`);
    return this.#values.get(path) as T;
  }

  /**
   * Names the built-ins that guest code has changed, and the globals that it has defined which are not variables. A
   * checkpoint saves neither.
   */
  altered(isVariable: (name: string) => boolean): string[] {
    const globals = Object.getOwnPropertyNames(globalThis).filter((name) => {
      if (isVariable(name)) return false;
      if (!this.#values.has(name)) return !this.#firstNames.has(name);
      const own = Object.getOwnPropertyDescriptor(globalThis, name);
      return own && "value" in own && own.value !== this.#values.get(name);
    });
    const objects = [...this.#originals].flatMap(([holder, original]) => {
      const now = ownValues(holder);
      const isSame = now.length === original.length && now.every((value, at) => Object.is(value, original[at]));
      return isSame ? [] : (this.#paths.get(holder) ?? []);
    });
    return [...globals.map((name) => `globalThis.${name}`), ...objects];
  }

  #add(path: string, value: unknown): void {
    this.#values.set(path, value);
    if (!this.#paths.has(value)) this.#paths.set(value, path);
  }

  #addWithMembers(path: string, holder: object): void {
    this.#add(path, holder);
    this.#originals.set(holder, ownValues(holder));
    for (const key of Object.getOwnPropertyNames(holder)) {
      const { value } = Object.getOwnPropertyDescriptor(holder, key) ?? {};
      if (key === "prototype" && isObject(value)) this.#addWithMembers(`${path}.prototype`, value);
      else if (key !== "constructor" && (isObject(value) || typeof value === "symbol"))
        this.#add(`${path}.${key}`, value);
    }
  }
}

function ownValues(holder: object): unknown[] {
  return Reflect.ownKeys(holder).map((key) => Object.getOwnPropertyDescriptor(holder, key)?.value);
}
