// The module "vm". A worker has one realm, so a context has its own variables but shares the language's built-ins.

import type { Child } from "../javascript/modules/parts.js";
import type { VmScript } from "../javascript/modules/vm-script.js";
import { refusal, wrongType } from "../node/errors.js";

type Variables = Record<PropertyKey, unknown>;
type Options = string | { filename?: string; timeout?: number; parsingContext?: object } | undefined;

const LANGUAGE = `AggregateError Array ArrayBuffer AsyncDisposableStack Atomics BigInt BigInt64Array BigUint64Array
  Boolean DataView Date DisposableStack Error EvalError FinalizationRegistry Float16Array Float32Array Float64Array
  Function Infinity Int16Array Int32Array Int8Array Intl Iterator JSON Map Math NaN Number Object Promise Proxy RangeError
  ReferenceError Reflect RegExp Set SharedArrayBuffer String SuppressedError Symbol SyntaxError TypeError URIError
  Uint16Array Uint32Array Uint8Array Uint8ClampedArray WeakMap WeakRef WeakSet WebAssembly decodeURI decodeURIComponent
  encodeURI encodeURIComponent escape eval isFinite isNaN parseFloat parseInt undefined unescape`.split(/\s+/);

const outer = globalThis as Variables;
const copyOf = (object: object) => Object.defineProperties({}, Object.getOwnPropertyDescriptors(object));

class Context {
  /** The `this` of its scripts. */
  readonly #global: Variables;
  readonly #scope: object;
  /** What `let`, `const` and `class` have declared. */
  readonly #lexical: Variables = Object.create(null);

  constructor(private readonly given: Variables) {
    const builtIn: Variables = Object.create(null);
    const holderOf = (key: PropertyKey) => (key in given ? given : builtIn);
    this.#global = new Proxy(given, {
      has: (_, key) => key in given || key in builtIn,
      get: (_, key) => holderOf(key)[key],
      set: (_, key, value) => Reflect.set(given, key, value),
      defineProperty: (_, key, asked) =>
        Reflect.defineProperty(given, key, {
          ...(!(key in given) && key in builtIn && { configurable: true, ...("value" in asked && { writable: true }) }),
          ...asked,
        }),
      ownKeys: () => [...new Set([...Reflect.ownKeys(given), ...Reflect.ownKeys(builtIn)])],
      getOwnPropertyDescriptor: (_, key) => Reflect.getOwnPropertyDescriptor(holderOf(key), key),
    });
    // Tests often replace a function of `Math`, and the next context must not see that.
    const own = { globalThis: this.#global, Math: copyOf(Math), JSON: copyOf(JSON), console: muted(outer.console) };
    const shared = LANGUAGE.filter((name) => name in outer).map((name) => [name, outer[name]]);
    for (const [name, value] of [...shared, ...Object.entries(own)] as [string, unknown][])
      Object.defineProperty(builtIn, name, { value, writable: true, configurable: true });

    // The process's own globals are claimed too, so that they are out of sight.
    const hidden = new Set<PropertyKey>(namesIn(outer));
    const placeOf = (key: PropertyKey) => (key in this.#lexical ? this.#lexical : this.#global);
    this.#scope = new Proxy(Object.create(null), {
      has: (_, key) => key in placeOf(key) || hidden.has(key),
      get: (_, key) => withoutReceiver(key, placeOf(key)[key]),
      set: (_, key, value) => Reflect.set(placeOf(key), key, value),
      deleteProperty: (_, key) => Reflect.deleteProperty(given, key),
    });
  }

  run({ names, functions, lexical, run }: VmScript): unknown {
    const { given } = this;
    for (const name of names) if (!lexical.includes(name) && !(name in this.#global)) given[name] = undefined;
    for (const name of functions) Reflect.deleteProperty(given, name);
    const before = new Set(Object.keys(outer));
    try {
      return run(this.#global, this.#scope, (bindings) => {
        for (const [name, get, set] of bindings) {
          if (lexical.includes(name)) Object.defineProperty(this.#lexical, name, { get, set, configurable: true });
          else given[name] = get();
        }
      });
    } finally {
      // An assignment to an unknown name has made a global of the process.
      for (const name of Object.keys(outer).filter((it) => !before.has(it))) {
        given[name] = outer[name];
        delete outer[name];
      }
    }
  }
}

function namesIn(object: object | null): string[] {
  return object ? [...Object.getOwnPropertyNames(object), ...namesIn(Object.getPrototypeOf(object))] : [];
}

/** As in Node, a context's own console prints nothing. */
function muted(console: unknown): object {
  return Object.fromEntries(Object.keys(console as object).map((name) => [name, () => {}]));
}

/** The browser's own functions refuse the scope as their `this`. */
const PICKY = new Set<PropertyKey>(["atob", "btoa", "fetch", "queueMicrotask", "structuredClone"]);
const bound = new WeakMap<object, unknown>();

function withoutReceiver(key: PropertyKey, value: unknown): unknown {
  if (!PICKY.has(key) || typeof value !== "function" || value !== outer[key]) return value;
  if (!bound.has(value)) bound.set(value, value.bind(globalThis));
  return bound.get(value);
}

function filenameIn(options: Options): string {
  if (typeof options === "object" && options?.timeout !== undefined)
    throw refusal("vm's option timeout", "a script cannot be stopped alone. Put `timeout` before the command");
  return (typeof options === "string" ? options : options?.filename) ?? "evalmachine.<anonymous>";
}

export function vmModule({ compileVmScript, evaluateText }: Child): object {
  const contexts = new WeakMap<object, Context>();

  function createContext(given: object = {}): object {
    if (Object(given) !== given) throw wrongType("contextObject", "of type object", given);
    if (!contexts.has(given)) contexts.set(given, new Context(given as Variables));
    return given;
  }

  class Script {
    readonly #code: string;
    readonly #compiled: VmScript;

    constructor(code: string, options?: Options) {
      this.#code = `${code}`;
      this.#compiled = compileVmScript(this.#code, filenameIn(options));
    }

    runInThisContext(options?: Options): unknown {
      filenameIn(options);
      const { names, run } = this.#compiled;
      // Only text that is evaluated at the top level can declare a global, and only the other way keeps its file's name.
      return names.length > 0 ? evaluateText(this.#code) : run(globalThis, Object.create(null), () => {});
    }

    runInContext(given: object, options?: Options): unknown {
      filenameIn(options);
      const context = contexts.get(given);
      if (!context) throw wrongType("contextifiedObject", "an vm.Context", given);
      return context.run(this.#compiled);
    }

    runInNewContext(given?: object, options?: Options): unknown {
      return this.runInContext(createContext(given), options);
    }
  }

  function compileFunction(code: string, parameters: string[] = [], options: Exclude<Options, string> = {}): unknown {
    const script = new Script(`(function (${parameters}) {${code}\n})`, options);
    return options.parsingContext ? script.runInContext(options.parsingContext) : script.runInThisContext();
  }

  return {
    Script,
    compileFunction,
    createContext,
    constants: {},
    isContext: (given: object) => contexts.has(given),
    runInThisContext: (code: string, options?: Options) => new Script(code, options).runInThisContext(),
    runInContext: (code: string, given: object, options?: Options) => new Script(code, options).runInContext(given),
    runInNewContext: (code: string, given?: object, options?: Options) =>
      new Script(code, options).runInNewContext(given),
  };
}
