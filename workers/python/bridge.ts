import { messageOf } from "../../src/protocol/errors.js";
import { readPipArguments, splitPipCommand } from "../../src/protocol/pip.js";
import type { Services } from "../shared/engine.js";
import { block } from "../shared/waiting.js";
import { coreCount } from "../system/cores.js";
import { builtInName, isBuiltIn } from "../system/resolve.js";
import type { StandardLibrary } from "./files/standard-library.js";
import { hasConsoleScript, installedVersions } from "./files/wheels.js";
import { sendRequest, sendRequestBlocking } from "./http.js";
import { Installer } from "./installer.js";
import type { Lessons } from "./learning/lessons.js";
import type { Pyodide } from "./pyodide/pyodide.js";
import type { PyFunction } from "./pyodide/types.js";
import type { Scheduler } from "./scheduler.js";

const NEXT_STEP_MS = 2000;

interface Callbacks {
  /** Sends on what was written to descriptors 1 and 2. */
  flush(): void;
  /** Ends the job under way, with its outcome as JSON. */
  finish(outcomeJson: string): void;
  /** Tells how the job will end, once the import that a stop is waiting for has finished. */
  linger(outcomeJson: string): void;
  /** Says whether a library is being imported. */
  setImporting(isImporting: boolean): void;
  /** Asks for one turn of the event loop. A delay replaces the last delay asked for. */
  wake(delayMs: number): void;
  /** Asks for a new stack, on which to call `run_thread`. */
  startThread(ident: number): void;
  /** See processes/guest-calls.ts. */
  systemCall(name: string, argsJson: string): string;
  /** Asks for a call of `ring` after this delay, in place of the last one asked for. */
  setAlarm(delayMs?: number): void;
}

/** The module `_sandtab_js`. Python keeps nothing from it but text and numbers, since an image would lose the rest. */
export function createBridge(
  pyodide: Pyodide,
  { output, stop, host }: Services,
  scheduler: Scheduler,
  library: StandardLibrary,
  lessons: Lessons,
  callbacks: Callbacks,
) {
  const installer = new Installer(pyodide.files, host, lessons);
  let finishClaim: PyFunction | undefined;
  let parentRunId: number | undefined;
  output.findParent = () => parentRunId;
  return {
    ...callbacks,
    ...lessons.bridge(pyodide.files),
    setParent(runId: number | undefined, isAside: boolean) {
      parentRunId = runId;
      output.isAside = isAside;
    },
    display: (bundleJson: string) => output.display(JSON.parse(bundleJson)),
    updateDisplay: (id: string, bundleJson: string) => output.update(id, JSON.parse(bundleJson)),
    clearOutput: (wait: boolean) => output.clear(wait),
    clearCount: () => output.clearCount,

    isInteractive: () => host.interactive,
    input: (prompt: string, secret: boolean) => reply(host.request({ kind: "input", prompt, secret })),
    call: (name: string, argsJson: string) => reply(host.request({ kind: "call", name, argsJson })),
    fetchPart: (name: string) =>
      reply(host.request({ kind: "program", name: `python-${name}` }).then((part) => part.text())),
    splitPipCommand: (text: string) => JSON.stringify(splitPipCommand(text)),
    readPipArguments: (json: string) => JSON.stringify(readPipArguments(JSON.parse(json))),
    installLines: (json: string, options: string) =>
      reply(installer.installLines(JSON.parse(json), JSON.parse(options))),
    installModules: (json: string) => reply(installer.installModules(JSON.parse(json))),
    uninstall: (json: string) => reply(installer.uninstall(JSON.parse(json))),
    unpin: (...removed: string[]) => void reply(installer.unpin(removed)),
    installedVersions: () => JSON.stringify(installedVersions(pyodide.files)),
    hasLibrary: () => library.isHere,
    awaitLibrary: () => reply(library.arrival()),
    sendRequest,
    sendRequestBlocking,

    /** Returns why the message was refused, if it was. */
    send(topic: string, json: string, ...buffers: Uint8Array[]): string | undefined {
      try {
        return void host.send({ topic, json, buffers });
      } catch (error) {
        return messageOf(error);
      }
    },
    assigns: (namesJson: string) => host.assigns(JSON.parse(namesJson)),
    finished: (changesJson: string) => host.finished(JSON.parse(changesJson)),

    stopReason: () => stop.reason,
    /** After stopping a background step. The next in the same turn gets a deadline too, as no timer can set one. */
    rearm: () => stop.arm(NEXT_STEP_MS),
    /** Returns whether the code should stop. */
    pause(ms: number): boolean {
      output.flushIfDue(performance.now() + ms);
      block(ms);
      return stop.check() !== undefined;
    },
    /** Says what the `run_sync` that comes next is to wait for. */
    prepareToSuspend: (key: number, timeoutMs: number) =>
      pyodide.threadState.waitFor(scheduler.suspend(key, timeoutMs)),
    resume: (key: number) => scheduler.resume(key),
    beginTurn: () => scheduler.beginTurn(),
    setSlice: (ms?: number) => scheduler.setSlice(ms),
    switchThreadState: (from: number, to: number) => pyodide.threadState.switch(from, to),
    clearThreadState: () => pyodide.threadState.clear(),

    expectSlowCode: () => pyodide.signals.expectSlowCode(),
    heapBytes: () => pyodide.heap.bytes.length,
    heapLimit: () => pyodide.heap.limit,
    guardStack: () => pyodide.guardStack(),
    sqlite(call: "enable" | "lastPath" | "keep" | "letGo" | "claim" | "assume", path: string) {
      if (call === "enable") return pyodide.sqlite.enable(pyodide.files);
      if (call === "lastPath") return pyodide.sqlite.lastPath;
      if (call !== "claim") return pyodide.sqlite[call](path);
      void pyodide.sqlite.claim(path).then((isGranted) => {
        finishClaim ??= pyodide.import<"finish_claim">("_sandtab.libraries.sqlite_locks").finish_claim;
        finishClaim(path, isGranted);
      });
    },
    mendSqliteJoins: (connection: number) => pyodide.mendSqliteJoins(connection),
    coreCount,
    isProgram: (name: string) => isBuiltIn(builtInName(name) ?? name) || hasConsoleScript(pyodide.files, name),
    readTimeZone: () => pyodide.readTimeZone(),
    language: () => navigator.language,
    canSuspend: () => pyodide.canSuspend,
    isLost: (value: unknown) => pyodide.references.isLost(value),
  };
}

function reply(answer: Promise<unknown>): Promise<string> {
  return answer.then(
    (value) => JSON.stringify({ value }),
    (error) => JSON.stringify({ error: messageOf(error) }),
  );
}
