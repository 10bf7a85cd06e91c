import { aborted, wrongType } from "../errors.js";
import { guest } from "../lent.js";
import { putTicksFirst } from "../ticks.js";

const { setTimeout, setInterval, clearTimeout, clearInterval } = guest;

interface Options {
  signal?: AbortSignal;
}

function setImmediate(callback: (...args: unknown[]) => void, ...args: unknown[]) {
  if (typeof callback !== "function") throw wrongType("callback", "of type function", callback);
  return setTimeout(() => {
    putTicksFirst();
    callback(...args);
  });
}

function sleep<T>(ms?: number, value?: T, { signal }: Options = {}): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    function abort(): void {
      clearTimeout(timer);
      reject(aborted(signal));
    }
    const timer = setTimeout(() => {
      signal?.removeEventListener("abort", abort);
      resolve(value);
    }, ms);
    if (signal?.aborted) abort();
    else signal?.addEventListener("abort", abort, { once: true });
  });
}

const promises = {
  setTimeout: sleep,
  setImmediate: (value?: unknown, options?: Options) => sleep(0, value, options),
  async *setInterval(ms?: number, value?: unknown, options?: Options) {
    for (;;) yield sleep(ms, value, options);
  },
  scheduler: { wait: (ms: number, options?: Options) => sleep(ms, undefined, options), yield: () => sleep(0) },
};

/** What `util.promisify` gives for the timers, whose callback comes first. */
export const promisified = new Map<unknown, unknown>([
  [setTimeout, promises.setTimeout],
  [setImmediate, promises.setImmediate],
]);

const clearImmediate = (id?: number) => clearTimeout(id);

export default { setTimeout, setInterval, setImmediate, clearTimeout, clearInterval, clearImmediate, promises };
