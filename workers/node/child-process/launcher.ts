// How child_process starts commands. A context's own code has the system at hand, and a process asks it by message.

import type { Ran } from "../../system/blocked-calls.js";
import { type Command, type Handle, NULL_HANDLE, type StandardHandles, type System } from "../../system/calls.js";
import { handleWith, newHandle, printerTo } from "../../system/streams.js";
import { services, supervisor, systemPart } from "../lent.js";
import { Buffer } from "../modules/buffer.js";
import { type Request, readSignal } from "./options.js";

interface Launcher {
  readonly system: System;
  /** What a child gets for "inherit". A handle that is the caller's own stays open. */
  inherited(fd: number): { handle: Handle; isOwn: boolean };
  spawn(command: Command): { pid: number | undefined; started: Promise<number> };
  runToEnd(request: Request, input: Uint8Array, maxBuffer: number): Ran<Buffer>;
}

export let launcher: Launcher = {
  get system() {
    return systemPart().system.direct;
  },
  inherited(fd) {
    if (fd === 0) return { handle: NULL_HANDLE, isOwn: true };
    const handle = newHandle();
    this.system.lend(handle, printerTo(services.output, fd === 1 ? "stdout" : "stderr", supervisor.owner.runId ?? 0));
    return { handle, isOwn: false };
  },
  spawn: (command) => systemPart().system.spawn(command),
  runToEnd: runInThisWorker,
};

export function replaceLauncher(given: Launcher): void {
  launcher = given;
}

/** Calls `start` with the child's streams. `piped` makes the handle for each that the caller reads or writes. */
export function withStreams<T>(
  { stdio }: Request,
  piped: (fd: number) => Handle,
  start: (handles: StandardHandles) => T,
): T {
  const ends = stdio.map((kind, fd) => {
    if (kind === "inherit") return launcher.inherited(fd);
    return kind === "pipe" ? { handle: piped(fd), isOwn: false } : { handle: NULL_HANDLE, isOwn: true };
  });
  try {
    return start(ends.map(({ handle }) => handle) as StandardHandles);
  } finally {
    for (const { handle, isOwn } of ends) if (!isOwn) launcher.system.tell("close", handle);
  }
}

/** Such a command cannot start Python or Node, or wait for the network. */
function runInThisWorker(request: Request, input: Uint8Array, maxBuffer: number): Ran<Buffer> {
  const { system, synchronous } = systemPart();
  const { direct, table } = system;
  const { timeout, killSignal } = request.options;
  const chunks: Buffer[][] = [[], [], []];
  const outputs: Handle[] = [];
  let [pid, size] = [0, 0];
  let gaveUp: Ran["gaveUp"];

  function giveUp(why: Ran["gaveUp"]): void {
    gaveUp ??= why;
    if (table.find(pid)) table.kill(pid, readSignal(killSignal));
  }

  function piped(fd: number): Handle {
    if (fd === 0) return handleWith(direct, input);
    const handle = newHandle();
    outputs.push(handle);
    direct.lend(handle, (bytes) => {
      if (size <= maxBuffer) chunks[fd]?.push(Buffer.from(bytes));
      size += bytes.length;
      if (size > maxBuffer) giveUp("ENOBUFS");
    });
    return handle;
  }

  const cancelTimeout = timeout ? synchronous.after(timeout, () => giveUp("ETIMEDOUT")) : undefined;
  try {
    const child = withStreams(request, piped, (stdio) => synchronous.start({ ...request.command, stdio }));
    ({ pid } = child);
    // As in Node, it waits for whatever still holds the pipes.
    const isQuiet = () => gaveUp !== undefined || !outputs.some((handle) => table.pipes.isOpen(handle));
    const status = child.wait({ heed: () => supervisor.poll(0), isQuiet });
    return { pid, status, gaveUp, output: chunks.map((pieces) => Buffer.concat(pieces)) };
  } finally {
    cancelTimeout?.();
  }
}
