import { messageOf } from "../../src/protocol/errors.js";
import type { Wheel } from "../../src/protocol/kernel.js";
import type { Services } from "../shared/engine.js";
import { Archive } from "./files/archive.js";
import { mountWheel } from "./files/wheels.js";
import type { Pyodide } from "./pyodide/pyodide.js";

const NEXT_STEP_MS = 2000;

interface Callbacks {
  /** Sends on what was written to descriptors 1 and 2. */
  flush(): void;
  /** Ends the job under way, with its outcome as JSON. */
  finish(outcomeJson: string): void;
  /** Asks for one turn of the event loop. A delay replaces the last delay asked for. */
  wake(delayMs: number): void;
}

/** The module `_sandtab_js`. Python keeps nothing from it but text and numbers, since an image would lose the rest. */
export function createBridge(pyodide: Pyodide, { output, stop, host }: Services, callbacks: Callbacks) {
  const mount = (wheels: Wheel[]) => mountWheels(pyodide, wheels);
  let parentRunId: number | undefined;
  output.findParent = () => parentRunId;
  return {
    ...callbacks,
    setParent(runId: number | undefined) {
      parentRunId = runId;
    },
    display: (bundleJson: string) => output.display(JSON.parse(bundleJson)),
    updateDisplay: (id: string, bundleJson: string) => output.update(id, JSON.parse(bundleJson)),
    clearOutput: (wait: boolean) => output.clear(wait),

    isInteractive: () => host.interactive,
    input: (prompt: string, secret: boolean) => reply(host.request({ kind: "input", prompt, secret })),
    call: (name: string, argsJson: string) => reply(host.request({ kind: "call", name, argsJson })),
    fetchWheels: (requestJson: string) => {
      const request: { kind: "packages" | "modules"; names: string[]; installed: string[] } = JSON.parse(requestJson);
      return reply(host.request(request).then(mount));
    },
    mountWheelFile(path: string) {
      const node = pyodide.files.find(path);
      if (!node) throw new Error("there is no such file");
      mountWheel(pyodide.files, new Archive(new Blob([pyodide.files.bytesOf(node)])), "site");
    },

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
    expectSlowCode: () => pyodide.signals.expectSlowCode(),
    guardStack: () => pyodide.guardStack(),
    canSuspend: () => pyodide.canSuspend,
    isLost: (value: unknown) => pyodide.references.isLost(value),
  };
}

/** Gives what packages.py needs to know of them. */
export function mountWheels(pyodide: Pyodide, wheels: Wheel[]): Pick<Wheel, "name" | "version" | "imports">[] {
  for (const { data, sha256, installDir, fileName } of wheels) {
    try {
      mountWheel(pyodide.files, new Archive(data, sha256), installDir);
    } catch (error) {
      throw new Error(`${fileName} could not be installed: ${messageOf(error)}`);
    }
  }
  return wheels.map(({ name, version, imports }) => ({ name, version, imports }));
}

function reply(answer: Promise<unknown>): Promise<string> {
  return answer.then(
    (value) => JSON.stringify({ value }),
    (error) => JSON.stringify({ error: messageOf(error) }),
  );
}

let neverNotified: Int32Array | undefined;

/** Shared WebAssembly memory can be waited on even in a page that is not cross-origin isolated, except in WebKit. */
function block(ms: number): void {
  const until = performance.now() + ms;
  try {
    neverNotified ??= new Int32Array(new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }).buffer);
    Atomics.wait(neverNotified, 0, 0, ms);
  } catch {
    while (performance.now() < until);
  }
}
