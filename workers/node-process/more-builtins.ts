// What a process has of Node's modules beyond what a cell has.

import diagnostics from "unenv/node/diagnostics_channel";
import punycode from "unenv/node/punycode";
import type { Child } from "../javascript/modules/parts.js";
import { builtins } from "../node/builtins.js";

export function addBuiltins({ evaluateText }: Child): void {
  builtins.set("diagnostics_channel", diagnostics).set("punycode", punycode);
  // A worker has one realm, so only what runs in that one can work.
  const vm = builtins.get("vm") as Record<string, unknown>;
  class Script {
    constructor(private readonly code: string) {}

    runInThisContext(): unknown {
      return evaluateText(this.code);
    }
  }
  Object.assign(Script.prototype, { runInContext: vm.runInContext, runInNewContext: vm.runInNewContext });
  Object.assign(vm, {
    Script,
    runInThisContext: (code: string) => evaluateText(code),
    compileFunction: (code: string, parameters: string[] = []) =>
      evaluateText(`(function (${parameters}) {${code}\n})`),
  });

  const performance = standInFor(globalThis.performance);
  Object.defineProperty(globalThis, "performance", { value: performance, writable: true, configurable: true });
  Object.assign(builtins.get("perf_hooks") as object, { performance });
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
