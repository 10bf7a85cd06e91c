import { expose } from "comlink";
import type { GuestMessage, KernelCalls } from "../../src/protocol/kernel.js";
import { limits } from "../../src/protocol/limits.js";
import type { Engine, Services } from "./engine.js";
import { HostLink } from "./host-link.js";
import { OutputBuffer } from "./output-buffer.js";
import { prepareRealm } from "./realm.js";
import { StopFlag } from "./stop-flag.js";

/** How often a task that awaits is checked for a stop. */
const WATCH_MS = 25;
/** Completions and previews can reach guest code, such as a `__repr__` that never returns. */
const INSPECT_MS = 2000;
/** How long a timer or task may hold the thread between runs before it is stopped. */
const BACKGROUND_MS = 5000;

/** A worker's entry point: serves the engine as a `KernelCalls` on the port that the frame sends first. */
export function serve(createEngine: (services: Services) => Engine): void {
  prepareRealm();
  addEventListener(
    "message",
    ({ ports: [port] }) => {
      if (port) expose(createKernel(port.postMessage.bind(port), createEngine), port);
    },
    { once: true },
  );
}

function createKernel(
  post: (message: GuestMessage) => void,
  createEngine: (services: Services) => Engine,
): KernelCalls {
  const output = new OutputBuffer((outputs) => post({ type: "output", outputs }));
  const stop = new StopFlag((time) => output.flushIfDue(time));
  const host = new HostLink(post, output, stop);
  const engine = createEngine({ output, stop, host });
  let busy = false;

  // The deadline between runs is reached only by code that keeps this timer from firing.
  setInterval(() => busy || stop.arm(BACKGROUND_MS), BACKGROUND_MS / 10);

  /** Does work that may enter guest code, under the stop flag. */
  async function supervised<T>(work: () => T | Promise<T>, timeoutMs: number, signalUrl?: string): Promise<T> {
    const watch = (): void => {
      timer = setTimeout(watch, WATCH_MS);
      const reason = stop.check();
      if (!reason) return;
      engine.cancel(reason);
      host.abandon();
    };
    let timer = setTimeout(watch, WATCH_MS);
    busy = true;
    stop.arm(timeoutMs, signalUrl);
    try {
      return await work();
    } finally {
      clearTimeout(timer);
      stop.arm(BACKGROUND_MS);
      busy = false;
    }
  }

  /** Output between runs gets a new budget at each ping, which bounds its rate. */
  function sendIdleOutput(nextBudget: number): void {
    const outputs = output.rotate(nextBudget);
    if (outputs.length > 0) post({ type: "output", outputs });
  }

  return {
    boot: (request) => supervised(() => engine.boot(request), Infinity),
    open: (request) => supervised(() => engine.open(request), Infinity),
    async run({ task, signalUrl, timeoutMs, outputChars, stdin, interactive, files }) {
      post({ type: "started" });
      sendIdleOutput(outputChars);
      if (files.length > 0) engine.applyFiles(files);
      host.stdin = stdin;
      host.interactive = interactive;
      const outcome = await supervised(() => engine.execute(task), timeoutMs, signalUrl);
      host.stdin = [];
      host.interactive = false;
      return { ...outcome, outputs: output.rotate(limits.outputChars), files: engine.takeFiles() };
    },
    complete: (code, cursor) => supervised(() => engine.complete(code, cursor), INSPECT_MS),
    variables: () => supervised(() => engine.variables(), INSPECT_MS),
    save: (request) => supervised(() => engine.save(request), Infinity),
    answer: async (requestId, reply) => host.answer(requestId, reply),
    async ping(signalUrl) {
      if (!busy) {
        stop.arm(BACKGROUND_MS, signalUrl);
        sendIdleOutput(limits.outputChars);
      }
      return { memoryMb: engine.memoryMb(), files: busy ? [] : engine.takeFiles() };
    },
  };
}
