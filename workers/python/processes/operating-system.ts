import type { FileChange } from "../../../src/protocol/kernel.js";
import type { Wheel } from "../../../src/protocol/packages.js";
import type { HostLink } from "../../shared/host-link.js";
import { getNetwork, type Network } from "../../shared/network.js";
import {
  type Command,
  type FileEdit,
  type FileState,
  type Fork,
  type Handle,
  type System,
  type SystemCalls,
  SystemError,
} from "../../system/calls.js";
import { hasConsoleScript } from "../files/wheels.js";
import { WORKSPACE } from "../files/workspace.js";
import { type SavedFiles, saveFiles } from "../image/files.js";
import { watchEdits } from "../pyodide/file-edits.js";
import type { Pyodide } from "../pyodide/pyodide.js";
import { CHILD_NAME, ChildWorker } from "./child-worker.js";
import { applyEdit, fileCalls } from "./file-calls.js";
import { mountedWheels, StaleFiles } from "./file-copies.js";
import { CONTEXT_PID, type Process, ProcessTable } from "./process-table.js";
import { resolveProgram } from "./resolve.js";
import { SharedMemory } from "./shared-memory.js";

/** What every Python child boots from. `base` is the shared image, and `wheels` are those that it needs. */
export interface Origin {
  core: Record<string, Blob>;
  base?: Blob;
  wheels: Wheel[];
}

/** The first message to a Python child. */
export interface PythonLaunch extends Origin {
  code: WebAssembly.Module;
  pid: number;
  parentPid: number;
  memoryLimit: number;
  /** Only for naming the cause of a failure. The frame enforces it. */
  network: Network;
  workspace: FileState[];
  start: { fork: Fork } | { command: Command; files: SavedFiles; attachments: Blob };
}

/** What the system needs of the context's own Python. */
export interface Owner {
  pyodide: Pyodide;
  origin: Origin;
  host: HostLink;
  /** Starts pip there. It ends with a call of `finishPip`. */
  startPip(pid: number, command: Command): void;
}

/** The side of the system calls that carries them out. It lives in the context's own worker. */
export class OperatingSystem {
  readonly table = new ProcessTable();
  /** The way in for the context's own Python. */
  readonly direct: System;
  readonly #copies = new Map<number, { stale: StaleFiles; memory: SharedMemory }>();
  readonly #offers = new Map<string, { pid: number; handles: Handle[] }>();
  #shellUrl: Promise<string> | undefined;
  /** The child whose edit is being repeated, and which so has no need to hear of it. */
  #editor: number | undefined;
  #isWatching = false;

  constructor(private readonly owner: Owner) {
    const calls = this.#callsOf(CONTEXT_PID);
    const ask: System["ask"] = (name, ...args) => {
      try {
        return Reflect.apply(calls[name], calls, args);
      } finally {
        this.table.waits.retryAll();
      }
    };
    this.direct = { ask, tell: ask, lend: (handle, write) => this.table.pipes.lend(CONTEXT_PID, handle, write) };
  }

  /** Passes on to children what the page has changed in the workspace. */
  noteChanges(changes: FileChange[]): void {
    for (const { stale } of this.#copies.values()) for (const { path } of changes) stale.mark(`${WORKSPACE}/${path}`);
  }

  #callsOf(pid: number, child?: ChildWorker): SystemCalls {
    const { table } = this;
    const { pipes, semaphores, waits } = table;
    // With no child to hear from, a call that would wait no time has no reason to wait for the event loop either.
    const until = <T>(attempt: () => T | undefined, timeout: number | null) =>
      timeout === 0 && (child || table.count === 0) ? (attempt() ?? null) : waits.until(pid, attempt, timeout);
    const listener = (address: string) => {
      const found = this.#offers.get(address);
      if (!found || (found.pid !== CONTEXT_PID && !table.isRunning(found.pid))) throw new SystemError("ECONNREFUSED");
      return found;
    };
    return {
      ...fileCalls(this.owner.pyodide.files),
      pipe: (...args) => pipes.make(pid, ...args),
      lend: (handle) => pipes.lend(pid, handle, (bytes) => child?.notify({ lent: handle, bytes })),
      read: (handle, length, timeout) => until(() => pipes.read(handle, length), timeout),
      write: (handle, bytes) => table.write(pid, handle, bytes),
      drain: (handle) => until(() => pipes.drain(handle), null) as Promise<true>,
      poll: (reads, writes, timeout) =>
        until((): [Handle[], Handle[]] | undefined => {
          const [readable, writable] = [reads.filter(pipes.canRead, pipes), writes.filter(pipes.canWrite, pipes)];
          return readable.length + writable.length > 0 ? [readable, writable] : undefined;
        }, timeout),
      close: (handle) => pipes.close(handle, pid),

      listen: (address, isOpen) =>
        void (isOpen ? this.#offers.set(address, { pid, handles: [] }) : this.#offers.delete(address)),
      offer(address, handle) {
        const { pid: receiver, handles } = listener(address);
        pipes.share(handle, receiver);
        if (receiver !== pid) pipes.close(handle, pid);
        handles.push(handle);
      },
      accept: (address) => until(() => listener(address).handles.shift(), null) as Promise<Handle>,

      acquire: (semaphore, timeout) => until(() => semaphores.acquire(semaphore, pid), timeout),
      release: (semaphore) => semaphores.release(semaphore),
      count: (semaphore) => semaphores.count(semaphore),

      hasConsoleScript: (name) => hasConsoleScript(this.owner.pyodide.files, name),
      spawn: (command) => this.#spawn(pid, command),
      fork: (fork) => {
        const handles = fork.descriptors.map(([, handle]) => handle);
        return this.#startPython(table.add(pid, handles), { fork });
      },
      wait: (other, timeout) => until(() => table.exitCodeOf(other), timeout),
      kill(other, signal) {
        if (!table.isRunning(other)) throw new SystemError("ESRCH");
        if (signal !== 0) table.end(other, -signal);
      },
      exit: (code) => table.end(pid, code),

      editFile: (edit) => this.#repeatEdit(pid, edit),
      patchMemory: (patches) => this.#copies.get(pid)?.memory.apply(patches),
      request: (request) => this.owner.host.request(request),
    };
  }

  async #spawn(parentPid: number, given: Command): Promise<number> {
    const { files } = this.owner.pyodide;
    const { runner, argv } = resolveProgram(files, given.argv, given.cwd);
    const command = { ...given, argv };
    const process = this.table.add(parentPid, command.stdio);
    if (runner === "shell") return this.#start(process, this.#loadShell(), command);
    if (runner === "pip") {
      // Python may be what called, and cannot be entered again until it has returned.
      setTimeout(() => this.owner.startPip(process.pid, command));
      return process.pid;
    }
    const { saved, attachments } = saveFiles(files);
    return this.#startPython(process, { command, files: saved, attachments: new Blob(attachments as BlobPart[]) });
  }

  #startPython(process: Process, start: PythonLaunch["start"]): Promise<number> {
    const { pyodide, origin } = this.owner;
    const { files, heap, code } = pyodide;
    const { pid, parentPid } = process;
    if (!this.#isWatching) watchEdits(files, (edit) => this.#noteEdit(edit));
    this.#isWatching = true;

    const fork = "fork" in start ? start.fork : undefined;
    const stale = new StaleFiles(files);
    stale.markTree(WORKSPACE);
    const memory = new SharedMemory(heap, fork?.shared ?? [], this.#copies.get(parentPid)?.memory);
    this.#copies.set(pid, { stale, memory });
    process.onEnd = () => this.#copies.delete(pid);
    const wheels = [...origin.wheels, ...(fork?.wheels ?? mountedWheels(files))];
    const settings = { memoryLimit: heap.limit, network: getNetwork() };
    const launch = { ...origin, ...settings, wheels, code, pid, parentPid, workspace: stale.take(), start };
    return this.#start(process, location.href, launch satisfies PythonLaunch);
  }

  async #start(process: Process, script: string | Promise<string>, launch: object): Promise<number> {
    const { table } = this;
    const { pid, onEnd } = process;
    try {
      const url = await script;
      if (!table.isRunning(pid)) return pid;
      const child: ChildWorker = new ChildWorker(new Worker(url, { name: CHILD_NAME }), {
        calls: () => this.#callsOf(pid, child),
        afterCalls: () => table.waits.retryAll(),
        news: () => {
          const copy = this.#copies.get(pid);
          return copy && { files: copy.stale.take(), memory: copy.memory.takeChanges() };
        },
      });
      process.onEnd = () => {
        child.terminate();
        onEnd?.();
      };
      await child.start(launch);
      return pid;
    } catch (error) {
      table.end(pid, 1);
      throw error;
    }
  }

  #loadShell(): Promise<string> {
    this.#shellUrl ??= this.owner.host.request({ kind: "shell" }).then(URL.createObjectURL, (error) => {
      this.#shellUrl = undefined;
      throw new SystemError("EIO", `The shell could not be downloaded: ${error.message}`);
    });
    return this.#shellUrl;
  }

  #repeatEdit(pid: number, edit: FileEdit): void {
    const { files } = this.owner.pyodide;
    if (edit.type === "write" && edit.append) {
      // Another process has appended meanwhile, so the child has its own bytes in the wrong place.
      const size = files.find(edit.path)?.usedBytes ?? 0;
      if (size !== edit.position) this.#copies.get(pid)?.stale.mark(edit.path, Math.min(size, edit.position));
    }
    this.#editor = pid;
    try {
      applyEdit(files, edit);
    } finally {
      this.#editor = undefined;
    }
  }

  #noteEdit(edit: FileEdit): void {
    for (const [pid, { stale }] of this.#copies) if (pid !== this.#editor) stale.note(edit);
  }
}
