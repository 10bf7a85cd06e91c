import { FileSystem, FOLDER } from "./file-system.js";
import { Heap } from "./heap.js";
import { Linker } from "./linker.js";
import { replaceLocalTime } from "./local-time.js";
import { References, type SavedReferences } from "./references.js";
import { Signals } from "./signals.js";
import { mendJoins } from "./sqlite-joins.js";
import { SqliteLocks } from "./sqlite-locks.js";
import { StringHashes } from "./string-hashes.js";
import { ThreadState } from "./thread-state.js";
import type { Imports, PyFunction, PyodideModule } from "./types.js";
import { patchWasm } from "./wasm-patch.js";

/** Defined by the build: Pyodide's own script, patched. */
declare function createPyodideModule(settings: object): Promise<PyodideModule>;

export const SITE_PACKAGES = "/lib/python3.14/site-packages";
export const STANDARD_LIBRARY = "/lib/python314.zip";

const BRIDGE_MODULE = "_sandtab_js";
const C_STACK_BYTES = 288 * 1024;

/** One instance of Pyodide. It stands in for `loadPyodide`, which fetches by URL and cannot resume our images. */
export class Pyodide {
  readonly files: FileSystem;
  readonly references: References;
  readonly stringHashes: StringHashes;
  readonly threadState: ThreadState;

  private constructor(
    private readonly module: PyodideModule,
    private readonly imports: Imports,
    readonly heap: Heap,
    readonly linker: Linker,
    readonly signals: Signals,
    readonly sqlite: SqliteLocks,
    /** Compiled, for child processes to start from. */
    readonly code: WebAssembly.Module,
  ) {
    this.files = new FileSystem(module);
    this.references = new References(module);
    this.stringHashes = new StringHashes(module);
    this.threadState = new ThreadState(module);
  }

  /** Instantiates the WebAssembly. Python is not running until `start` or `resume`. */
  static async load(wasm: Blob | WebAssembly.Module): Promise<Pyodide> {
    const headers = { "Content-Type": "application/wasm" };
    const compiled =
      wasm instanceof Blob
        ? WebAssembly.compileStreaming(new Response(patchWasm(wasm), { headers }))
        : Promise.resolve(wasm);
    let env!: Imports;
    let heap!: Heap;
    let linker!: Linker;
    let signals!: Signals;
    let sqlite!: SqliteLocks;
    let fail!: (error: unknown) => void;
    const failure = new Promise<never>((_, reject) => {
      fail = reject;
    });
    // Emscripten makes this very object the module.
    const settings = {
      API: {
        config: { jsglobals: globalThis, packages: [], enableRunUntilComplete: true },
        runtimeEnv: { IN_BROWSER: true, IN_BROWSER_WEB_WORKER: true },
        sitePackages: SITE_PACKAGES,
        lockfile_info: {},
        lockfile_packages: {},
      },
      preRun: [],
      noInitialRun: true,
      noImageDecoding: true,
      noAudioDecoding: true,
      thisProgram: "python",
      clockOffset: 0,
      locateFile(path: string): never {
        throw new Error(`The shared library ${path} is not installed`);
      },
      instantiateWasm(imports: { env: Imports }, done: (it: WebAssembly.Instance, from: WebAssembly.Module) => void) {
        const module = settings as unknown as PyodideModule;
        const errorMarker = Symbol("error marker");
        imports.env.Jsv_GetError_import = () => errorMarker;
        imports.env.JsvError_Check = (value: unknown) => value === errorMarker;
        env = imports.env;
        replaceLocalTime(module, imports.env);
        heap = new Heap(module, imports.env);
        linker = new Linker(module, imports.env);
        signals = new Signals(module, imports.env);
        sqlite = new SqliteLocks(module, imports.env);
        compiled
          .then(async (code) => done(await WebAssembly.instantiate(code, imports as WebAssembly.Imports), code))
          .catch(fail);
      },
    };
    const module = await Promise.race([createPyodideModule(settings), failure]);
    // micropip installs through this. Pyodide's version would load compiled extensions without our linker logging them.
    module.API.install = async (buffer, filename, extract_dir, metadata) => {
      module.API.package_loader.unpack_buffer.callKwargs({ buffer, filename, extract_dir, metadata });
    };
    return new Pyodide(module, env, heap, linker, signals, sqlite, await compiled);
  }

  /** Whether synchronous Python can wait for a promise (JSPI). */
  get canSuspend(): boolean {
    return this.module.jspiSupported;
  }

  /** What `time.monotonic` reads, in milliseconds. */
  get clock(): number {
    return performance.now() + this.module.clockOffset;
  }

  set clock(time: number) {
    this.module.clockOffset = time - performance.now();
  }

  onFatal(listener: (error: unknown) => void): void {
    this.module.API.on_fatal = listener;
  }

  /** Starts a new interpreter, in which `bridge` can be imported. */
  start(bridge: object): void {
    const { module } = this;
    // Python warns at start-up unless it finds this folder.
    this.files.make("/lib/python3.14/lib-dynload", FOLDER);
    this.stringHashes.install();
    module.callMain([]);
    module.API.finalizeBootstrap();
    module.API.public_api.registerJsModule(BRIDGE_MODULE, bridge);
  }

  /** Resumes the interpreter whose image has been written into the heap. */
  resume(bridge: object, saved: SavedReferences): void {
    const { API } = this.module;
    this.module.setTrampoline();
    this.stringHashes.resume();
    // `finalizeBootstrap` would use this to run Python that binds a name in the user's `__main__`.
    API.rawRun = () => [0, ""];
    this.references.reserve(saved);
    API.finalizeBootstrap({ hiwireKeys: [], immortalKeys: saved.interned });
    this.references.restore(saved, bridge);
  }

  /** Has the C library look up the time zone again, which it otherwise does once. */
  readTimeZone(): void {
    const { HEAP32, _timezone, _daylight, _tzname } = this.module;
    this.imports._tzset_js(_timezone, _daylight, ...HEAP32.subarray(_tzname >>> 2, (_tzname >>> 2) + 2));
  }

  /** Puts these in the place of the members of `pyodide_js` that have the same names. */
  replaceLoader(members: object): void {
    Object.defineProperties(this.module.API.public_api, Object.getOwnPropertyDescriptors(members));
  }

  import<Names extends string>(name: string): Record<Names, PyFunction> {
    return this.module.API.public_api.pyimport(name);
  }

  /**
   * Makes recursion through C a RecursionError before it overflows the browser's stack, which would be fatal. Python
   * can see only the C stack in the heap, of which such a call takes a third as much.
   */
  guardStack(): void {
    const { module } = this;
    const start = this.heap.stack.to - C_STACK_BYTES;
    module._PyUnstable_ThreadState_SetStackProtection(module._PyThreadState_Get(), start, C_STACK_BYTES);
  }

  mendSqliteJoins(connection: number): void {
    mendJoins(this.module, connection);
  }

  /** Sends on what C code left in its own stdio buffers. */
  flush(): void {
    this.module._fflush(0);
  }
}
