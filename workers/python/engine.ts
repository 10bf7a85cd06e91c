import type { Message } from "../../src/protocol/channel.js";
import { messageOf } from "../../src/protocol/errors.js";
import type { FileChange, GuestChange } from "../../src/protocol/file-changes.js";
import type {
  BootRequest,
  Completion,
  Help,
  OpenReport,
  OpenRequest,
  SaveRequest,
  Snapshot,
  TaskOutcome,
  Variable,
} from "../../src/protocol/kernel.js";
import type { Chore } from "../../src/protocol/learning.js";
import type { Engine, EngineTask, Services, Shell } from "../shared/engine.js";
import { shellOf } from "../system/exec.js";
import type { OperatingSystem } from "../system/operating-system.js";
import { CONTEXT_PID } from "../system/process-table.js";
import type { Origin } from "../system/python-children.js";
import { unpack } from "./carrying.js";
import { WORKSPACE, Workspace } from "./files/workspace.js";
import { compareOpenFiles, rejoinWorkspace } from "./image/files.js";
import { Installer } from "./installer.js";
import { Interpreter } from "./interpreter.js";
import { performChore } from "./learning/chores.js";
import { Opening } from "./learning/opening.js";
import { startSystem } from "./processes/context-process.js";
import { mountedWheels } from "./processes/file-copies.js";
import { fetchFontsFor } from "./processes/fonts.js";
import type { Pyodide } from "./pyodide/pyodide.js";

const MB = 2 ** 20;

export class PythonEngine implements Engine {
  shell: Shell | undefined;
  #loading: Promise<Pyodide> | undefined;
  #python!: Interpreter;
  #workspace!: Workspace;
  #installer!: Installer;
  #origin!: Origin;
  #opening!: Opening;
  #system: OperatingSystem | undefined;
  #opened = false;

  constructor(private readonly services: Services) {}

  compile(core: BootRequest["core"]): void {
    this.#loading = Interpreter.load(core);
    this.#loading.catch(() => {});
  }

  async boot(request: BootRequest): Promise<void> {
    this.#python = await Interpreter.boot(request, this.services, this.#loading);
    const { databases } = this.services.host;
    this.#workspace = new Workspace(this.#python.pyodide.files, (path) => databases.isWriting(path));
    this.#python.pyodide.sqlite.claims = {
      claimNow: (path) => databases.claimNow(CONTEXT_PID, path),
      claim: (path) => databases.claim(CONTEXT_PID, path),
      release: (path) => databases.release(CONTEXT_PID, path),
    };
    this.#installer = new Installer(this.#python.pyodide.files, this.services.host, this.#python.lessons);
    this.#opening = new Opening(!request.checkpoint, request.wheels.length > 0);
    this.#python.pyodide.replaceLoader(this.#installer.loader);
    this.#origin = { core: request.core, base: request.base, wheels: request.wheels };
    this.#python.onSystemCall = (...call) => {
      this.#startSystem();
      return this.#python.onSystemCall(...call);
    };
    this.#python.importListener = this.services.host;
    // The browser compiles WebAssembly functions as they are first called, which a spare worker has time for.
    if (!request.checkpoint) await this.#python.run({ kind: "rehearse" });
  }

  async open({ files: entries, memoryLimitMb, workspaceLimitMb }: OpenRequest): Promise<OpenReport> {
    const { pyodide, savedFiles } = this.#python;
    this.#opened = true;
    // A spare worker may have waited long, and more may have been learned since.
    const { ready } = this.#python.lessons;
    void this.#python.lessons.refresh();
    await ready;
    pyodide.stringHashes.takeKey();
    pyodide.heap.limit = memoryLimitMb * MB;
    pyodide.files.raw.currentPath = WORKSPACE;
    this.#workspace.sizeLimit.limitMb = workspaceLimitMb;
    this.#workspace.apply(entries);
    const losses = savedFiles && {
      files: rejoinWorkspace(pyodide.files, savedFiles),
      objects: pyodide.references.anyLost,
      open: compareOpenFiles(pyodide.files, savedFiles),
    };
    return JSON.parse(this.#python.call("open_context", JSON.stringify(losses ?? null)) as string);
  }

  async execute(task: EngineTask, runId: number): Promise<TaskOutcome> {
    const startedAt = performance.now();
    const isOpening = this.#opening.cells !== undefined;
    const outcome = await this.#perform(task, runId);
    this.#opening.note(task, outcome, performance.now() - startedAt);
    this.#python.lessons.report(isOpening);
    return outcome;
  }

  async #perform(task: EngineTask, runId: number): Promise<TaskOutcome> {
    if (task.kind === "chore") return this.#chore(task.chore, runId);
    if (task.kind === "unpack")
      return unpack(this.#python, task.unpack).then((value) => ({ product: { json: JSON.stringify(value) } }), crash);
    if (task.kind !== "install") return this.#python.run<TaskOutcome>({ ...task, runId }).catch(crash);
    const { wheels, ...job } = task;
    try {
      this.#installer.restore(wheels);
      void this.#python.lessons.refresh();
      if (job.requirements.length === 0) return {};
      return await this.#python.run<TaskOutcome>({ ...job, runId }).catch(crash);
    } catch (error) {
      return failure("PackageError", messageOf(error), "error");
    }
  }

  async #chore(chore: Chore, runId: number): Promise<TaskOutcome> {
    const ask = <T>(job: object) => this.#inspect<T>({ kind: "chore", runId, job });
    try {
      const means = { python: this.#python, opening: this.#opening, hasWork: () => this.hasWork(), ask };
      return { product: await performChore(chore, means) };
    } catch (error) {
      return failure("Error", messageOf(error), "error");
    }
  }

  async deliver(message: Message): ReturnType<Engine["deliver"]> {
    return JSON.parse(await this.#python.deliver(message));
  }

  cancel(): boolean {
    return this.#python?.call("cancel") !== false;
  }

  async startShell(): Promise<Shell> {
    const { library } = this.#python;
    if (!library.isHere) await library.arrival();
    return this.#startSystem();
  }

  #startSystem(): Shell {
    if (!this.#system) this.#opening.watchFiles(this.#python.pyodide.files);
    this.#system ??= startSystem(this.#python, this.services, this.#origin);
    const { output, host } = this.services;
    const { files } = this.#system;
    this.shell ??= shellOf(this.#system, output, host, (command) => fetchFontsFor(command, files, this.#installer));
    return this.shell;
  }

  applyFiles(changes: FileChange[]): void {
    this.#workspace.apply(changes);
    for (const { path } of changes) this.#system?.copies.mark(`${WORKSPACE}/${path}`);
  }

  takeFiles(): GuestChange[] {
    return this.#opened ? this.#workspace.take() : [];
  }

  complete(code: string, cursor: number): Promise<Completion> {
    return this.#inspect({ kind: "complete", code, cursor });
  }

  help(expression: string): Promise<Help | null> {
    return this.#inspect({ kind: "help", expression });
  }

  variables(): Promise<Variable[]> {
    return this.#inspect({ kind: "variables" });
  }

  async save(request: SaveRequest): Promise<Snapshot> {
    if (this.#opened) return this.#python.save(request);
    this.#python.call("freeze");
    this.#python.pyodide.heap.wipeFreeMemory();
    const shared = await this.#python.save(request);
    // Child processes boot from the shared image too.
    Object.assign(this.#origin, { base: shared.image, wheels: mountedWheels(this.#python.pyodide.files) });
    return shared;
  }

  memoryMb(): number | null {
    return this.#python ? this.#python.pyodide.heap.bytes.length / MB : null;
  }

  hasWork(): boolean {
    return this.#opened && (Boolean(this.#system?.table.count) || this.#python.call("has_work") === true);
  }

  async endWork(): Promise<void> {
    await this.#inspect({ kind: "end-work" }).finally(() => this.#system?.table.killAll(() => true));
  }

  async #inspect<T>(job: { kind: string; [argument: string]: unknown }): Promise<T> {
    const { value, error } = await this.#python.run<TaskOutcome & { value: T }>(job).catch((cause) => {
      this.services.host.fatal(cause);
      throw cause;
    });
    if (error) throw new Error(`${error.name}: ${error.message}`);
    return value;
  }
}

function crash(error: unknown): TaskOutcome {
  const cause = messageOf(error);
  if (/call stack size|too much recursion/i.test(cause)) {
    return failure(
      "RecursionError",
      "recursion through C code used up the browser's stack, which ended Python",
      "crash",
    );
  }
  return failure("FatalError", `Python cannot go on: ${cause}`, "crash");
}

function failure(name: string, message: string, abortReason: "error" | "crash"): TaskOutcome {
  return { error: { name, message, traceback: `${name}: ${message}\n` }, abortReason };
}
