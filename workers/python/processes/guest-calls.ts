import { type Fork, type Region, type Semaphore, type System, type Timeout, whenReady } from "../../system/calls.js";
import { describeFailure } from "../../system/errors.js";
import type { Interpreter } from "../interpreter.js";
import type { PyFunction } from "../pyodide/types.js";
import type { Descriptors } from "./descriptors.js";
import { mountedWheels } from "./file-copies.js";

interface Parts {
  system: System;
  descriptors: Descriptors;
  python: Interpreter;
  /** The shared image, which a fork's image is a difference from. */
  base?: Blob;
}

/**
 * What guest/_sandtab/processes/system.py calls, in the context and in its children. It takes and gives JSON. A call
 * that has to wait gives a number, and its outcome goes to `finish` there, so that Python never holds a promise.
 */
export function guestCalls({ python, system, descriptors, base }: Parts, more = {}): Interpreter["onSystemCall"] {
  const { pyodide } = python;
  const calls: Record<string, (...args: never[]) => unknown> = {
    pipe: (duplex: boolean) => descriptors.makePipe(duplex).map((handle) => descriptors.open(handle)),
    isPipe: (fd: number) => descriptors.isPipe(fd),
    fetch: (fd: number, length: number, timeout: Timeout) => descriptors.fetch(fd, length, timeout),
    poll: (reads: number[], writes: number[], timeout: Timeout) => descriptors.poll(reads, writes, timeout),
    drain: (fd: number) => !descriptors.isPipe(fd) || system.ask("drain", descriptors.handleOf(fd)),

    listen: (address: string, isOpen: boolean) => system.ask("listen", address, isOpen),
    accept: (address: string) => whenReady(system.ask("accept", address), (handle) => descriptors.open(handle)),
    async connect(address: string) {
      const [mine, theirs] = descriptors.makePipe(true);
      try {
        await system.ask("offer", address, theirs);
      } catch (error) {
        for (const handle of [mine, theirs]) system.tell("close", handle);
        throw error;
      }
      return descriptors.open(mine);
    },

    acquire: (semaphore: Semaphore, timeout: Timeout) => system.ask("acquire", semaphore, timeout),
    /** Only a caller that is unsure whether it may release waits to hear. */
    release: (semaphore: Semaphore, isSure: boolean) => system[isSure ? "tell" : "ask"]("release", semaphore),
    count: (semaphore: Semaphore) => system.ask("count", semaphore),

    spawn: (argv: string[], cwd: string, env: Record<string, string>, fds: number[], parentPid?: number) =>
      descriptors.passOn(fds, (stdio) => system.ask("spawn", { argv, cwd, env, stdio, parentPid })),
    async fork(body: number, shared: Region[]) {
      // The image can be taken once the Python that called is suspended.
      await undefined;
      const { image } = python.snapshot({ base, maxBytes: Infinity });
      const others = descriptors.list().filter(([fd]) => fd > 2);
      return descriptors.passOn([0, 1, 2], (stdio) => {
        const fork: Fork = {
          image,
          body,
          wheels: mountedWheels(pyodide.files),
          descriptors: [...stdio.entries(), ...others],
          shared,
        };
        return system.ask("fork", fork);
      });
    },
    wait: (pid: number, timeout: Timeout) => system.ask("wait", pid, timeout),
    kill: (pid: number, signal: number) => system.ask("kill", pid, signal),
    exit: (code: number) => system.tell("exit", code),
    ...more,
  };

  const succeed = (value: unknown) => JSON.stringify({ value });
  const fail = (error: unknown) => JSON.stringify({ error: describeFailure(error) });
  let finish: PyFunction | undefined;
  let lastId = 0;
  return (name, argsJson) => {
    try {
      const result = calls[name]?.(...(JSON.parse(argsJson) as never[]));
      if (!(result instanceof Promise)) return succeed(result);
      const pending = ++lastId;
      result.then(succeed, fail).then((reply) => {
        finish ??= pyodide.import<"finish">("_sandtab.processes.system").finish;
        finish(pending, reply);
      });
      return JSON.stringify({ pending });
    } catch (error) {
      return fail(error);
    }
  };
}
