import { PROBE_ARITY } from "../rewrite/marks.js";
import type { Portable } from "../rewrite/portable.js";

interface Field {
  get(holder: object): unknown;
  set(holder: object, value: unknown): void;
}

/** What a class registers about itself. See rewrite/probes.ts. */
export interface ClassAccess {
  reveal(): void;
  /** Whether the class has given the object its private members. It is absent if instances get none. */
  has: ((value: object) => boolean) | undefined;
  fields: Field[];
  statics: Field[];
  /** The values of its computed keys. */
  keys: unknown[];
  isDerived: boolean;
}

/** What a closure captured. */
export interface Scope {
  /** Tells the class whose private names it uses, if it uses any. */
  isHome: ((maker: object) => boolean) | undefined;
  self: unknown;
  boxes: Box[];
}

type Box = Record<string, unknown>;

const { splice } = Array.prototype;
const { then } = Promise.prototype;
const nextOf = (maker: object) => Object.getPrototypeOf(maker).prototype.next;
const [generatorNext, asyncGeneratorNext] = [nextOf(function* () {}), nextOf(async function* () {})];

function* fillers() {
  for (let count = 0; count < PROBE_ARITY; count++) yield FILLER;
}

/** An argument that matches any pattern and has every property, so that no parameter's default is evaluated. */
const FILLER: object = new Proxy({}, { get: (_, key) => (key === Symbol.iterator ? fillers : FILLER) });
const ARGUMENTS = [...fillers()];

/** Reads closures and private fields for a checkpoint, through the code that the rewrite put inside them. */
export class Prober {
  /** Not zero while a probe is under way. */
  readonly flag = new Uint8Array(1);
  readonly #classes = new WeakMap<object, ClassAccess>();
  readonly #evaluators = new WeakMap<object, (code: string) => unknown>();
  readonly #boxes = new WeakSet<object>();
  /** The probes that may have left a box in a variable. */
  readonly #opened: (() => void)[] = [];
  /** The computed keys of the classes that are being defined. */
  readonly #keys: unknown[] = [];
  #isClosing = false;
  #revealed: unknown[] | undefined;

  readonly hooks = {
    expose: (maker: object, access: ClassAccess): void => void this.#classes.set(maker, access),
    open: (maker: object, evaluate: (code: string) => unknown): void => void this.#evaluators.set(maker, evaluate),
    key: (value: unknown): unknown => {
      this.#keys[this.#keys.length] = value;
      return value;
    },
    takeKeys: (count: number): unknown[] => Reflect.apply(splice, this.#keys, [this.#keys.length - count]),
    reveal: (...values: unknown[]): void => {
      this.#revealed = values;
    },
    swap: (value: unknown, name: string): unknown => {
      if (this.#boxes.has(value as object)) return this.#isClosing ? (value as Box)[name] : value;
      return this.#isClosing ? value : this.#box(name, value);
    },
  };

  accessTo(maker: object): ClassAccess | undefined {
    return this.#classes.get(maker);
  }

  /** Evaluates code where the private names of a rebuilt class are in scope. */
  evaluateInside(maker: object, code: string): unknown {
    return this.#evaluators.get(maker)?.(code);
  }

  /**
   * Gives what a closure captured, with a box for each of the variables. A shared variable holds its own box until
   * `close`, which is how the next closure that uses it comes to the same one. No guest code may run until then.
   */
  open(closure: object, { form, isAsync, isGenerator, captures }: Portable): Scope {
    const probe = () => {
      if (form === "class") return this.#classes.get(closure)?.reveal();
      let result = Reflect.apply(closure as () => unknown, undefined, ARGUMENTS);
      if (isGenerator) result = Reflect.apply(isAsync ? asyncGeneratorNext : generatorNext, result, []);
      // A variable that has no value yet makes the probe throw, which is no rejection to report.
      if (isAsync) then.call(result, undefined, () => {});
    };
    if (captures.shared.length > 0) this.#opened.push(probe);
    this.#revealed = undefined;
    this.#probing(probe);
    const [isHome, self, ...values] = this.#takeRevealed();
    const boxOf = (name: string, at: number) =>
      captures.shared.includes(name) ? (values[at] as Box) : this.#box(name, values[at]);
    return { isHome: isHome as Scope["isHome"], self, boxes: captures.names.map(boxOf) };
  }

  /** Gives every variable its value back. */
  close(): void {
    this.#isClosing = true;
    for (const probe of this.#opened.splice(0)) {
      try {
        this.#probing(probe);
      } catch {
        // It fails at the same variable as before, and so has undone all that it did.
      }
    }
    this.#isClosing = false;
    this.#revealed = undefined;
  }

  /** Makes an object that has the private members of these rebuilt classes, parents first, and no properties. */
  blankInstance(makers: object[], makePlain: () => object): object {
    let instance: object | undefined;
    for (const maker of makers) {
      const parent = Object.getPrototypeOf(maker);
      if (this.#classes.get(maker)?.isDerived) {
        const target = instance ?? makePlain();
        // A class adds its members to whatever its parent's constructor returns.
        Object.setPrototypeOf(maker, new Proxy(Object, { construct: () => target }));
      } else if (instance) throw new TypeError("An object cannot belong to two base classes");
      try {
        instance = this.#probing(() => Reflect.construct(maker as () => object, ARGUMENTS) as object);
      } finally {
        Object.setPrototypeOf(maker, parent);
      }
    }
    instance ??= makePlain();
    for (const key of Reflect.ownKeys(instance)) Reflect.deleteProperty(instance, key);
    return instance;
  }

  #takeRevealed(): unknown[] {
    if (!this.#revealed) throw new TypeError("A closure whose variables have no value yet cannot be saved");
    return this.#revealed;
  }

  #box(name: string, value: unknown): Box {
    const box = { __proto__: null, [name]: value };
    this.#boxes.add(box);
    return box;
  }

  #probing<T>(work: () => T): T {
    this.flag[0] = 1;
    try {
      return work();
    } finally {
      this.flag[0] = 0;
    }
  }
}
