import { rewrittenText } from "../dynamic-code.js";
import { chainOf, isObject, isProxy } from "../inspect.js";
import { originalText } from "../rewrite/marks.js";
import { isClosure, type Portable, readPortable } from "../rewrite/portable.js";
import { inheritedStackOf } from "../stacks.js";
import type { Builtins } from "./builtins.js";
import { ACCESSOR_PAIR, CONFIGURABLE, ENUMERABLE, type Node, type Value, WRITABLE } from "./graph.js";
import type { Prober } from "./prober.js";
import { readSlots, typedLength } from "./slots.js";

/** How to get a value from a module: its specifier, the export unless it is the whole module, and a fingerprint. */
export type ImportPath = [specifier: string, name: string | null, fingerprint: number];

/** A longer typed array is saved without its named properties, as finding them means listing every index. */
const LISTED_ELEMENTS = 65_536;
/** The least that one value adds to the JSON, for counting against the size limit. */
const VALUE_BYTES = 2;

/** An error's `stack` is an accessor: its own in V8, and inherited in Firefox. */
const OWN_STACK = Object.getOwnPropertyDescriptor(new Error(), "stack")?.get;

export class OverBudget extends Error {}

/** Turns values into a graph. It reads descriptors, built-in slots and probes only, so no guest code runs. */
export class Encoder {
  readonly nodes: Node[] = [];
  readonly binary: BlobPart[] = [];
  #binaryBytes = 0;
  #otherBytes = 0;
  readonly #ids = new Map<unknown, number>();
  readonly #values: unknown[] = [];
  readonly #portables = new Map<string, Portable | undefined>();
  readonly #stampers = new Map<object | null, object[]>();
  readonly #bases = new Map<object, string>();

  /** Without a prober it saves no closure and no private field. Close the prober when all has been added. */
  constructor(
    private readonly builtins: Builtins,
    private readonly importOf: (value: unknown) => (() => ImportPath) | undefined,
    private readonly maxBytes: number,
    private readonly prober?: Prober,
  ) {}

  /** Adds a value with all that it reaches. If any of that cannot be saved, it adds nothing and returns undefined. */
  add(root: unknown): Value | undefined {
    const [count, parts, binaryBytes, otherBytes] = [
      this.nodes.length,
      this.binary.length,
      this.#binaryBytes,
      this.#otherBytes,
    ];
    try {
      const value = this.#refer(root);
      for (let id = count; id < this.#values.length; id++) {
        this.nodes[id] ??= this.#describe(this.#values[id] as object);
      }
      return value;
    } catch (error) {
      if (error instanceof OverBudget) throw error;
      for (const value of this.#values.splice(count)) this.#ids.delete(value);
      this.nodes.length = count;
      this.binary.length = parts;
      [this.#binaryBytes, this.#otherBytes] = [binaryBytes, otherBytes];
    }
  }

  /** Adds an export by name, whatever its value. */
  addImport(path: ImportPath): Value {
    return this.#define({}, { k: "import", a: path });
  }

  #define(value: unknown, node?: Node): [number] {
    const id = this.#values.push(value) - 1;
    this.#ids.set(value, id);
    if (node) this.nodes[id] = node;
    return [id];
  }

  #refer(value: unknown): Value {
    this.#otherBytes += typeof value === "string" ? value.length + VALUE_BYTES : VALUE_BYTES;
    if (this.#otherBytes + this.#binaryBytes > this.maxBytes) throw new OverBudget();
    if (typeof value === "number") {
      return Number.isFinite(value) && !Object.is(value, -0) ? value : ["number", value === 0 ? "-0" : String(value)];
    }
    if (typeof value === "string" || typeof value === "boolean" || value === null) return value;
    if (typeof value === "bigint") return ["bigint", String(value)];
    if (value === undefined) return ["undefined", 0];
    const id = this.#ids.get(value);
    return id === undefined ? this.#define(value) : [id];
  }

  #describe(value: object | symbol): Node {
    const path = this.builtins.pathOf(value);
    if (path) return { k: "builtin", a: [path] };
    const imported = this.importOf(value);
    if (imported) return { k: "import", a: imported() };
    if (typeof value === "symbol") {
      return { k: "symbol", a: [value.description ?? null, Symbol.keyFor(value) !== undefined] };
    }
    if (isProxy(value)) throw new TypeError("A proxy cannot be saved");
    if (typeof value === "function") return this.#describeFunction(value);

    const maker = this.#classOf(value);
    if (maker) {
      const node: Node = { k: "prototype", a: [this.#refer(maker)] };
      return this.importOf(maker) ? node : this.#withProperties(node, value, Reflect.ownKeys(value), maker);
    }
    const prototype: object | null = Object.getPrototypeOf(value);
    const base = this.#baseOf(prototype);
    const node = Array.isArray(value) ? this.#describeArray(value) : this.#describeObject(value, prototype, base);
    return this.#withPrivateFields(node, value, prototype);
  }

  #describeObject(value: object, prototype: object | null, base: string): Node {
    if (!prototype && Object.hasOwn(value, Symbol.toStringTag)) throw new TypeError("An unknown module");

    const { kind, args = [], items, bytes } = readSlots(value, base, this.builtins);
    const node: Node = { k: kind };
    if (bytes) args.unshift(...this.#store(bytes));
    if (args.length > 0) node.a = args.map((it) => this.#refer(it));
    if (items) node.i = items.map((it) => this.#refer(it));
    const elements = kind === "view" && base !== "DataView.prototype" ? typedLength(value) : 0;
    return this.#withProperties(node, value, elements > LISTED_ELEMENTS ? [] : Reflect.ownKeys(value).slice(elements));
  }

  #describeArray(array: unknown[]): Node {
    const keys = Reflect.ownKeys(array);
    const items: Value[] = [];
    // The leading run of ordinary elements is stored as a list. What follows a hole is stored as properties.
    for (let index = 0; keys[index] !== "length"; index++) {
      const own = Object.getOwnPropertyDescriptor(array, index);
      if (!(own?.writable && own.enumerable && own.configurable)) break;
      items.push(this.#refer(own.value));
    }
    return this.#withProperties({ k: "array", i: items }, array, keys.slice(items.length));
  }

  #describeFunction(value: object): Node {
    const portable = this.#portableOf(value);
    if (!portable) throw new TypeError("This function cannot be saved");
    const isClass = portable.form === "class";
    const parent = isClass ? Object.getPrototypeOf(value) : null;
    const { keys: computed = [], statics } = (isClass && this.#prober.accessTo(value)) || {};
    if (computed.some(isObject)) throw new TypeError("A key that is an object would run guest code");
    const captured = isClosure(portable.captures) ? this.#scopeOf(value, portable) : [];
    // Closures that were made from one text share its node.
    const id = this.#ids.get(portable);
    const text =
      id === undefined ? this.#define(portable, { k: "text", a: [this.#refer(JSON.stringify(portable))] }) : [id];
    const args = [parent === Function.prototype ? null : parent, computed.length, ...computed, ...captured].map((it) =>
      this.#refer(it),
    );
    const node: Node = { k: "function", a: [text as Value, ...args] };
    node.v = statics?.map(({ get }) => this.#refer(get(value)));
    const isEngines = (key: PropertyKey) =>
      (key === "prototype" && portable.isGenerator) || (!isClass && (key === "arguments" || key === "caller"));
    const keys = Reflect.ownKeys(value).filter((key) => !isEngines(key));
    return this.#withProperties(node, value, keys, isClass ? value : undefined);
  }

  /** The class whose private names a closure uses, its `this`, and the boxes of its variables. */
  #scopeOf(closure: object, portable: Portable): unknown[] {
    const { isHome, self, boxes } = this.#prober.open(closure, portable);
    if (!isHome) return [null, self, ...boxes];
    // The class is looked for among what the closure holds: itself, a subclass, or an instance.
    const held = [self, ...boxes.flatMap(Object.values)].filter(isObject).flatMap(chainOf);
    const home = held.map((link) => this.#classOf(link) ?? link).find(isHome);
    if (!home) throw new TypeError("A closure whose class is unknown cannot be saved");
    return [home, self, ...boxes];
  }

  get #prober(): Prober {
    if (!this.prober) throw new TypeError("Hidden state cannot be saved");
    return this.prober;
  }

  #withPrivateFields(node: Node, instance: object, prototype: object | null): Node {
    for (const maker of this.#stampersOf(prototype)) {
      const { has, fields = [] } = this.#prober.accessTo(maker) ?? {};
      if (!has?.(instance)) continue;
      node.c = [...(node.c ?? []), this.#refer(maker)];
      node.v = [...(node.v ?? []), ...fields.map(({ get }) => this.#refer(get(instance)))];
    }
    return node;
  }

  /** The classes that give private members to objects with this prototype, parents first. */
  #stampersOf(prototype: object | null): object[] {
    let makers = this.#stampers.get(prototype);
    if (!makers) {
      const classes = chainOf(prototype).flatMap((link) => this.#classOf(link) ?? []);
      makers = classes.filter((maker) => this.prober?.accessTo(maker)?.has).reverse();
      this.#stampers.set(prototype, makers);
    }
    return makers;
  }

  /**
   * Adds `holder`'s properties and prototype to its node. Pass `maker` when `holder` is a class or a class's prototype.
   */
  #withProperties(node: Node, holder: object, keys: PropertyKey[], maker?: object): Node {
    const properties: Value[] = [];
    for (const key of keys) {
      const own = Object.getOwnPropertyDescriptor(holder, key) as PropertyDescriptor;
      const flags = (own.enumerable ? ENUMERABLE : 0) | (own.configurable ? CONFIGURABLE : 0);
      const part = (name: "value" | "get" | "set") =>
        (maker && this.#referToMember(own[name], maker, holder, key, name)) ?? this.#refer(own[name]);
      properties.push(this.#refer(key));
      if ("value" in own) properties.push(flags | (own.writable ? WRITABLE : 0), part("value"));
      else if (node.k === "error" && key === "stack" && own.get === OWN_STACK) {
        properties.push(flags | WRITABLE, this.#refer(OWN_STACK?.call(holder)));
      } else properties.push(flags | ACCESSOR_PAIR, part("get"), part("set"));
    }
    if (node.k === "error" && !keys.includes("stack")) {
      properties.push("stack", WRITABLE | CONFIGURABLE, this.#refer(inheritedStackOf(holder)));
    }
    if (properties.length > 0) node.p = properties;
    const prototype = Object.getPrototypeOf(holder);
    const usual = node.k === "object" ? Object.prototype : node.k === "array" ? Array.prototype : undefined;
    if (prototype !== usual) node.o = this.#refer(prototype);
    if (!Object.isExtensible(holder)) node.x = 1;
    return node;
  }

  /**
   * Saves a method as a reference into its class. It may use `super` or private names, so it cannot be rebuilt alone.
   */
  #referToMember(member: unknown, maker: object, holder: object, key: PropertyKey, part: string): Value | undefined {
    if (typeof member !== "function" || member === maker || this.#ids.has(member) || this.#portableOf(member)) return;
    const text = originalText(rewrittenText(member));
    if (!this.#portableOf(maker)?.text.includes(text)) return;
    const node: Node = { k: "member", a: [holder, key, part, text].map((it) => this.#refer(it)) };
    const reference = this.#define(member, node);
    const added = Reflect.ownKeys(member).filter((it) => it !== "name" && it !== "length" && it !== "prototype");
    this.#withProperties(node, member, added);
    return reference;
  }

  #portableOf(value: object): Portable | undefined {
    const text = rewrittenText(value);
    if (!this.#portables.has(text)) this.#portables.set(text, readPortable(text));
    return this.#portables.get(text);
  }

  /** The class, or imported function, whose prototype this is. */
  #classOf(value: object): object | undefined {
    const maker: unknown = Object.getOwnPropertyDescriptor(value, "constructor")?.value;
    if (!isObject(maker) || isProxy(maker)) return;
    const own = Object.getOwnPropertyDescriptor(maker, "prototype");
    return own?.value === value && (!own.writable || this.importOf(maker)) ? maker : undefined;
  }

  /** The built-in prototype that objects with this one are instances of. Throws if they may have hidden state. */
  #baseOf(prototype: object | null): string {
    if (prototype === null) return "Object.prototype";
    let base = this.#bases.get(prototype) ?? this.builtins.pathOf(prototype);
    if (base) return base;
    const maker = isProxy(prototype) ? prototype : this.#classOf(prototype);
    if (
      maker &&
      !this.builtins.isPlainClass(maker) &&
      (isProxy(maker) || this.#portableOf(maker)?.hidesState !== false)
    ) {
      throw new TypeError("An instance with private state cannot be saved");
    }
    base = this.#baseOf(Object.getPrototypeOf(prototype));
    this.#bases.set(prototype, base);
    return base;
  }

  /** Appends bytes to the image's binary part, and returns their offset and length. */
  #store(bytes: BlobPart): [number, number] {
    const length = bytes instanceof Blob ? bytes.size : (bytes as Uint8Array).length;
    this.binary.push(bytes);
    this.#binaryBytes += length;
    return [this.#binaryBytes - length, length];
  }
}
