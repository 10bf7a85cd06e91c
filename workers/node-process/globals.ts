// Makes the worker's global scope, and `process`, into a Node program's.

import { builtins } from "../node/builtins.js";
import { readSignal } from "../node/child-process/options.js";
import { coded } from "../node/errors.js";
import { folderAt, workingFolder } from "../node/fs/places.js";
import { host, loop } from "../node/lent.js";
import { process } from "../node/lifetime.js";
import { Buffer } from "../node/modules/buffer.js";
import os from "../node/modules/os.js";
import { defaultAction, SIGNAL_NAMES } from "../system/signals.js";
import type { Connection } from "./connection.js";
import type { Life } from "./life.js";
import { timers } from "./timers.js";

/** Packages take these for signs of a browser, and the short ones would hide a misspelt variable. */
const NOT_IN_NODE = `self name origin location close prompt display importScripts postMessage onmessage onerror
  addEventListener removeEventListener dispatchEvent WorkerGlobalScope DedicatedWorkerGlobalScope Worker
  requestAnimationFrame cancelAnimationFrame`.split(/\s+/);

/** The browser's own work and the page's, for which a process must wait as it does for a timer. */
const WAITED_FOR: [holder: object | undefined, names: string][] = [
  [globalThis, "fetch"],
  [host, "request"],
  [Response.prototype, "arrayBuffer blob bytes formData json text"],
  [Request.prototype, "arrayBuffer blob bytes formData json text"],
  [Blob.prototype, "arrayBuffer bytes text"],
  [ReadableStreamDefaultReader.prototype, "read"],
  [ReadableStream.prototype, "pipeTo"],
  [Object.getPrototypeOf(new ReadableStream()[Symbol.asyncIterator]?.() ?? {}), "next"],
  [WebAssembly, "compile instantiate compileStreaming instantiateStreaming"],
  [
    globalThis.SubtleCrypto?.prototype,
    "decrypt deriveBits deriveKey digest encrypt exportKey generateKey importKey sign verify",
  ],
];

export function installGlobals(connection: Connection, life: Life): void {
  installProcess(connection, life);
  trapSignals(connection);
  for (const [holder = {}, names] of WAITED_FOR) for (const name of names.split(" ")) waitFor(holder, name, life);
  for (let holder = globalThis; holder; holder = Object.getPrototypeOf(holder)) {
    for (const name of NOT_IN_NODE) Reflect.deleteProperty(holder, name);
  }
  Reflect.deleteProperty(Number.prototype, "unref");
  Object.assign(builtins.get("timers") as object, timers);
  for (const [name, value] of Object.entries({ process, Buffer, global: globalThis, ...timers })) {
    Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
  }
}

function installProcess({ link, launch }: Connection, life: Life): void {
  const { pid, parentPid, command } = launch;
  let cwd = folderAt(command.cwd, "chdir").absolute;
  workingFolder.get = () => cwd;
  delete process.env.HOME;
  Object.assign(process.env, command.env);
  Object.assign(process, {
    pid,
    ppid: parentPid,
    argv0: "node",
    execPath: "/usr/bin/node",
    release: { name: "node" },
    features: { typescript: "transform", require_module: true },
    [Symbol.toStringTag]: "process",
    exit: life.exit,
    ...Object.fromEntries(["getuid", "geteuid", "getgid", "getegid"].map((name) => [name, () => os.userInfo().uid])),
    reallyExit: (code = 0) => life.halt(() => link.tell("exit", code & 0xff)),
    getBuiltinModule: (name: string) => builtins.get(name.replace(/^node:/, "")),
    chdir(given: string): void {
      cwd = folderAt(given, "chdir").absolute;
    },
    kill(target: number, given?: string | number): true {
      const signal = readSignal(given);
      if (signal === 0 && target !== pid)
        throw coded("ENOSYS", "kill: asking whether a process exists is not available");
      const isFatal = defaultAction(signal) === "end" && process.listenerCount(`SIG${SIGNAL_NAMES[signal]}`) === 0;
      if (target === pid && isFatal) life.halt(() => link.tell("kill", pid, signal));
      void link
        .ask("kill", target, signal)
        .catch(() => {})
        .finally(life.hold());
      return true;
    },
  });
}

function trapSignals({ link }: Connection): void {
  function tell(added?: unknown): void {
    const isHeard = (name: string) => added === `SIG${name}` || process.listenerCount(`SIG${name}`) > 0;
    link.tell(
      "trap",
      SIGNAL_NAMES.flatMap((name, signal) => (isHeard(name) ? signal : [])),
    );
  }
  process.on("newListener", (name) => String(name).startsWith("SIG") && tell(name));
  process.on("removeListener", (name) => String(name).startsWith("SIG") && tell());
  link.onOrder = (order) => {
    if (!("signal" in order)) return;
    const name = `SIG${SIGNAL_NAMES[order.signal]}`;
    loop.afterIo(() => process.emit(name, name, order.signal));
  };
}

function waitFor(holder: object, name: string, life: Life): void {
  if (!Object.hasOwn(holder, name)) return;
  const apply = (native: () => Promise<unknown>, self: unknown, args: unknown[]) =>
    Reflect.apply(native, self, args).finally(life.hold());
  Reflect.set(holder, name, new Proxy(Reflect.get(holder, name), { apply }));
}
