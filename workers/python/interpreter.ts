import guestFiles from "virtual:guest-files";
import { inflateSync, strFromU8, strToU8 } from "fflate";
import type { Message } from "../../src/protocol/channel.js";
import type { BootRequest, SaveRequest, Snapshot } from "../../src/protocol/kernel.js";
import type { Services } from "../shared/engine.js";
import type { HostLink } from "../shared/host-link.js";
import { MOST_DELAY_MS } from "../shared/waiting.js";
import { createBridge } from "./bridge.js";
import { StandardLibrary } from "./files/standard-library.js";
import { StandardStreams } from "./files/standard-streams.js";
import type { SavedFiles } from "./image/files.js";
import { readImage } from "./image/format.js";
import { Snapshots } from "./image/snapshot.js";
import { Lessons } from "./learning/lessons.js";
import { FILE } from "./pyodide/file-system.js";
import { Pyodide, SITE_PACKAGES } from "./pyodide/pyodide.js";
import type { PyFunction } from "./pyodide/types.js";
import { Scheduler } from "./scheduler.js";

/** The functions of guest/_sandtab/kernel.py. */
const entryPoints = [
  "start",
  "tick",
  "deliver",
  "run_thread",
  "ring",
  "cancel",
  "has_work",
  "freeze",
  "adopt",
  "open_context",
] as const;
type EntryPoint = (typeof entryPoints)[number];

/** How long a checkpoint gives tasks to leave a synchronous wait that has ended, such as a closed question. */
const UNWIND_MS = 200;

/** A running Python, with the guest package loaded. It runs one job at a time, and turns asyncio's loop. */
export class Interpreter {
  /** The files that were open in the checkpoint that it came from. */
  savedFiles: SavedFiles | undefined;
  /** Whoever boots it sets this. See processes/guest-calls.ts. */
  onSystemCall!: (name: string, argsJson: string) => string;
  /** Told of libraries' imports, which a stop must wait for. A child process is simply killed, and so has none. */
  importListener: Pick<HostLink, "setImporting" | "linger"> | undefined;

  readonly #bridge: object;
  readonly #snapshots: Snapshots;
  readonly #streams: StandardStreams;
  readonly #channel = new MessageChannel();
  readonly #scheduler = new Scheduler();
  #entries!: Record<EntryPoint, PyFunction>;
  #job: { resolve(outcomeJson: string): void; reject(error: unknown): void } | undefined;
  #timer: number | undefined;
  /** Of the main thread. Other threads do not keep a checkpoint from being taken, and are dead in it. */
  #callsUnderWay = 0;

  private constructor(
    readonly pyodide: Pyodide,
    readonly library: StandardLibrary,
    readonly lessons: Lessons,
    private readonly services: Services,
  ) {
    pyodide.onFatal((error) => this.#fail(error));
    this.#channel.port1.onmessage = () => this.#enter("tick");
    this.#streams = new StandardStreams(pyodide.files, services);
    this.#bridge = createBridge(pyodide, services, this.#scheduler, library, lessons, {
      startThread: (ident) =>
        this.#scheduler.enqueue(() => this.#entries.run_thread.callPromising(ident).catch((it) => this.#fail(it))),
      setAlarm: (delayMs) => this.#scheduler.setAlarm(() => this.#enter("ring"), delayMs),
      systemCall: (name, argsJson) => this.onSystemCall(name, argsJson),
      flush: () => {
        pyodide.flush();
        this.#streams.flush();
      },
      finish: (outcomeJson) => {
        this.#job?.resolve(outcomeJson);
        this.#job = undefined;
      },
      linger: (outcomeJson) => this.importListener?.linger(JSON.parse(outcomeJson)),
      setImporting: (isImporting) => this.importListener?.setImporting(isImporting),
      wake: (delayMs) => {
        if (delayMs <= 0) return this.#channel.port2.postMessage(null);
        clearTimeout(this.#timer);
        this.#timer = setTimeout(() => this.#enter("tick"), Math.min(Math.ceil(delayMs), MOST_DELAY_MS));
      },
    });
    this.#snapshots = new Snapshots(pyodide, this.#bridge);
  }

  /** The first part of `boot`, which needs no image. `code` is the WebAssembly as another worker has compiled it. */
  static async load(core: BootRequest["core"], code?: WebAssembly.Module): Promise<Pyodide> {
    const wasm = core["pyodide.asm.wasm"];
    if (!wasm) throw new Error("The Python core is incomplete");
    return Pyodide.load(code ?? wasm);
  }

  static async boot(
    { core, base, checkpoint, pieces, wheels }: BootRequest,
    services: Services,
    loading = Interpreter.load(core),
  ): Promise<Interpreter> {
    const lessons = new Lessons(services.host);
    void lessons.refresh();
    const [pyodide, baseImage, checkpointImage] = await Promise.all([
      loading,
      base && readImage(base),
      checkpoint && readImage(checkpoint, pieces),
    ]);
    const interpreter = new Interpreter(
      pyodide,
      new StandardLibrary(pyodide.files, core, services.host),
      lessons,
      services,
    );
    if (baseImage || checkpointImage) interpreter.#snapshots.restore(baseImage, checkpointImage, wheels);
    else interpreter.#startAfresh();
    interpreter.savedFiles = checkpointImage?.manifest.files;

    const kernel = pyodide.import<EntryPoint>("_sandtab.kernel");
    interpreter.#entries = Object.fromEntries(entryPoints.map((name) => [name, kernel[name]])) as typeof kernel;
    if (base && !checkpoint) {
      pyodide.readTimeZone();
      interpreter.#entries.adopt();
    }
    const shouldStop = () => {
      interpreter.#streams.flush();
      return services.stop.check() !== undefined;
    };
    pyodide.signals.start(shouldStop, () => interpreter.#scheduler.isTurnOver);
    return interpreter;
  }

  /** Gives what the job of that kind in kernel.py returns. Rejects only when the interpreter is beyond use. */
  async run<Outcome>(job: { kind: string; [argument: string]: unknown }): Promise<Outcome> {
    this.pyodide.heap.makeRoom();
    const outcomeJson = await new Promise<string>((resolve, reject) => {
      this.#job = { resolve, reject };
      this.#enter("start", JSON.stringify(job));
    });
    return JSON.parse(outcomeJson);
  }

  /** Gives the JSON that `deliver` in kernel.py returns. Rejects only when the interpreter is beyond use. */
  async deliver({ topic, json, buffers }: Message): Promise<string> {
    this.pyodide.heap.makeRoom();
    return (await this.#suspendable("deliver", topic, json, ...buffers)) as string;
  }

  /** Calls a function that never waits. */
  call(name: "cancel" | "has_work" | "freeze" | "open_context", ...args: string[]): unknown {
    return this.pyodide.signals.withheldFrom(() => this.#entries[name](...args));
  }

  async save(request: SaveRequest): Promise<Snapshot> {
    const until = performance.now() + UNWIND_MS;
    while (this.#callsUnderWay > 0 && performance.now() < until) await new Promise((resolve) => setTimeout(resolve));
    if (this.#callsUnderWay > 0) throw new Error("A background task is blocked in a synchronous wait");
    return this.snapshot(request);
  }

  /** Whether Python holds a JavaScript object that a copy of it would lack. */
  get holdsJavaScript(): boolean {
    return this.pyodide.references.save(this.#bridge).slots.includes("lost");
  }

  /** Calls that are suspended never go on in the copy. */
  snapshot(request: SaveRequest): Snapshot {
    return this.#snapshots.take(request);
  }

  #enter(name: "start" | "tick" | "ring", ...args: string[]): void {
    this.#suspendable(name, ...args).catch((error) => this.#fail(error));
  }

  /** Calls a function that may suspend, where the browser can. */
  async #suspendable(name: EntryPoint, ...args: unknown[]): Promise<unknown> {
    const entry = this.#entries[name];
    this.#callsUnderWay++;
    this.#scheduler.beginTurn();
    try {
      return await (this.pyodide.canSuspend ? entry.callPromising(...args) : entry(...args));
    } finally {
      this.#callsUnderWay--;
    }
  }

  #fail(error: unknown): void {
    this.#channel.port1.close();
    this.#scheduler.close();
    clearTimeout(this.#timer);
    if (this.#job) this.#job.reject(error);
    else this.services.host.fatal(error);
  }

  #startAfresh(): void {
    const { files } = this.pyodide;
    const json = strFromU8(inflateSync(strToU8(atob(guestFiles), true)));
    for (const [path, latin1] of Object.entries<string>(JSON.parse(json))) {
      files.fill(files.make(`${SITE_PACKAGES}/${path}`, FILE), strToU8(latin1, true));
    }
    this.pyodide.start(this.#bridge);
  }
}
