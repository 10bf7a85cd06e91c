// A part is a script that the worker fetches from the page when guest code first needs it. Each is bundled by itself,
// from the folder of its name in workers/, so all that it shares with the worker is declared here.

import { parse } from "acorn";
import type { CompressStream, DecompressStream } from "brotli-wasm";
import { format, formatWithOptions, inspect, stripVTControlCharacters } from "node-inspect-extracted";
import type { PartName } from "../../../src/protocol/npm.js";
import type { Synchronous } from "../../javascript-system/synchronous.js";
import type { Services, Shell } from "../../shared/engine.js";
import { nextTask } from "../../shared/event-loop.js";
import type { HostLink } from "../../shared/host-link.js";
import type { Link } from "../../system/link.js";
import type { NodeLaunch } from "../../system/node-children.js";
import type { OperatingSystem } from "../../system/operating-system.js";
import type { CallbackLoop } from "../callback-loop.js";
import type { createConsole } from "../console.js";
import type { FileMirror } from "../files.js";
import type { HeldOutputs } from "../held-outputs.js";
import { type describeError, isProxy } from "../inspect.js";
import type { Intrinsics } from "../intrinsics.js";
import type { Realm } from "../realm.js";
import type { parsing } from "../scripts.js";
import type { Owner, Supervisor } from "../supervisor.js";
import type { Volumes } from "../volumes.js";
import { Pending } from "./pending.js";
import type { CommonJsBody, CommonJsSetting, Module, Requirer, Script } from "./record.js";
import type { VmScript } from "./vm-script.js";

/** The standard globals as they stood before any guest ran. scripts/vite/workers.ts declares it. */
declare const pristineGlobals: object;

/** What the worker lends a part, which finds it in the variable `lent`. */
export interface Lent {
  host: HostLink;
  output: HeldOutputs;
  supervisor: Supervisor;
  mirror: FileMirror;
  /** The files that only this worker has: /tmp, and its packages. */
  outside: FileMirror;
  volumes: Volumes;
  /** For code that is the kernel's and no guest's: the worker's own services, globals and way to evaluate a script. */
  services: Services;
  pristine: object;
  evaluate(script: string): unknown;
  settings: { memoryLimitMb: number };
  /** Throws when the guest may not act outside the worker. */
  beforeEffect(): void;
  /** Prints an error that no code can catch. */
  report(thrown: unknown): void;
  intrinsics: Intrinsics;
  loop: CallbackLoop;
  /** Gives an id that `clearTimeout` takes. */
  startImmediate(call: () => void): number;
  parts: Parts;
  /** The loader that cells use. */
  loader(): Requirer;
  /** The guest's console and timers, whatever a cell has since given those names to. */
  guest: Pick<typeof globalThis, "console" | "setTimeout" | "setInterval" | "clearTimeout" | "clearInterval">;
  inspection: {
    inspect: typeof inspect;
    format: typeof format;
    formatWithOptions: typeof formatWithOptions;
    stripVTControlCharacters: typeof stripVTControlCharacters;
    isProxy(value: unknown): boolean;
  };
  nextTask: typeof nextTask;
  parse: typeof parse;
  Pending: typeof Pending;
}

export interface TypeScriptPart {
  /** Gives JavaScript with the same lines and columns. A SyntaxError has `loc`, as acorn's do. */
  stripTypes(source: string, kind: "cell" | "module"): string;
}

export interface NodePart {
  /** Imported classes whose instances keep all their state in properties, so that a checkpoint can save them. */
  plainClasses: object[];
  /** What a checkpoint keeps of the part, and sentences on what it does not. */
  save(): { env: Record<string, string>; notes: string[] };
  restore(env: Record<string, string>): void;
  /** Gives a `Module.specifier`. `from` is the importer's, and undefined in a cell. It may throw `Pending`. */
  resolve(specifier: string, from: string | undefined, kind: "import" | "require"): string;
  builtin(specifier: string): unknown;
  packageFile(specifier: string): { source: string; isModule: boolean };
  /** Values for the free names of a package's code, which cells' own variables must not stand in for. */
  packageScope: Record<string, unknown>;
  /** The arguments of a CommonJS file's function, by name. */
  commonJsScope(module: Module, loader: Requirer): { module: { exports: unknown; loaded: boolean } };
  /** `replaces` lets a version take the place of the one that the package's bare name had. */
  install(specs: string[], replaces: boolean): Promise<void>;
  /** Call it just before a cell's code, with nothing awaited between. */
  beforeCell(): void;
  /** Settles once the cell waits for no input and no file. It rejects if the cell set a failing exit code. */
  afterCell(owner: Owner): Promise<void>;
}

export interface BrotliPart {
  CompressStream: typeof CompressStream;
  DecompressStream: typeof DecompressStream;
}

export interface SystemPart {
  system: OperatingSystem;
  shell: Shell;
  synchronous: Synchronous;
}

/** What the worker also lends when it is a process. child.ts and environment.ts say what each does. */
export interface Child {
  link: Link;
  launch: NodeLaunch;
  parsing: typeof parsing;
  describeError: typeof describeError;
  compileCommonJs(source: string, label: string, setting: CommonJsSetting): CommonJsBody | undefined;
  compileModule(source: string, label: string, importer: object): Script;
  compileVmScript(source: string, label: string): VmScript;
  createConsole: typeof createConsole;
  /** Gives "file:line:column" for a frame of a trace, unless it is in our own code. */
  locate(frame: string): string | undefined;
  evaluateText(source: string): unknown;
  onImport(load: (specifier: unknown) => Promise<unknown>): void;
  onUncaught(handler: (thrown: unknown, promise?: Promise<unknown>) => void): void;
}

interface PartTypes {
  /** It runs the program, and never returns. */
  "node-process": (child: Child) => Promise<void>;
  brotli: BrotliPart;
  typescript: TypeScriptPart;
  node: NodePart;
  "javascript-system": SystemPart;
}

export class Parts {
  readonly loaded: Partial<PartTypes> = {};
  /** What each script gave, which may be a promise of the part. */
  readonly #started: Partial<Record<PartName, unknown>> = {};
  readonly #lent: Lent;

  constructor(
    private readonly realm: Realm,
    given: Omit<Lent, "inspection" | "nextTask" | "parse" | "parts" | "Pending" | "pristine" | "evaluate">,
  ) {
    const inspection = { inspect, format, formatWithOptions, stripVTControlCharacters, isProxy };
    this.#lent = {
      ...given,
      inspection,
      nextTask,
      parse,
      parts: this,
      Pending,
      pristine: pristineGlobals,
      evaluate: (script) => realm.evaluate(script),
    };
  }

  async load<N extends PartName>(name: N): Promise<PartTypes[N]> {
    if (!this.loaded[name]) {
      const script = await (await this.#lent.host.request({ kind: "part", name })).text();
      const start = this.realm.evaluate(script) as (global: object, pristine: object, lent: Lent) => unknown;
      // Only Node's modules act for the guest, whose runs their timers belong to.
      const globals = { ...pristineGlobals, ...(name.startsWith("node") && this.#lent.guest) };
      this.#started[name] ??= start(globalThis, globals, this.#lent);
      this.loaded[name] = (await this.#started[name]) as PartTypes[N];
    }
    return this.loaded[name] as PartTypes[N];
  }

  /** Throws `Pending` until the part is loaded. */
  need<N extends PartName>(name: N): PartTypes[N] {
    const part = this.loaded[name];
    if (!part) throw new Pending(() => this.load(name));
    return part as PartTypes[N];
  }
}
