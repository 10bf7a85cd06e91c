import { FUEL, HOOKS, LOCKS, PROBING } from "./rewrite/marks.js";

/** The global scope that cells run in. */
export interface Realm {
  global: object;
  /** Indirect `eval`. */
  evaluate(code: string): unknown;
  /** Runs a classic script, the only kind of code whose `let` declares a global. */
  runScript(code: string): void;
}

export function workerRealm(): Realm {
  const { eval: evaluate, importScripts } = globalThis;
  return {
    global: globalThis,
    evaluate: (code) => evaluate(code),
    runScript: (code) => importScripts(`data:text/javascript;charset=utf-8,${encodeURIComponent(code)}`),
  };
}

/** Gives rewritten code what it calls and reads, as constants: no cell can replace them, and optimisers fold them. */
export function exposeHooks(
  realm: Realm,
  hooks: object,
  fuel: Int32Array,
  locks: Uint16Array,
  probing: Uint8Array,
): void {
  Reflect.set(realm.global, "sandtabHooks", [hooks, fuel, locks, probing]);
  realm.runScript(`const[${HOOKS},${FUEL},${LOCKS},${PROBING}]=sandtabHooks;delete globalThis.sandtabHooks`);
}

/** Defines a global as the platform's own are defined: replaceable, and not listed. */
export function defineBuiltin(holder: object, name: PropertyKey, value: unknown): void {
  Object.defineProperty(holder, name, { value, writable: true, configurable: true, enumerable: false });
}
