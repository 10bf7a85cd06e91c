import { format, inspect } from "node-inspect-extracted";
import type { StreamName } from "../../src/protocol/outputs.js";
import type { HeldOutputs } from "./held-outputs.js";
import { describeError, isObject } from "./inspect.js";
import { formatTable } from "./table.js";

/** Makes a console that prints as Node's does. `heed` throws when the run is being stopped. */
export function createConsole(output: Pick<HeldOutputs, "print" | "clear">, heed: () => void) {
  const counts = new Map<string, number>();
  const timers = new Map<string, number>();
  let indent = "";

  function write(stream: StreamName, make: () => string): void {
    heed();
    output.print(stream, () => (indent ? `${indent}${make().replaceAll("\n", `\n${indent}`)}\n` : `${make()}\n`));
  }
  const log = (...args: unknown[]) => write("stdout", () => format(...args));
  const error = (...args: unknown[]) => write("stderr", () => format(...args));

  function group(...args: unknown[]): void {
    if (args.length > 0) log(...args);
    indent += "  ";
  }

  function logTime(method: string, label: string, args: unknown[]): void {
    const start = timers.get(label);
    if (start === undefined) error(`Warning: No such label '${label}' for console.${method}()`);
    else log("%s: %s", label, formatDuration(performance.now() - start), ...args);
  }

  const ignore = () => {};
  return {
    log,
    info: log,
    debug: log,
    dirxml: log,
    error,
    warn: error,
    group,
    groupCollapsed: group,
    groupEnd(): void {
      indent = indent.slice(2);
    },
    dir(value: unknown, options?: object): void {
      write("stdout", () => inspect(value, { customInspect: false, ...options }));
    },
    table(data: unknown, columns?: string[]): void {
      if (columns !== undefined && !Array.isArray(columns)) {
        throw new TypeError("console.table: columns must be an array");
      }
      log(isObject(data) ? formatTable(data, columns) : data);
    },
    assert(condition?: unknown, ...args: unknown[]): void {
      if (condition) return;
      if (typeof args[0] === "string") error(`Assertion failed: ${args[0]}`, ...args.slice(1));
      else error("Assertion failed", ...args);
    },
    trace(...args: unknown[]): void {
      error(describeError(new Error(format(...args))).traceback.replace(/^Error/, "Trace"));
    },
    count(label: unknown = "default"): void {
      const count = (counts.get(`${label}`) ?? 0) + 1;
      counts.set(`${label}`, count);
      log(`${label}: ${count}`);
    },
    countReset(label: unknown = "default"): void {
      if (!counts.delete(`${label}`)) error(`Warning: Count for '${label}' does not exist`);
    },
    time(label: unknown = "default"): void {
      if (timers.has(`${label}`)) error(`Warning: Label '${label}' already exists for console.time()`);
      else timers.set(`${label}`, performance.now());
    },
    timeLog(label: unknown = "default", ...args: unknown[]): void {
      logTime("timeLog", `${label}`, args);
    },
    timeEnd(label: unknown = "default"): void {
      logTime("timeEnd", `${label}`, []);
      timers.delete(`${label}`);
    },
    clear(): void {
      output.clear(false);
    },
    profile: ignore,
    profileEnd: ignore,
    timeStamp: ignore,
  };
}

function formatDuration(ms: number): string {
  return ms < 1000 ? `${Number(ms.toFixed(3))}ms` : `${(ms / 1000).toFixed(3)}s`;
}
