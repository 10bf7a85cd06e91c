// A promise's state can be learnt only by listening to it, a microtask later. So a promise is printed with a gap, and
// the text is held until the gap is filled.

import { type InspectOptions, inspect } from "node-inspect-extracted";
import { typeOf } from "./inspect.js";
import { defineBuiltin } from "./realm.js";

interface Watch {
  outcome?: { value: unknown; isRejected: boolean };
  /** Whether the outcome has been printed. */
  isShown?: boolean;
}

const { then } = Promise.prototype;
/** Two noncharacters round an index, as long as "<pending>" so that the layout suits that. */
const GAP = /\{ \uFDD0(\d{7})\uFDD1 \}/g;
const UNKNOWN = "<state unknown>";
/** Promises in the values of promises are followed this far. */
const MAX_ROUNDS = 4;

const watches = new WeakMap<object, Watch>();
const handled = new WeakSet<object>();
/** What fills each gap of the text that is being made. */
let fillers: (() => string)[] | undefined;

/** Text with gaps. `fill` must be called a microtask after the text was made, and may leave new gaps. */
export class Unfinished {
  text: string;
  #fillers: (() => string)[] = [];
  #rounds = 0;

  constructor(make: () => string) {
    this.text = this.#collecting(make);
  }

  get hasGaps(): boolean {
    return this.#fillers.length > 0;
  }

  fill(): void {
    const given = this.#fillers;
    this.#fillers = [];
    const replace = () => this.#replaceGaps((index) => given[index]?.());
    this.text = ++this.#rounds < MAX_ROUNDS ? this.#collecting(replace) : replace();
  }

  /** For text that cannot wait. */
  abandon(): void {
    this.#fillers = [];
    this.text = this.#replaceGaps(() => UNKNOWN);
  }

  #replaceGaps(stateAt: (index: number) => string | undefined): string {
    return this.text.replace(GAP, (gap, index, at: number, text: string) => {
      const state = stateAt(Number(index));
      const indent = /^ */.exec(text.slice(text.lastIndexOf("\n", at) + 1, at));
      return state === undefined ? gap : braced("", [state]).replaceAll("\n", `\n${indent}`);
    });
  }

  #collecting(make: () => string): string {
    const outer = fillers;
    fillers = this.#fillers;
    try {
      return make();
    } finally {
      fillers = outer;
    }
  }
}

/** Lays items out between braces as Node does: on one line if they fit, and else one to a line. */
export function braced(label: string, items: string[]): string {
  const line = `${label}{ ${items.join(", ")} }`;
  if (line.length <= 72 && !line.includes("\n")) return line;
  return `${label}{\n  ${items.map((item) => item.replaceAll("\n", "\n  ")).join(",\n  ")}\n}`;
}

/** Teaches `inspect` to show a promise's state. Outside an `Unfinished`, it knows only what it has seen before. */
export function installPromiseStates(): void {
  defineBuiltin(
    Promise.prototype,
    inspect.custom,
    function (this: object, depth: number | null, options: InspectOptions) {
      // A prototype, or a promise with a constructor of its own, is left as it is.
      if (Object.hasOwn(this, "constructor") && !watches.has(this)) return this;
      const name = typeOf(Object.getPrototypeOf(this));
      if (depth !== null && depth < 0) return `[${name}]`;
      const label = name === "Promise" ? "Promise " : `${name} [Promise] `;
      const state = () => stateOf(watches.get(this), { ...options, depth: depth === null ? null : depth - 1 });
      if (!fillers || watches.get(this)?.outcome) return braced(label, [state()]);
      if (!watches.has(this) && !watch(this)) return this;
      return `${label}{ \uFDD0${String(fillers.push(state) - 1).padStart(7, "0")}\uFDD1 }`;
    },
  );
  const noting = new Proxy(Promise.prototype.catch, {
    apply(native, promise, args) {
      const derived = Reflect.apply(native, promise, args);
      if (typeof promise === "object") handled.add(promise);
      return derived;
    },
  });
  defineBuiltin(Promise.prototype, "catch", noting);
}

function stateOf(watched: Watch | undefined, options: InspectOptions): string {
  if (!watched) return UNKNOWN;
  if (!watched.outcome) return "<pending>";
  const { value, isRejected } = watched.outcome;
  watched.isShown = true;
  try {
    return (isRejected ? "<rejected> " : "") + inspect(value, options);
  } catch {
    return `[${typeOf(value)}]`;
  }
}

/**
 * Listening counts as handling a rejection, so one that nobody sees or handles is passed on. `await` and `then` both
 * read a promise's `constructor`, which is how later handlers are noticed. Returns false for what is no promise.
 */
function watch(promise: object): boolean {
  const watched: Watch = {};
  const settle = async (value: unknown, isRejected: boolean) => {
    watched.outcome = { value, isRejected };
    // The text that is waiting for this outcome is filled first.
    await undefined;
    Reflect.deleteProperty(promise, "constructor");
    if (isRejected && !watched.isShown && !handled.has(promise)) throw value;
  };
  // With no constructor, `then` runs none of a subclass's code.
  Reflect.defineProperty(promise, "constructor", { value: undefined, configurable: true });
  try {
    Reflect.apply(then, promise, [(value: unknown) => settle(value, false), (value: unknown) => settle(value, true)]);
  } catch {
    Reflect.deleteProperty(promise, "constructor");
    return false;
  }
  const get = () => {
    handled.add(promise);
    return Object.getPrototypeOf(promise).constructor;
  };
  Reflect.defineProperty(promise, "constructor", { get, configurable: true });
  watches.set(promise, watched);
  return true;
}
