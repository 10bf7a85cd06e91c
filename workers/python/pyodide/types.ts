// What Sandtab uses of Pyodide and Emscripten beyond their public API.

export interface FileNode {
  id: number;
  name: string;
  mode: number;
  mtime: number;
  parent: FileNode;
  /** For a folder, its children by name. For a file, its bytes, of which only `usedBytes` count. */
  contents: Record<string, FileNode> | Uint8Array;
  usedBytes: number;
  link?: string;
  /** Added by Sandtab: where the file's bytes are read from, unless they are in `contents`. */
  source?: FileSource;
  /** Added by Sandtab: the lock that SQLite in this process has on it. */
  lock?: DatabaseLock;
  node_ops: NodeOps;
}

export type DatabaseLock = "read" | "write";

export interface FileSource {
  readonly size: number;
  /** Gives at least one byte, and perhaps fewer than were asked for. */
  read(position: number, length: number): Uint8Array;
}

export interface Stream {
  fd: number;
  node: FileNode;
  path: string;
  /** One object for a descriptor and its duplicates. */
  shared: { flags: number; position: number };
  seekable: boolean;
  stream_ops: Partial<StreamOps>;
}

export interface StreamOps {
  open(stream: Stream): void;
  dup(stream: Stream): void;
  close(stream: Stream): void;
  read(stream: Stream, heap: Int8Array | Uint8Array, offset: number, length: number, position: number): number;
  write(stream: Stream, heap: Int8Array | Uint8Array, offset: number, length: number, position: number): number;
  mmap(stream: Stream, ...rest: number[]): unknown;
}

export interface NodeOps {
  setattr(node: FileNode, attributes: { size?: number; mtime?: number }): void;
  /** It is asked only for a name that the folder lacks. */
  lookup(parent: FileNode, name: string): FileNode;
  mknod(parent: FileNode, name: string, mode: number, device: number): FileNode;
  symlink(parent: FileNode, name: string, target: string): FileNode;
  rename(node: FileNode, parent: FileNode, name: string): void;
  unlink(parent: FileNode, name: string): void;
  rmdir(parent: FileNode, name: string): void;
}

export interface EmscriptenFS {
  root: FileNode;
  streams: (Stream | null | undefined)[];
  nextInode: number;
  currentPath: string;
  ErrnoError: new (errno: number) => object;
  FSNode: new (parent: FileNode, name: string, mode: number, device: number) => FileNode;
  readFile(path: string): Uint8Array<ArrayBuffer>;
  isFile(mode: number): boolean;
  isDir(mode: number): boolean;
  isLink(mode: number): boolean;
  isChrdev(mode: number): boolean;
  destroyNode(node: FileNode): void;
  createStream(stream: Omit<Stream, "fd">, fd: number): Stream;
  ignorePermissions: boolean;
  lookupPath(path: string, options: { follow: boolean }): { path: string; node: FileNode };
  open(path: string, flags: string | number): Stream;
  write(stream: Stream, bytes: Uint8Array, offset: number, length: number, position?: number): number;
  close(stream: Stream): void;
  read(stream: Stream, bytes: Uint8Array, offset: number, length: number, position?: number): number;
  truncate(path: string, size: number): void;
  mknod(path: string, mode: number, device: number): FileNode;
  mkdir(path: string): FileNode;
  rmdir(path: string): void;
  unlink(path: string): void;
  rename(path: string, to: string): void;
  symlink(target: string, path: string): FileNode;
  readlink(path: string): string;
  chmod(path: string, mode: number): void;
  utime(path: string, accessedAt: number, modifiedAt: number): void;
  makedev(major: number, minor: number): number;
  registerDevice(device: number, ops: Partial<StreamOps>): void;
}

export interface MemoryFS {
  createNode(parent: FileNode, name: string, mode: number, device: number): FileNode;
  stream_ops: StreamOps;
  ops_table: Record<"dir" | "file" | "chrdev", { node: NodeOps; stream: StreamOps }>;
}

export interface PyFunction {
  (...args: unknown[]): unknown;
  callPromising(...args: unknown[]): Promise<unknown>;
}

export interface PrivateApi {
  config: Record<string, unknown>;
  runtimeEnv: Record<string, boolean>;
  sitePackages: string;
  public_api: { pyimport(name: string): Record<string, PyFunction>; registerJsModule(name: string, it: object): void };
  scheduleCallback: unknown;
  on_fatal(error: unknown): void;
  install(wheel: Uint8Array, fileName: string, folder: string, metadata: unknown): Promise<void>;
  package_loader: { unpack_buffer: { callKwargs(options: object): void } };
  rawRun(code: string): [status: number, stderr: string];
  finalizeBootstrap(snapshot?: { hiwireKeys: []; immortalKeys: string[] }): void;
}

type WasmImport = ((...args: number[]) => number) & { sig?: string };

/** The functions that the main module imports, which compiled extensions link against too. */
export type Imports = Record<string, unknown> &
  Record<
    | "_dlopen_js"
    | "_dlsym_js"
    | "_tzset_js"
    | "emscripten_resize_heap"
    | "ffi_closure_free_js"
    | "ffi_prep_closure_loc_js",
    WasmImport
  >;

export interface Library {
  exports: Record<string, WasmImport>;
}

export interface PyodideModule {
  API: PrivateApi;
  FS: EmscriptenFS;
  MEMFS: MemoryFS;
  memory: WebAssembly.Memory;
  HEAPU8: Uint8Array<ArrayBuffer>;
  HEAP32: Int32Array;
  jspiSupported: boolean;
  validSuspender: { value: boolean };
  _getenv(name: number): number;
  stackSave(): number;
  stackRestore(top: number): void;
  stringToUTF8(text: string, pointer: number, maxBytes: number): void;
  stringToUTF8OnStack(text: string): number;
  growMemory(size: number): 1 | undefined;
  UTF8ToString(address: number): string;
  _calloc(size: number, count: number): number;
  _free(address: number): void;
  _sbrk(increment: number): number;
  _Py_DecRef(object: number): void;
  _PyThreadState_Get(): number;
  _PyUnstable_ThreadState_SetStackProtection(threadState: number, start: number, size: number): number;
  _PyHash_GetFuncDef(): number;
  _sqlite3_vfs_find(name: number): number;
  _sqlite3_test_control(operation: number, rest: number): number;
  _fflush(stream: number): number;
  _emscripten_stack_get_base(): number;
  _emscripten_stack_get_end(): number;

  wasmTable: WebAssembly.Table;
  freeTableIndexes: number[];
  LDSO: { loadedLibsByName: Record<string, Library>; loadedLibsByHandle: Record<number, Library | undefined> };
  addFunction(callback: unknown, signature?: string): number;
  loadDynamicLibrary(name: string, flags: { global: boolean; nodelete: boolean }, scope: object | null): void;
  PATH: { normalize(path: string): string };

  __hiwire_get(index: number): unknown;
  __hiwire_set(index: number, value: unknown): number;
  __hiwire_immortal_get(index: number): unknown;

  _Py_EMSCRIPTEN_SIGNAL_HANDLING: number;
  __Py_emscripten_signal_clock: number;
  ___heap_base: number;
  __ns_flagdata: number;
  _timezone: number;
  _daylight: number;
  _tzname: number;

  // Made or read by our patches.
  callMain(args: string[]): void;
  allocateLibrary(size: number): number;
  setTrampoline(): void;
  relinking: boolean;
  waits?: Promise<void>[];
  clockOffset: number;
}

/** Replaces a WebAssembly import with what `wrap` makes of the original. */
export function wrapImport(imports: Imports, name: string, wrap: (original: WasmImport) => WasmImport): void {
  const original = imports[name] as WasmImport;
  imports[name] = Object.assign(wrap(original), { sig: original.sig });
}
