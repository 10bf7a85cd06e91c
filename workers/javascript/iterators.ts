// The items of a Map's or Set's iterator cannot be read without using it up. So an iterator that a cell keeps or prints
// is made to forward to another, which can be read to its end and replaced by a new one at the same place.

import { type InspectOptions, inspect } from "node-inspect-extracted";
import { findProperty, isObject, isProxy } from "./inspect.js";
import { braced } from "./promise-states.js";
import { defineBuiltin } from "./realm.js";

interface Trace {
  inner: Iterator<unknown>;
  isDone: boolean;
  label: string;
  restart(): Iterator<unknown>;
  size(): number;
}

const traces = new WeakMap<object, Trace>();

const KINDS = [Map, Set].map((maker) => {
  const natives = Object.getOwnPropertyDescriptors(maker.prototype);
  const prototype = Object.getPrototypeOf(new (maker as MapConstructor)().keys());
  const { next } = prototype;
  const forwarding = Object.create(prototype);
  const methods = {
    next(this: object) {
      const trace = traces.get(this);
      const step = Reflect.apply(next, trace?.inner ?? this, []) as IteratorResult<unknown>;
      if (trace && step.done) trace.isDone = true;
      return step;
    },
  };
  defineBuiltin(forwarding, "next", methods.next);
  return { name: maker.name, natives, prototype, forwarding };
});

let kept: unknown;

/** Rewritten code passes the result of `root.….keys()`, `values()` or `entries()` through `trace`. */
export const iteratorHooks = {
  trace,
  /** Holds a root that cannot be evaluated twice. */
  keep(root: unknown): unknown {
    kept = root;
    return root;
  },
  kept(): unknown {
    const root = kept;
    kept = undefined;
    return root;
  },
};

function trace(iterator: unknown, root: unknown, ...path: string[]): unknown {
  const prototype = isObject(iterator) && !isProxy(iterator) && Object.getPrototypeOf(iterator);
  const kind = prototype === KINDS[0]?.prototype ? KINDS[0] : KINDS[1];
  if (!kind || kind.prototype !== prototype) return iterator;
  let source: unknown;
  let method = root;
  for (let at = 0; at < path.length; at++) {
    source = method;
    method = isObject(source) ? findProperty(source, path[at] as string)?.value : undefined;
  }
  const name = path[path.length - 1] as string;
  if (method !== kind.natives[name]?.value) return iterator;

  const restart = () => Reflect.apply(method as () => Iterator<unknown>, source, []);
  const size = () => kind.natives.size?.get?.call(source) ?? 0;
  const label = `[${kind.name} ${name === "entries" ? "Entries" : "Iterator"}] `;
  traces.set(iterator as object, { inner: restart(), isDone: false, label, restart, size });
  return Object.setPrototypeOf(iterator, kind.forwarding);
}

/** Teaches `inspect` to show the items that an iterator has left. */
export function installIterators(): void {
  for (const { name, prototype } of KINDS) {
    defineBuiltin(prototype, inspect.custom, function (this: object, depth: number | null, options: InspectOptions) {
      const traced = traces.get(this);
      if (depth !== null && depth < 0) return `[Object [${name} Iterator]]`;
      if (!traced) return `[${name} Iterator] { <items unknown> }`;
      const items = peek(traced);
      const shown = items.slice(0, options.maxArrayLength ?? Infinity);
      // The pair of an entry does not count as a level.
      const itemDepth = depth === null || traced.label.includes("Entries") ? depth : depth - 1;
      const texts = shown.map((item) => inspect(item, { ...options, depth: itemDepth }));
      const more = items.length - shown.length;
      if (more > 0) texts.push(`... ${more} more item${more > 1 ? "s" : ""}`);
      return braced(traced.label, texts);
    });
  }
}

function peek(traced: Trace): unknown[] {
  if (traced.isDone) return [];
  const items = [...(traced.inner as IterableIterator<unknown>)];
  traced.inner = traced.restart();
  for (let passed = traced.size() - items.length; passed > 0; passed--) traced.inner.next();
  return items;
}
