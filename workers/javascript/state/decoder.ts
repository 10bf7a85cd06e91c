import { rewrittenText } from "../dynamic-code.js";
import { originalText } from "../rewrite/marks.js";
import type { Portable } from "../rewrite/portable.js";
import { rewritePortable } from "../rewrite/rebuild.js";
import type { Scripts } from "../scripts.js";
import type { Builtins } from "./builtins.js";
import type { ImportPath } from "./encoder.js";
import { ACCESSOR_PAIR, CONFIGURABLE, ENUMERABLE, type Node, referenceOf, type Value, WRITABLE } from "./graph.js";
import type { Image } from "./image.js";
import type { Prober } from "./prober.js";
import { makeSlots } from "./slots.js";

type Factory = (this: unknown, parent: unknown, keys: unknown[], ...boxes: unknown[]) => object;

/**
 * Rebuilds the values of a graph without running guest code. It creates every node empty and then fills it, so that
 * cycles work.
 */
export class Decoder {
  readonly #nodes: Node[];
  readonly #made: unknown[] = [];
  readonly #failed = new Set<number>();
  /** By text, and then by the class whose private names the text uses. */
  readonly #factories = new Map<Portable, Map<object | null, Factory>>();

  /** `imported` fetches a module's export, and throws if that has changed since it was saved. */
  constructor(
    private readonly image: Image,
    private readonly builtins: Builtins,
    private readonly scripts: Scripts,
    private readonly prober: Prober,
    private readonly imported: (path: ImportPath) => unknown,
  ) {
    this.#nodes = image.contents.nodes;
    this.#forEachNode((_, id) => this.valueOf([id]));
    this.#forEachNode((node, id) => this.#fill(this.#made[id] as object, node));
    if (this.#failed.size > 0) this.#spreadFailures();
  }

  /** Whether the value, and all that it reaches, came back. */
  isWhole(value: Value): boolean {
    return !this.#failed.has(referenceOf(value) ?? -1);
  }

  valueOf(value: Value | undefined): unknown {
    if (!Array.isArray(value)) return value;
    if (value.length === 2) {
      return value[0] === "undefined" ? undefined : (value[0] === "number" ? Number : BigInt)(value[1]);
    }
    const [id] = value;
    if (!(id in this.#made)) this.#made[id] = this.#make(this.#nodes[id] as Node);
    return this.#made[id];
  }

  #forEachNode(work: (node: Node, id: number) => void): void {
    this.#nodes.forEach((node, id) => {
      try {
        if (!this.#failed.has(id)) work(node, id);
      } catch {
        this.#failed.add(id);
      }
    });
  }

  #make({ k: kind, a: given = [], c: classes }: Node): unknown {
    const args = given.map((it) => this.valueOf(it));
    switch (kind) {
      case "builtin":
        return this.builtins.get(args[0] as string);
      case "import":
        return this.imported(args as ImportPath);
      case "symbol":
        return args[1] ? Symbol.for(args[0] as string) : Symbol((args[0] as string | null) ?? undefined);
      case "text":
        return JSON.parse(args[0] as string);
      case "function":
        return this.#makeFunction(args);
      case "prototype":
        return (args[0] as { prototype: object }).prototype;
      case "member": {
        const [holder, key, part, text] = args as [object, PropertyKey, "value" | "get" | "set", string];
        const member = Object.getOwnPropertyDescriptor(holder, key)?.[part];
        if (originalText(rewrittenText(member)) !== text) throw new Error("The method was not the class's own");
        return member;
      }
      default: {
        const make = () => makeSlots(kind, args, this.image.binary, this.builtins);
        return classes ? this.prober.blankInstance(this.#objectsOf(classes), make) : make();
      }
    }
  }

  #objectsOf(references: Value[]): object[] {
    return references.map((it) => this.valueOf(it) as object);
  }

  /** `args` are the text, a class's parent, how many computed keys it has and each of those, and what was captured. */
  #makeFunction(args: unknown[]): unknown {
    const [portable, parent, keyCount] = args.splice(0, 3) as [Portable, unknown, number];
    const keys = args.splice(0, keyCount);
    const [home = null, self, ...boxes] = args as [object | null, unknown];
    const factories = this.#factories.get(portable) ?? new Map<object | null, Factory>();
    this.#factories.set(portable, factories);
    const factory = factories.get(home) ?? this.#makeFactory(portable, home);
    factories.set(home, factory);
    const made = factory.call(portable.captures.usesThis ? self : globalThis, parent, keys, ...boxes);
    if (portable.form !== "method") return made;
    const { value, get, set } = Object.getOwnPropertyDescriptor(made, Reflect.ownKeys(made)[0] ?? "") ?? {};
    return value ?? get ?? set;
  }

  #makeFactory(portable: Portable, home: object | null): Factory {
    const { code, origin } = rewritePortable(portable);
    if (!home) return this.scripts.evaluate(code, origin, true) as Factory;
    return this.prober.evaluateInside(home, this.scripts.register(code, origin, true)) as Factory;
  }

  #fillPrivateFields(target: object, { c: classes, v: values = [] }: Node): void {
    const fields = classes
      ? this.#objectsOf(classes).flatMap((maker) => this.prober.accessTo(maker)?.fields ?? [])
      : (this.prober.accessTo(target)?.statics ?? []);
    for (const [at, { set }] of fields.entries()) set(target, this.valueOf(values[at]));
  }

  #fill(target: object, node: Node): void {
    const { k: kind, i: given = [], p: properties = [], o: prototype, x: isClosed } = node;
    if (node.v) this.#fillPrivateFields(target, node);
    const items = given.map((it) => this.valueOf(it));
    if (kind === "array") for (const item of items) (target as unknown[]).push(item);
    if (kind === "set") for (const item of items) (target as Set<unknown>).add(item);
    if (kind === "map") {
      for (let at = 0; at < items.length; at += 2) (target as Map<unknown, unknown>).set(items[at], items[at + 1]);
    }

    const isMadeWithKeys = properties.length > 0 && (kind === "function" || kind === "prototype" || kind === "error");
    // These are created with properties. Removing them first restores exactly the saved ones, in their order.
    if (isMadeWithKeys) for (const key of Reflect.ownKeys(target)) Reflect.deleteProperty(target, key);
    for (let at = 0; at < properties.length; ) {
      const key = this.valueOf(properties[at++]) as PropertyKey;
      const flags = properties[at++] as number;
      const own: PropertyDescriptor = {
        enumerable: (flags & ENUMERABLE) > 0,
        configurable: (flags & CONFIGURABLE) > 0,
      };
      if (flags & ACCESSOR_PAIR) {
        Object.assign(own, { get: this.valueOf(properties[at++]), set: this.valueOf(properties[at++]) });
      } else {
        Object.assign(own, { value: this.valueOf(properties[at++]), writable: (flags & WRITABLE) > 0 });
      }
      Object.defineProperty(target, key, own);
    }
    if (prototype !== undefined) Object.setPrototypeOf(target, this.valueOf(prototype) as object | null);
    if (isClosed) Object.preventExtensions(target);
  }

  /** Marks as failed every node that refers, however indirectly, to one that could not be rebuilt. */
  #spreadFailures(): void {
    const referrers = this.#nodes.map((): number[] => []);
    this.#nodes.forEach(({ a = [], i = [], p = [], c = [], v = [], o }, id) => {
      for (const value of [...a, ...i, ...p, ...c, ...v, o]) referrers[referenceOf(value) ?? -1]?.push(id);
    });
    for (const id of this.#failed) for (const referrer of referrers[id] ?? []) this.#failed.add(referrer);
  }
}
