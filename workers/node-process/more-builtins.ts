// What a process has of Node's modules beyond what a cell has.

import diagnostics from "unenv/node/diagnostics_channel";
import punycode from "unenv/node/punycode";
import type { Child } from "../javascript/modules/parts.js";
import { builtins } from "../node/builtins.js";
import os from "../node/modules/os.js";
import type { Life } from "./life.js";
import { deserialize, serialize } from "./serialize.js";
import { vmModule } from "./vm.js";

const NativeChannel = globalThis.MessageChannel;

export function addBuiltins(child: Child, life: Life): void {
  const extend = (name: string, more: object) => Object.assign(builtins.get(name) as object, more);
  builtins.set("diagnostics_channel", diagnostics).set("punycode", punycode).set("vm", vmModule(child));
  extend("v8", { serialize, deserialize });
  extend("console", { Console: consoleClass(child) });
  // There are no threads and no `fork`, so tools should plan for one core.
  const [core] = os.cpus();
  extend("os", { availableParallelism: () => 1, cpus: () => [core] });
  const MessageChannel = channelClass(life);
  Object.assign(globalThis, { MessageChannel });
  extend("worker_threads", { MessageChannel, MessagePort });

  const performance = standInFor(globalThis.performance);
  Object.defineProperty(globalThis, "performance", { value: performance, writable: true, configurable: true });
  extend("perf_hooks", { performance });
}

type Sink = { write(text: string): unknown };

function consoleClass({ createConsole }: Child) {
  type Methods = Record<string, (...args: unknown[]) => void>;
  const printingTo = (sinks?: Record<"stdout" | "stderr", Sink>) =>
    createConsole({ print: (name, make) => void sinks?.[name].write(make()), clear() {} }, () => {}) as Methods;
  const names = Object.keys(printingTo());
  return class Console {
    readonly #methods: Methods;

    constructor(first: Sink | { stdout: Sink; stderr?: Sink }, second?: Sink) {
      const { stdout, stderr = stdout } = "write" in first ? { stdout: first, stderr: second } : first;
      this.#methods = printingTo({ stdout, stderr });
      // As in Node they are bound, a subclass's too.
      for (const name of names) Reflect.set(this, name, (Reflect.get(this, name) as Methods[string]).bind(this));
    }

    static {
      for (const name of names) {
        Reflect.set(Console.prototype, name, function (this: Console, ...args: unknown[]) {
          this.#methods[name]?.(...args);
        });
      }
    }
  };
}

/** A message that is on its way keeps the process. */
function channelClass(life: Life) {
  return class MessageChannel extends NativeChannel {
    constructor() {
      super();
      for (const port of [this.port1, this.port2]) {
        const post = port.postMessage;
        function postMessage(...args: unknown[]): void {
          Reflect.apply(post, port, args);
          // Messages are delivered in the order in which they were posted.
          const { port1, port2 } = new NativeChannel();
          const release = life.hold();
          port1.onmessage = () => {
            port1.close();
            release();
          };
          port2.postMessage(null);
        }
        Object.assign(port, { postMessage, ref() {}, unref() {} });
      }
    }
  };
}

/** Tests replace the clock's methods, and the event loop must go on reading the real one. */
function standInFor(real: object): object {
  const own = {};
  return new Proxy(own, {
    has: (_, key) => key in real,
    get(_, key) {
      const value = Reflect.get(Object.hasOwn(own, key) ? own : real, key);
      return typeof value === "function" && key !== "constructor" && !Object.hasOwn(own, key)
        ? value.bind(real)
        : value;
    },
  });
}
