import type { Intrinsics } from "./intrinsics.js";
import type { Realm } from "./realm.js";
import type { Cell } from "./rewrite/cell.js";
import { HOOKS, LOCK_SLOTS, lockSlot, PREFIX } from "./rewrite/marks.js";

/** A `var` is a property of the global object, as is a "live" import of something that its module goes on assigning. */
export type BindingKind = "let" | "const" | "var" | "live";

export interface Binding {
  name: string;
  kind: BindingKind;
  value: unknown;
}

/** Stands for the value of a global that has a getter, which only guest code may call. */
export const ACCESSOR = Symbol("accessor");

/**
 * A `let` comes into being as it gets its value, so that until then the engine itself refuses to read it. That takes a
 * script, about 0.7 ms, so a cell with more new names than this declares them all at its start.
 */
const SINGLE_DECLARATIONS = 50;

type Access = [read: () => unknown, write: (value: unknown) => void];

/** The top-level names of a context. `let`, `const` and `class` are real global `let`s, and cost nothing to use. */
export class Namespace {
  readonly locks = new Uint16Array(LOCK_SLOTS);
  readonly #lexical = new Set<string>();
  readonly #vars = new Set<string>();
  readonly #live = new Map<string, () => unknown>();
  readonly #constants = new Set<string>();
  /** The declarations that the running cell has yet to reach. */
  #pending: Cell["lexical"] = new Map();
  readonly #access = new Map<string, Access>();
  #builtins = new Map<string, unknown>();
  #staged: unknown[] = [];
  #reported = new Map<string, unknown>();
  readonly #declare: (name: string, value: unknown) => void;

  readonly hooks = {
    /** Assigning to a property initialises that declaration. */
    init: new Proxy(
      {},
      {
        set: (_, name: string, value) => {
          this.#declare(name, value);
          return true;
        },
      },
    ),
    /** The globals as properties, with the checks that the engine would make. */
    ref: new Proxy(
      {},
      {
        get: (_, name: string) => {
          this.#assertInitialised(name);
          return this.#accessTo(name)[0]();
        },
        set: (_, name: string, value) => {
          this.hooks.assertWritable(name);
          this.#accessTo(name)[1](value);
          return true;
        },
      },
    ),
    assertWritable: (name: string): void => {
      this.#assertInitialised(name);
      if (this.#constants.has(name)) throw new TypeError("Assignment to constant variable.");
    },
    hoist: (name: string, value: object): void => {
      Object.defineProperty(value, "name", { value: name });
      this.bind([{ name, kind: "var", value }]);
    },
    staged: (index: number): unknown => this.#staged[index],
  };

  constructor(
    private readonly realm: Realm,
    intrinsics: Intrinsics,
  ) {
    this.#declare = intrinsics.shield((name, value) => {
      this.bind([{ name, kind: this.#pending.get(name)?.constant ? "const" : "let", value }]);
    });
    this.hooks.hoist = intrinsics.shield(this.hooks.hoist);
  }

  /** From here on, whatever appears on the global object is the user's. */
  seal(): void {
    this.#builtins = new Map(Object.keys(this.realm.global).map((name) => [name, this.#ownValue(name)]));
  }

  readonly isConstant = (name: string): boolean => this.#constants.has(name);

  readonly isLocked = (name: string): boolean => this.#constants.has(name) || this.#pending.has(name);

  /** Does what a script does before its first statement. */
  enter({ lexical, vars }: Cell): void {
    const { global } = this.realm;
    for (const name of lexical.keys()) {
      if (Object.getOwnPropertyDescriptor(global, name)?.configurable === false) {
        throw new SyntaxError(`Identifier '${name}' has already been declared`);
      }
    }
    for (const name of vars) {
      const own = Object.getOwnPropertyDescriptor(global, name);
      const value = (this.lookUp(name) ?? own)?.value;
      if (own?.configurable !== false && value !== ACCESSOR) this.bind([{ name, kind: "var", value }]);
    }
    const fresh = [...lexical.keys()].filter((name) => !this.#lexical.has(name));
    if (fresh.length > SINGLE_DECLARATIONS) this.bind(fresh.map((name) => ({ name, kind: "let", value: undefined })));
    this.#pending = new Map(lexical);
    for (const name of lexical.keys()) this.#lock(name, 1);
  }

  /** A declaration that was never reached leaves the name as it was. */
  leave(): void {
    for (const name of this.#pending.keys()) this.#lock(name, -1);
    this.#pending.clear();
  }

  /** Declares names, or declares them again. The value of a "live" one is the function that reads it. */
  bind(bindings: Binding[]): void {
    const { global } = this.realm;
    const fresh: Binding[] = [];
    for (const { name, kind, value } of bindings) {
      if (this.#pending.delete(name)) this.#lock(name, -1);
      if (this.#constants.delete(name)) this.#lock(name, -1);
      if (kind === "const" || kind === "live") {
        this.#constants.add(name);
        this.#lock(name, 1);
      }
      const wasProperty = this.#live.delete(name) || this.#vars.delete(name);
      if (this.#lexical.has(name)) this.#accessTo(name)[1](kind === "live" ? (value as () => unknown)() : value);
      else if (kind === "live") {
        Object.defineProperty(global, name, { get: value as () => unknown, configurable: true, enumerable: false });
        this.#live.set(name, value as () => unknown);
      } else if (kind === "var") {
        Object.defineProperty(global, name, { value, writable: true, configurable: true, enumerable: true });
        this.#vars.add(name);
      } else {
        if (wasProperty) Reflect.deleteProperty(global, name);
        fresh.push({ name, kind, value });
      }
    }
    if (fresh.length === 0) return;
    this.#staged = fresh.map(({ value }) => value);
    this.realm.runScript(`let ${fresh.map(({ name }, index) => `${name}=${HOOKS}.staged(${index})`)}`);
    this.#staged = [];
    for (const { name } of fresh) this.#lexical.add(name);
  }

  /** One of the user's names. Runs no guest code. */
  lookUp(name: string): Binding | undefined {
    if (this.#lexical.has(name)) {
      return { name, kind: this.#constants.has(name) ? "const" : "let", value: this.#accessTo(name)[0]() };
    }
    if (!Object.hasOwn(this.realm.global, name)) return;
    const read = this.#live.get(name);
    if (read) return { name, kind: "live", value: read() };
    const value = this.#ownValue(name);
    const isBuiltin = this.#builtins.has(name) && Object.is(this.#builtins.get(name), value);
    return isBuiltin && !this.#vars.has(name) ? undefined : { name, kind: "var", value };
  }

  /** The function that a "live" name was bound with. */
  readerOf(name: string): (() => unknown) | undefined {
    return this.#live.get(name);
  }

  /** All of the user's names, those assigned with no declaration included. Runs no guest code. */
  list(): Binding[] {
    const names = new Set([...Object.keys(this.realm.global), ...this.#live.keys(), ...this.#lexical]);
    return [...names].flatMap((name) => this.lookUp(name) ?? []);
  }

  /** How the names differ from when this was last called. */
  takeChanges(): { bound: string[]; deleted: string[] } {
    const before = this.#reported;
    const now = new Map(this.list().map(({ name, value }) => [name, value]));
    this.#reported = now;
    return {
      bound: [...now.keys()].filter((name) => !before.has(name) || !Object.is(before.get(name), now.get(name))),
      deleted: [...before.keys()].filter((name) => !now.has(name)),
    };
  }

  #ownValue(name: string): unknown {
    const own = Object.getOwnPropertyDescriptor(this.realm.global, name);
    return own && "get" in own ? ACCESSOR : own?.value;
  }

  #lock(name: string, change: 1 | -1): void {
    const slot = lockSlot(name);
    this.locks[slot] = (this.locks[slot] ?? 0) + change;
  }

  #assertInitialised(name: string): void {
    if (this.#pending.has(name)) throw new ReferenceError(`Cannot access '${name}' before initialization`);
  }

  #accessTo(name: string): Access {
    let access = this.#access.get(name);
    if (!access) {
      access = this.realm.evaluate(`[()=>${name},${PREFIX}value=>{${name}=${PREFIX}value}]`) as Access;
      this.#access.set(name, access);
    }
    return access;
  }
}
