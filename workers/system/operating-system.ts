import { limits } from "../../src/protocol/limits.js";
import { NODE_NAMES } from "../programs/catalog.js";
import type { Services } from "../shared/engine.js";
import type { Command, FileEdit, Fork, Handle, Notice, Soon, System, SystemCalls, Timeout } from "./calls.js";
import { isSystemError, SystemError } from "./errors.js";
import { type CopiedFiles, FileCopies } from "./file-copies.js";
import { fileCalls, isFolder, type OpenFile } from "./files.js";
import { NodeChildren } from "./node-children.js";
import type { Job, ShellSession } from "./process.js";
import { CONTEXT_PID, type Entry, ProcessTable } from "./process-table.js";
import { type PreparePython, PythonChildren } from "./python-children.js";
import { type Finder, pythonArguments, resolve } from "./resolve.js";
import { type Runner, ShellWorkers } from "./shell-workers.js";
import { signals } from "./signals.js";

/** What the system needs of the engine that hosts it. */
export interface Owner extends Pick<Services, "host" | "output"> {
  files: CopiedFiles;
  hasConsoleScript(name: string): Soon<boolean>;
  preparePython: PreparePython;
  /** Runs pip in the context itself, and then ends the process. Without this, pip is a child like any other. */
  startPip?(pid: number, command: Command): void;
  /** A call of `Context.exec` has left processes running. */
  onJobsLeft?(): void;
}

/** Who makes a call: the context, a Python or Node child, or the runner of a shell command. */
interface Caller {
  /** Its pid, or the negative of its slot. */
  id: number;
  notify?(notice: Notice): void;
  runner?: Runner;
}

/** A call of `Context.exec`. */
export interface SessionCall {
  jobs: Job[];
  onEnd(session: ShellSession): void;
  /** It waits for a process of this origin, which may be an earlier call. */
  onWait(origin: unknown): void;
}

/** The side of the system calls that carries them out. It lives in the context's own worker. */
export class OperatingSystem {
  readonly table = new ProcessTable((pid) => this.owner.host.databases.release(pid));
  readonly copies: FileCopies;
  /** The way in for the context's own code. */
  readonly direct: System;
  readonly #pythons: PythonChildren;
  readonly #nodes: NodeChildren;
  readonly #shells: ShellWorkers;
  readonly #offers = new Map<string, { pid: number; handles: Handle[] }>();
  readonly #standardHandles = new WeakMap<Entry, Handle[]>();
  readonly #sessions = new Map<number, SessionCall>();
  readonly #scripts = new Map<string, Soon<string>>();
  #workerUrl: string | undefined;

  constructor(private readonly owner: Owner) {
    const { table } = this;
    this.copies = new FileCopies(owner.files);
    this.#pythons = new PythonChildren(table, this.copies, owner.preparePython, (id, child) =>
      this.#callsOf({ id, notify: (notice) => child().notify(notice) }),
    );
    this.#nodes = new NodeChildren({
      table,
      copies: this.copies,
      host: owner.host,
      callsOf: (id, notify) => this.#callsOf({ id, notify }),
      systemOf: (id) => this.#directly({ id }),
    });
    this.#shells = new ShellWorkers(table, (runner) => this.#callsOf({ id: -runner.slot, runner }));
    this.direct = this.#directly({ id: CONTEXT_PID });
  }

  get files(): CopiedFiles {
    return this.owner.files;
  }

  /** The command lines of what is running, but for the children of those. */
  get commands(): string[] {
    const first = this.table.entries.filter(({ parentPid, isFork }) => !isFork && !this.table.find(parentPid));
    return first.map(({ argv }) => argv.join(" "));
  }

  noteJobsLeft(): void {
    this.owner.onJobsLeft?.();
  }

  /** Gives a family's script, at once if it has been downloaded. */
  script(name: string): Soon<string> {
    if (!this.#scripts.has(name)) this.#scripts.set(name, this.#download(name));
    return this.#scripts.get(name) as Soon<string>;
  }

  /** With `session`, the call is its own origin. */
  spawn(command: Command, callerId = CONTEXT_PID, session?: SessionCall): { pid: number; started: Promise<number> } {
    const parentPid = command.parentPid ?? callerId;
    const entry = this.#add(parentPid, command.argv, command.stdio, session, command.pid);
    const started = this.#start(entry, async () => {
      // A Python child checks its own folders, some of which only it has.
      if (callerId === CONTEXT_PID || this.#nodes.has(callerId)) this.#checkFolder(command.cwd);
      const { family, argv } = await resolve(this.#finderIn(command.cwd), command.argv, command.env);
      if (family) {
        const [script] = await Promise.all([this.script("worker"), this.script(family)]);
        this.#workerUrl ??= URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
        if (!this.table.find(entry.pid)) return;
        this.#checkRoom();
        if (session) this.#sessions.set(entry.pid, session);
        return this.#shells.start(entry, { ...command, jobs: session?.jobs }, this.#workerUrl);
      }
      if (NODE_NAMES.includes(argv[0] as string)) {
        if (!this.table.find(entry.pid)) return;
        this.#checkRoom();
        return this.#nodes.start(entry, { ...command, argv });
      }
      const python = { ...command, argv: pythonArguments(argv) };
      const start = python.argv.findIndex((word) => !/^-[bBEIqsSu]+$/.test(word));
      const [option, module, ...rest] = python.argv.slice(start);
      const { startPip } = this.owner;
      // Python may be what called, and cannot be entered again until it has returned.
      if (startPip && option === "-m" && module === "pip")
        setTimeout(startPip, 0, entry.pid, { ...python, argv: rest });
      else if (this.table.find(entry.pid)) {
        this.#checkRoom();
        await this.#pythons.start(entry, { command: python });
      }
    });
    return { pid: entry.pid, started };
  }

  /** Starts a command whose processes run in this very worker. `serve` is given their way to the system. */
  spawnHere(command: Command, serve: (system: System) => Runner["order"]): number {
    this.#checkFolder(command.cwd);
    this.#checkRoom();
    const runner = this.#shells.newRunner((order) => carryOut(order));
    const carryOut = serve(this.#directly({ id: -runner.slot, runner }));
    const entry = this.#add(CONTEXT_PID, command.argv, command.stdio);
    this.#shells.launch(runner, entry, command);
    return entry.pid;
  }

  #directly(caller: Caller): System {
    const calls = this.#callsOf(caller);
    const ask: System["ask"] = (name, ...args) => {
      try {
        return Reflect.apply(calls[name], calls, args);
      } finally {
        this.table.waits.retryAll();
      }
    };
    return { ask, tell: ask, lend: (handle, write) => this.table.pipes.lend(caller.id, handle, write) };
  }

  #callsOf({ id, notify, runner }: Caller): SystemCalls {
    const { table, owner } = this;
    const { pipes, semaphores, waits } = table;
    // With no child to hear from, a call that would wait no time has no reason to wait for the event loop either.
    const until = <T>(attempt: () => T | undefined, timeout: Timeout) =>
      timeout === 0 && (id !== CONTEXT_PID || table.count === 0)
        ? (attempt() ?? null)
        : waits.until(id, attempt, timeout);
    const listener = (address: string) => {
      const found = this.#offers.get(address);
      if (!found || (found.pid !== CONTEXT_PID && !table.find(found.pid))) throw new SystemError("ECONNREFUSED");
      return found;
    };
    return {
      ...fileCalls(owner.files, runner?.openFiles ?? new Map<number, OpenFile>()),
      pipe: (...args) => pipes.make(id, ...args),
      lend: (handle) => pipes.lend(id, handle, (bytes) => notify?.({ lent: handle, bytes })),
      read: (handle, length, timeout) => until(() => pipes.read(handle, length), timeout),
      write: (handle, bytes) => this.#write({ id, runner }, handle, bytes),
      drain: (handle) => until(() => pipes.drain(handle), null) as Soon<true>,
      wanted: (handle) => until(() => pipes.wanted(handle), null) as Soon<boolean>,
      poll: (reads, writes, timeout) =>
        until((): [Handle[], Handle[]] | undefined => {
          const [readable, writable] = [reads.filter(pipes.canRead, pipes), writes.filter(pipes.canWrite, pipes)];
          return readable.length + writable.length > 0 ? [readable, writable] : undefined;
        }, timeout),
      close: (handle) => pipes.close(handle, id),

      listen: (address, isOpen) =>
        void (isOpen ? this.#offers.set(address, { pid: id, handles: [] }) : this.#offers.delete(address)),
      offer(address, handle) {
        const { pid: receiver, handles } = listener(address);
        pipes.share(handle, receiver);
        if (receiver !== id) pipes.close(handle, id);
        handles.push(handle);
      },
      accept: (address) => until(() => listener(address).handles.shift(), null) as Promise<Handle>,

      acquire: (semaphore, timeout) => until(() => semaphores.acquire(semaphore, id), timeout),
      release: (semaphore) => semaphores.release(semaphore),
      count: (semaphore) => semaphores.count(semaphore),

      hasConsoleScript: (name) => owner.hasConsoleScript(name),
      spawn: (command) => this.spawn(command, id).started,
      fork: (fork) => this.#fork(fork, id),
      wait: (pid, timeout) => {
        for (const own of runner?.pids ?? []) this.#sessions.get(own)?.onWait(table.find(pid)?.origin);
        return until(() => table.statusOf(pid), timeout);
      },
      kill: (pid, signal) => table.kill(pid, signal),
      exit: (code) => table.end(id, code || Number(table.find(id)?.hasLostEdit ?? 0)),
      processes: () =>
        table.entries.map(({ pid, parentPid, argv, startedAt }) => ({ pid, parentPid, argv, startedAt })),

      enter: (pid, parentPid, argv) => {
        // Its parent was killed, and its worker has yet to hear of that.
        const isOrphan = !table.find(parentPid);
        this.#shells.adopt(runner as Runner, table.add(pid, parentPid, argv));
        if (isOrphan) table.kill(pid, signals.KILL);
      },
      leave: (pid, status, session) => {
        if (session) this.#sessions.get(pid)?.onEnd(session);
        this.#sessions.delete(pid);
        table.end(pid, status);
      },
      rest: () => this.#shells.rest(runner as Runner),
      acknowledge: () => void (runner as Runner).signals.answered++,
      program: (family) => this.script(family),

      trap: (trapped) => this.#nodes.trap(id, trapped),
      answerBlocked: (call, newsHeard) => this.#nodes.answerBlocked(id, call, newsHeard),

      editFile: (edit) => this.#repeatEdit(id, edit),
      patchMemory: (patches) => this.#pythons.patchMemory(id, patches),
      claimDatabase: (path, pid = id) => owner.host.databases.claim(pid, path),
      releaseDatabase: (path, pid = id) => owner.host.databases.release(pid, path),
      request: (request) => owner.host.request(request),
    };
  }

  #fork(fork: Fork, parentPid: number): Promise<number> {
    this.#checkRoom();
    const handles = fork.descriptors.map(([, handle]) => handle);
    const entry = Object.assign(this.#add(parentPid, ["python"], handles), { isFork: true });
    return this.#start(entry, () => this.#pythons.start(entry, { fork }));
  }

  /** The handles are the new process's at once, since its parent may close its own before it has started. */
  #add(
    parentPid: number,
    argv: string[],
    handles: Handle[],
    origin: unknown = this.owner.output.parentRunId,
    pid = this.table.newPid(),
  ): Entry {
    const { table } = this;
    if (parentPid !== CONTEXT_PID && !table.find(parentPid)) throw new SystemError("ESRCH");
    const entry = table.add(pid, parentPid, argv, origin);
    for (const handle of handles) table.pipes.share(handle, entry.pid);
    this.#standardHandles.set(entry, handles.slice(0, 3));
    return entry;
  }

  async #start(entry: Entry, start: () => Promise<void>): Promise<number> {
    try {
      await start();
      return entry.pid;
    } catch (error) {
      this.table.end(entry.pid, 1);
      throw error;
    }
  }

  #checkFolder(cwd: string): void {
    if (!isFolder(this.files.stat(cwd, true))) throw new SystemError("ENOTDIR");
  }

  #checkRoom(): void {
    if (this.#pythons.count + this.#nodes.count + this.#shells.count < limits.processes) return;
    throw new SystemError("EAGAIN", `A context can have at most ${limits.processes} child processes at once`);
  }

  /** A Python child does not wait to hear how a write went, so one whose output has nowhere to go is ended instead. */
  #write({ id: callerId, runner }: Caller, handle: Handle, bytes: Uint8Array): void {
    try {
      if (bytes.length > 0) this.table.pipes.write(handle, bytes);
    } catch (error) {
      const entry = this.table.find(callerId);
      const isStandard = entry && this.#standardHandles.get(entry)?.includes(handle);
      if (isStandard || !isSystemError(error, "EPIPE")) this.table.end(callerId, -signals.PIPE);
      // A shell may have moved on by the time that it hears of a failure, such as a file's limit.
      if (runner && !isSystemError(error, "EPIPE")) this.table.killAll(({ pid }) => runner.pids.has(pid));
      throw error;
    }
  }

  /** A child does not wait to hear how an edit went either. One that is refused is printed, and fails the child. */
  #repeatEdit(pid: number, edit: FileEdit): void {
    const refusal = this.copies.repeat(pid, edit);
    const entry = this.table.find(pid);
    if (!refusal || !entry || entry.hasLostEdit) return;
    entry.hasLostEdit = true;
    const message = `${entry.argv[0]}: the change to ${edit.path} was not kept: ${refusal.message}\n`;
    this.#write({ id: pid }, this.#standardHandles.get(entry)?.[2] as Handle, new TextEncoder().encode(message));
  }

  #finderIn(cwd: string): Finder {
    const { files, hasConsoleScript } = this.owner;
    const absolute = (path: string) => (path.startsWith("/") ? path : `${cwd}/${path}`);
    return {
      hasConsoleScript,
      stat: async (path) => files.stat(absolute(path), true),
      async firstBytes(path, length) {
        const file = files.open(absolute(path), "r");
        const bytes = file.read(0, length);
        file.close();
        return bytes;
      },
    };
  }

  async #download(name: string): Promise<string> {
    try {
      const script = await (await this.owner.host.request({ kind: "program", name })).text();
      this.#scripts.set(name, script);
      return script;
    } catch (error) {
      this.#scripts.delete(name);
      throw new SystemError("EIO", (error as Error).message);
    }
  }
}
