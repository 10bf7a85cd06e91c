import type { ModuleCode } from "../rewrite/module.js";

export type Exports = Record<string, unknown>;
export type Getters = Map<string, () => unknown>;

/** A module of any kind. Only one from the workspace has `file`. */
export interface Module {
  /** The specifier that imports it from a cell: "sandtab", a URL, or "./" and a workspace path. */
  specifier: string;
  exports: Exports;
  file?: {
    path: string;
    data: Blob;
    checksum: number;
    /** The module's code. A JSON file has none. */
    script?: Script;
  };
}

export interface Script extends Omit<ModuleCode, "code"> {
  /** The imported modules, in the order of `requests`. */
  dependencies: Module[];
  /** The exports that the module itself declares. */
  getters: Getters;
  /** What the module's code sees of its imports. */
  imports: object;
  body: AsyncGenerator;
  /** Settles when the module's own code has run. */
  evaluation?: Promise<unknown>;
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

/** The module and all that it imports, each after its own imports. */
export function graphOf(module: Module, seen = new Set<Module>()): Module[] {
  if (seen.has(module)) return [];
  seen.add(module);
  return [...(module.file?.script?.dependencies.flatMap((it) => graphOf(it, seen)) ?? []), module];
}

export function missingExport(module: Module, name: string): SyntaxError {
  return new SyntaxError(`The requested module '${module.specifier}' does not provide an export named '${name}'`);
}
