import { type Imports, type PyodideModule, wrapImport } from "./types.js";

const RTLD_GLOBAL = 256;
const RTLD_NODELETE = 4096;
/** Offsets in Emscripten's `struct dso`. */
const FLAGS = 4;
const NAME = 36;

/** One call of `dlopen` or `dlsym`. `tableLength` is the length of the function table before the call. */
type Step = { tableLength: number } & (
  | { kind: "open"; handle: number; path: string; flags: number; failed?: boolean }
  | { kind: "symbol"; handle: number; name: string }
);

export interface LinkLog {
  steps: Step[];
  /** Where each library's data went, in the order of loading. */
  addresses: number[];
  /** The arguments that set up each live ctypes callback. */
  closures: number[][];
  tableLength: number;
}

/**
 * Compiled extensions live partly outside the heap, as instances and function table entries, and the heap points into
 * that table by index. This logs whatever adds to the table, so that another worker can build the same one.
 */
export class Linker {
  #steps: Step[] = [];
  #addresses: number[] = [];
  readonly #closures = new Map<number, number[]>();
  #replayed = 0;

  constructor(
    private readonly module: PyodideModule,
    private readonly imports: Imports,
  ) {
    module.allocateLibrary = (size) => {
      if (module.relinking) return this.#addresses[this.#replayed++] ?? 0;
      const address = module._calloc(size, 1);
      if (address === 0) throw new Error("out of memory");
      this.#addresses.push(address);
      return address;
    };
    wrapImport(imports, "_dlopen_js", (dlopen) => (pointer) => {
      const handle = pointer >>> 0;
      const path = module.PATH.normalize(module.UTF8ToString(handle + NAME));
      const flags = module.HEAP32[(handle + FLAGS) >>> 2] ?? 0;
      const step: Step = { kind: "open", handle, path, flags, tableLength: module.wasmTable.length };
      this.#steps.push(step);
      const result = dlopen(pointer);
      if (!result) step.failed = true;
      return result;
    });
    wrapImport(imports, "_dlsym_js", (dlsym) => (handle, symbol, index) => {
      const tableLength = module.wasmTable.length;
      const result = dlsym(handle, symbol, index);
      if (module.wasmTable.length > tableLength) {
        this.#steps.push({ kind: "symbol", handle: handle >>> 0, name: module.UTF8ToString(symbol), tableLength });
      }
      return result;
    });
    wrapImport(imports, "ffi_prep_closure_loc_js", (prepare) => (closure, ...rest) => {
      this.#closures.set(closure, [closure, ...rest]);
      return prepare(closure, ...rest);
    });
    wrapImport(imports, "ffi_closure_free_js", (free) => (closure) => {
      this.#closures.delete(closure);
      free(closure);
      // Freed slots are never reused, or replaying the log would not give the same table.
      module.freeTableIndexes.length = 0;
      return 0;
    });
  }

  /** The files that `replay` will read. */
  get libraries(): string[] {
    const loaded = Object.entries(this.module.LDSO.loadedLibsByName);
    return loaded
      .filter(([path, { exports }]) => path !== "__main__" && typeof exports === "object")
      .map(([path]) => path);
  }

  save(): LinkLog {
    const tableLength = this.module.wasmTable.length;
    return { steps: this.#steps, addresses: this.#addresses, closures: [...this.#closures.values()], tableLength };
  }

  /**
   * Rebuilds the function table from a log, and throws if it comes out differently. The saved heap must be in place,
   * since finding a library reads it. Instantiating one writes to it, which `mendHeap` undoes.
   */
  replay(log: LinkLog, mendHeap: () => void): void {
    this.#steps = log.steps;
    this.#addresses = log.addresses;
    this.module.relinking = true;
    for (const step of log.steps) this.#repeat(step);
    this.module.relinking = false;
    this.#growTable(log.tableLength);
    if (this.#replayed !== log.addresses.length) throw new Error("The compiled extensions did not load as before");
    if (log.steps.length > 0) mendHeap();
    for (const args of log.closures) this.imports.ffi_prep_closure_loc_js(...args);
  }

  #repeat(step: Step): void {
    const { LDSO } = this.module;
    this.#growTable(step.tableLength);
    if (step.kind === "symbol") {
      const symbol = LDSO.loadedLibsByHandle[step.handle]?.exports[step.name];
      this.module.addFunction(symbol, symbol?.sig);
      return;
    }
    const global = (step.flags & RTLD_GLOBAL) !== 0;
    try {
      const nodelete = (step.flags & RTLD_NODELETE) !== 0;
      this.module.loadDynamicLibrary(step.path, { global, nodelete }, global ? null : {});
      LDSO.loadedLibsByHandle[step.handle] = LDSO.loadedLibsByName[step.path];
    } catch (error) {
      if (!step.failed) throw error;
    }
  }

  #growTable(length: number): void {
    const missing = length - this.module.wasmTable.length;
    if (missing < 0) throw new Error("The compiled extensions did not load as before");
    if (missing > 0) this.module.wasmTable.grow(missing);
  }
}
