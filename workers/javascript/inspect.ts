import { inspect, Proxy as RecordedProxy } from "node-inspect-extracted";
import type { RunError } from "../../src/protocol/kernel.js";
import { limits } from "../../src/protocol/limits.js";
import { defineBuiltin } from "./realm.js";
import { withoutHelpers } from "./rewrite/marks.js";

const recorded = RecordedProxy as unknown as ProxyConstructor & { getProxyDetails(value: unknown): unknown };

/** Records each proxy that a guest makes, so that looking at a value need never enter a trap. */
export function installProxy(): void {
  const replacement = new Proxy(Proxy, { construct: (_, [target, handler]) => new recorded(target, handler) });
  const revocable = Proxy.revocable;
  defineBuiltin(Proxy, "revocable", new Proxy(revocable, { apply: (_, __, [a, b]) => recorded.revocable(a, b) }));
  defineBuiltin(globalThis, "Proxy", replacement);
}

export function isProxy(value: unknown): boolean {
  return recorded.getProxyDetails(value) !== undefined;
}

export function isObject(value: unknown): value is object {
  return (typeof value === "object" && value !== null) || typeof value === "function";
}

/** The object and those that it inherits from, as far as the first proxy. */
export function chainOf(value: object | null): object[] {
  const chain: object[] = [];
  for (let link = value; link && !isProxy(link); link = Object.getPrototypeOf(link)) chain.push(link);
  return chain;
}

/** A property's descriptor, own or inherited. Runs no guest code. */
export function findProperty(value: object, key: PropertyKey): PropertyDescriptor | undefined {
  const holder = chainOf(value).find((link) => Object.hasOwn(link, key));
  return holder && Object.getOwnPropertyDescriptor(holder, key);
}

/** The name of a value's type, such as "number", "Map" or "Point". It runs no guest code. */
export function typeOf(value: unknown): string {
  if (value === null) return "null";
  if (typeof value !== "object") return typeof value;
  if (isProxy(value)) return "Proxy";
  const maker = findProperty(value, "constructor")?.value;
  const name = isObject(maker) && findProperty(maker, "name")?.value;
  const found = name || findProperty(value, Symbol.toStringTag)?.value;
  return typeof found === "string" ? found : "Object";
}

export function inherits(value: unknown, prototype: object): boolean {
  return isObject(value) && chainOf(value).indexOf(prototype) > 0;
}

/** Describes whatever guest code threw, Error or not. It never throws itself. */
export function describeError(thrown: unknown): RunError {
  const cut = (text: string) => withoutHelpers(text).slice(0, limits.errorChars);
  try {
    if (!inherits(thrown, Error.prototype)) {
      const shown = inspect(thrown);
      const message = cut(typeof thrown === "string" ? thrown : shown);
      return { name: "Error", message, traceback: cut(`Uncaught ${shown}`) };
    }
    const { name, message } = thrown as Error;
    // Node brackets an error that has no frames, and a name that differs from its class's. Both pairs are removed.
    const traceback = inspect(thrown)
      .replace(/^\[(.*?)\]( \{\s.*)?$/s, "$1$2")
      .replace(/^Error \[(.*?)\]/, "$1");
    return { name: cut(String(name)), message: cut(String(message)), traceback: cut(traceback) };
  } catch {
    const message = `${typeOf(thrown)} that cannot be shown`;
    return { name: "Error", message, traceback: `Uncaught ${message}` };
  }
}
