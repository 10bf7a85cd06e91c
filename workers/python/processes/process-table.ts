import { limits } from "../../../src/protocol/limits.js";
import { type Handle, SystemError } from "../../system/calls.js";
import { Pipes } from "./pipes.js";
import { Semaphores } from "./semaphores.js";
import { Waits } from "./waits.js";

/** The pid that Python reports in the context itself. */
export const CONTEXT_PID = 42;
const SIGKILL = 9;
const SIGPIPE = 13;

export interface Process {
  readonly pid: number;
  readonly parentPid: number;
  /** What it inherited, beginning with its standard streams. */
  readonly handles: Handle[];
  /** Frees its worker. */
  onEnd?: () => void;
}

/** Which processes exist, and all that they hold. */
export class ProcessTable {
  readonly waits = new Waits();
  readonly pipes = new Pipes();
  readonly semaphores = new Semaphores();
  readonly #running = new Map<number, Process>();
  readonly #exitCodes = new Map<number, number>();
  /** A restored context may still hold the pids of an earlier worker's children, which must not name new ones. */
  #lastPid = 1000 + ((crypto.getRandomValues(new Uint32Array(1))[0] as number) % 2 ** 30);

  get count(): number {
    return this.#running.size;
  }

  add(parentPid: number, handles: Handle[]): Process {
    if (this.count >= limits.processes) {
      throw new SystemError("EAGAIN", `A context can have at most ${limits.processes} child processes at once`);
    }
    const process = { pid: ++this.#lastPid, parentPid, handles };
    for (const handle of handles) this.pipes.share(handle, process.pid);
    this.#running.set(process.pid, process);
    return process;
  }

  isRunning(pid: number): boolean {
    return this.#running.has(pid);
  }

  /** It is undefined while the process runs. A pid that is unknown here ended with an earlier worker. */
  exitCodeOf(pid: number): number | undefined {
    return this.isRunning(pid) ? undefined : (this.#exitCodes.get(pid) ?? -SIGKILL);
  }

  /** A process that is killed takes its own children with it. */
  end(pid: number, code: number): void {
    const process = this.#running.get(pid);
    if (!process) return;
    this.#running.delete(pid);
    this.#exitCodes.set(pid, code);
    process.onEnd?.();
    this.waits.forget(pid);
    this.pipes.closeAll(pid);
    if (code < 0) {
      this.semaphores.unlockAll(pid);
      for (const child of this.#running.values()) if (child.parentPid === pid) this.end(child.pid, code);
    }
    this.waits.retryAll();
  }

  /** A child does not wait to hear how a write went, so one whose output has nowhere to go is ended instead. */
  write(pid: number, handle: Handle, bytes: Uint8Array): void {
    try {
      if (bytes.length > 0) this.pipes.write(handle, bytes);
    } catch (error) {
      const isStandard = this.#running.get(pid)?.handles.slice(0, 3).includes(handle);
      if (isStandard || Object(error).code !== "EPIPE") this.end(pid, -SIGPIPE);
      throw error;
    }
  }

  killAll(): void {
    for (const pid of this.#running.keys()) this.end(pid, -SIGKILL);
  }
}
