import type { PyodideModule } from "./types.js";

/** Pyodide fills the first slots of each table itself. */
const FIRST_INTERNED = 7;
const DEDUPLICATION_SLOT = 6;

/**
 * One saved reference: null for an empty slot, a path from one of the roots, an error, or a loss. "lost before" marks a
 * loss that has already been reported.
 */
type Slot = null | "lost" | "lost before" | string[] | PlainError;
type PlainError = { type: keyof typeof errorTypes; message: string; stack?: string };

/**
 * Errors of these types are saved by value. Python keeps its last exception, so any error from JavaScript would
 * otherwise be reported as a lost object.
 */
const errorTypes = { Error, RangeError, ReferenceError, SyntaxError, TypeError };

/** `contextlib` sets `__traceback__` on any error that passes through it. */
const ENGINE_ERROR_KEYS = ["stack", "__traceback__", ...Reflect.ownKeys(new Error("any"))];

export interface SavedReferences {
  slots: Slot[];
  interned: string[];
}

/**
 * The JavaScript objects that Python holds, which the heap knows only by slot number. Those that every worker has, such
 * as `fetch`, are found again by path. Any other comes back as a stand-in that throws when it is touched.
 */
export class References {
  /**
   * The stand-ins for lost objects. The value is true if this restore lost the object, and false if an earlier one did.
   */
  readonly #standIns = new Map<unknown, boolean>();
  #paths: Map<unknown, string[]> | undefined;

  constructor(private readonly module: PyodideModule) {}

  get anyLost(): boolean {
    return [...this.#standIns.values()].includes(true);
  }

  isLost(value: unknown): boolean {
    return this.#standIns.get(value) === true;
  }

  save(bridge: object): SavedReferences {
    const roots = this.#roots(bridge);
    const rootPaths = new Map(Object.entries(roots).map(([name, root]) => [root as unknown, [name]]));
    const slots = readTable(this.module.__hiwire_get, 0).map((value, index): Slot => {
      if (value === null || index === DEDUPLICATION_SLOT) return null;
      if (rootPaths.has(value)) return rootPaths.get(value) ?? null;
      if (this.#standIns.has(value)) return "lost before";
      this.#paths ??= indexPaths(roots);
      return this.#paths.get(value) ?? asPlainError(value) ?? "lost";
    });
    return { slots, interned: readTable(this.module.__hiwire_immortal_get, FIRST_INTERNED) as string[] };
  }

  /** Gives the table its old length, so that Python can run before `restore`. */
  reserve({ slots }: SavedReferences): void {
    for (const index of slots.keys()) this.module.__hiwire_set(index, null);
  }

  restore({ slots }: SavedReferences, bridge: object): void {
    const roots = this.#roots(bridge);
    for (const [index, slot] of slots.entries()) {
      if (slot === null) continue;
      const found = typeof slot === "string" ? undefined : revive(slot, roots);
      this.module.__hiwire_set(index, found ?? this.#standIn(slot !== "lost before"));
    }
    this.module.__hiwire_set(DEDUPLICATION_SLOT, new Map());
  }

  #roots(bridge: object): Record<string, object> {
    const { API } = this.module;
    return { bridge, api: API, pyodide: API.public_api, schedule: API.scheduleCallback as object, js: globalThis };
  }

  #standIn(isNews: boolean): object {
    const refuse = () => {
      throw new Error("This JavaScript object was lost when the context was restored: make it again");
    };
    const standIn = new Proxy(() => {}, new Proxy({}, { get: () => refuse }));
    this.#standIns.set(standIn, isNews);
    return standIn;
  }
}

function asPlainError(value: unknown): PlainError | undefined {
  if (!(value instanceof Error) || Reflect.ownKeys(value).some((key) => !ENGINE_ERROR_KEYS.includes(key))) return;
  const types = Object.keys(errorTypes) as PlainError["type"][];
  const type = types.find((it) => errorTypes[it].prototype === Object.getPrototypeOf(value));
  return type && { type, message: value.message, stack: value.stack };
}

function revive(slot: string[] | PlainError, roots: object): unknown {
  if (Array.isArray(slot)) return slot.reduce<unknown>((at, key) => Object(at)[key], roots);
  const stack = { value: slot.stack, writable: true, configurable: true };
  return Object.defineProperty(new errorTypes[slot.type](slot.message), "stack", stack);
}

/** Reads entries until `get` traps, which is the only way to find the end of a table that is not exported. */
function readTable(get: (index: number) => unknown, from: number): unknown[] {
  const values = [];
  try {
    for (;;) values.push(get(from + values.length));
  } catch {
    return values;
  }
}

/** Finds the members of the roots, and the methods of the global ones. */
function indexPaths(roots: Record<string, object>): Map<unknown, string[]> {
  const paths = new Map<unknown, string[]>();
  const add = (value: unknown, path: string[]) => paths.has(value) || paths.set(value, path);
  const globals = members(globalThis).filter(([, value]) => isBuiltIn(value));
  for (const [name, root] of Object.entries(roots)) {
    for (const [key, value] of root === globalThis ? globals : members(root)) add(value, [name, key]);
  }
  for (const [name, owner] of globals) {
    for (const [key, value] of members(owner)) {
      if (typeof value === "function" && isBuiltIn(value)) add(value, ["js", name, key]);
    }
  }
  return paths;
}

function members(owner: object): [string, object][] {
  const found: [string, object][] = [];
  for (let level = owner; level && level !== Function.prototype; level = Object.getPrototypeOf(level)) {
    for (const key of Object.getOwnPropertyNames(level)) {
      try {
        const value = Reflect.get(owner, key);
        if (Object(value) === value) found.push([key, value]);
      } catch {
        // Storage and the like throw in a sandboxed frame.
      }
    }
  }
  return found;
}

/** Whether the browser made the value. One that guest code put in a global will not be there in the next worker. */
function isBuiltIn(value: object): boolean {
  if (typeof value !== "function") return Symbol.toStringTag in value;
  return /\[native code\]\s*\}$/.test(Function.prototype.toString.call(value));
}
