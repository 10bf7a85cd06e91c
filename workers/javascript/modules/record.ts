import type { ModuleCode } from "../rewrite/module.js";

export type Exports = Record<string, unknown>;
export type Getters = Map<string, () => unknown>;

export interface Module {
  /** What imports it from a cell: "sandtab", "node:…", a URL, "./" and a workspace path, or "/node_modules/…". */
  specifier: string;
  exports: Exports;
  file?: File;
}

/** A file of the workspace or of a package. JSON has neither `script` nor `commonJs`. */
export interface File {
  path: string;
  /** Absent for a package's file, which never changes. */
  data?: Blob;
  checksum: number;
  isTypeScript?: boolean;
  /** What to fetch before it runs, for its calls of `require`. */
  requires: string[];
  script?: Script;
  commonJs?: CommonJs;
}

/** The module's `exports` are empty until it has run. */
export interface CommonJs {
  /** What it has required so far. */
  dependencies: Set<Module>;
  isBroken: boolean;
  /** Runs it unless it has started, and gives its `module.exports`. */
  run(): unknown;
}

export type CommonJsBody = (...args: unknown[]) => unknown;

export interface CommonJsSetting {
  importer: object;
  parameters: string[];
  /** Whether its name or its package says that it is no ES module. */
  isStated: boolean;
  /** Code that needs no rewrite is parsed only by the engine. */
  isPlain?: boolean;
}

/** What `require` needs of a loader. A cell has no `referrer`. Both may throw `Pending`. */
export interface Requirer {
  require(specifier: string, referrer?: Module): unknown;
  resolve(specifier: string, referrer: Module | undefined, kind: "import" | "require"): string;
}

export interface Script extends Omit<ModuleCode, "code"> {
  /** The imported modules, in the order of `requests`. */
  dependencies: Module[];
  /** The exports that the module itself declares. */
  getters: Getters;
  /** What the module's code sees of its imports. */
  imports: object;
  body: Generator | AsyncGenerator;
  /** Set once the module's own code has started. With top-level `await`, it settles when that has ended. */
  evaluation?: Promise<unknown> | true;
  failure?: { error: unknown };
  /** Whether its evaluation failed, or was stopped before the end. */
  isBroken(): boolean;
}

export function emptyExports(): Exports {
  return Object.create(null, { [Symbol.toStringTag]: { value: "Module" } });
}

export function defineExports(exports: Exports, getters: Getters): Exports {
  for (const name of [...getters.keys()].sort()) {
    Object.defineProperty(exports, name, { get: getters.get(name), enumerable: true });
  }
  // The exports are getters, so printing is given a copy that holds their values.
  const shown = () => Object.assign(emptyExports(), exports);
  return Object.freeze(Object.defineProperty(exports, Symbol.for("nodejs.util.inspect.custom"), { value: shown }));
}

export function fixedExports(values: Exports): Exports {
  return defineExports(emptyExports(), new Map(Object.entries(values).map(([name, value]) => [name, () => value])));
}

/**
 * Exports a CommonJS value as the default, and its properties by name. A checkpoint reads every export, so a getter
 * becomes one only with `withGetters`, which is for code that uses them to pass on or defer its exports.
 */
export function defineValues(exports: Exports, value: unknown, withGetters: boolean): Exports {
  const isRecord = Object(value) === value && !Array.isArray(value) && !ArrayBuffer.isView(value);
  const getters: Getters = new Map();
  for (const [name, own] of Object.entries<PropertyDescriptor>(
    isRecord ? Object.getOwnPropertyDescriptors(value) : {},
  )) {
    if (!own.enumerable && name in Function) continue;
    if (!own.get) getters.set(name, () => own.value);
    else if (withGetters) getters.set(name, () => attempt(() => own.get?.call(value)));
  }
  return defineExports(
    exports,
    getters.set("default", () => value),
  );
}

function attempt(read: () => unknown): unknown {
  try {
    return read();
  } catch {}
}

/** The module and all that it imports or has required, each after its own imports. The walk ends at `skipped`. */
export function graphOf(root: Module, skipped?: Set<Module>): Module[] {
  const seen = new Set<Module>();
  const order: Module[] = [];
  function visit(module: Module): void {
    if (seen.has(module) || skipped?.has(module)) return;
    seen.add(module);
    (module.file?.script ?? module.file?.commonJs)?.dependencies.forEach(visit);
    order.push(module);
  }
  visit(root);
  return order;
}

/** Whether loading the module again may lose state that is inside it. */
export function isStateful(module: Module): boolean {
  return graphOf(module).some(({ file }) => file?.script?.stateful || file?.commonJs);
}

/** A package's file is known to people by the package. */
export function shortName(specifier: string): string {
  return specifier.replace(/^\/node_modules\/((@[^/]+\/)?[^/]+).*/, "$1");
}

export function missingExport(module: Module, name: string): SyntaxError {
  return new SyntaxError(
    `The requested module '${shortName(module.specifier)}' does not provide an export named '${name}'`,
  );
}
