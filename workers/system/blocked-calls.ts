// The calls for which a Node process stands still. Each reply is slow to read, so each call does a whole job.

import type { BlockedCall, Handle, RunToEnd, StandardHandles, System } from "./calls.js";
import { handleWith, newHandle } from "./streams.js";
import { concatBytes } from "./text.js";

const READ_BYTES = 2 ** 24;

export interface Ran<Bytes = Uint8Array> {
  pid: number;
  /** As the call `wait` gives it. */
  status: number;
  /** By descriptor, what it wrote to each pipe. */
  output: Bytes[];
  /** Why it was sent the signal, if it was. */
  gaveUp?: "ETIMEDOUT" | "ENOBUFS";
}

export async function carryOut(system: System, call: BlockedCall): Promise<unknown> {
  if ("run" in call) return runToEnd(system, call.run);
  if ("drain" in call) return system.ask("drain", call.drain);
  return call.toEnd ? readToEnd(system, call.read) : system.ask("read", call.read, READ_BYTES, null);
}

async function readToEnd(system: System, handle: Handle, wantsMore = (_size: number) => true): Promise<Uint8Array> {
  const pieces: Uint8Array[] = [];
  for (;;) {
    const bytes = (await system.ask("read", handle, READ_BYTES, null)) as Uint8Array;
    pieces.push(bytes);
    if (bytes.length === 0 || !wantsMore(bytes.length)) return concatBytes(pieces);
  }
}

async function runToEnd(system: System, request: RunToEnd): Promise<Ran> {
  const { command, input, timeout, maxBuffer, killSignal } = request;
  const readEnds: Handle[] = [];
  const stdio = request.stdio.map((given, fd) => {
    if (given !== null) return given;
    if (fd === 0) return handleWith(system, input);
    const write = newHandle();
    readEnds[fd] = newHandle();
    system.tell("pipe", readEnds[fd], write, false);
    return write;
  }) as StandardHandles;
  const started = system.ask("spawn", { ...command, stdio });
  for (const [fd, handle] of stdio.entries()) if (request.stdio[fd] === null) system.tell("close", handle);

  const ran: Ran = { pid: 0, status: 0, output: [] };
  let [size, timer] = [0, undefined as ReturnType<typeof setTimeout> | undefined];
  function giveUp(why: Ran["gaveUp"]): false {
    ran.gaveUp ??= why;
    try {
      system.tell("kill", ran.pid, killSignal);
    } catch {
      // It has ended, and only its children still write.
    }
    return false;
  }
  const wantsMore = (added: number) => {
    size += added;
    return size <= maxBuffer || giveUp("ENOBUFS");
  };
  try {
    ran.pid = await started;
    if (timeout) timer = setTimeout(giveUp, timeout, "ETIMEDOUT");
    const outputs = Array.from(readEnds, (handle) =>
      handle ? readToEnd(system, handle, wantsMore) : new Uint8Array(),
    );
    ran.output = await Promise.all(outputs);
    ran.status = (await system.ask("wait", ran.pid, null)) as number;
    return ran;
  } finally {
    clearTimeout(timer);
    for (const handle of readEnds) if (handle) system.tell("close", handle);
  }
}
