import EventEmitter from "events";
import { Readable } from "readable-stream";
import { aborted } from "../errors.js";

/** Iterates over the arguments of each event, until an "error" event or the signal ends it. */
function on(emitter: EventEmitter, name: string, { signal }: { signal?: AbortSignal } = {}): AsyncIterable<unknown[]> {
  const events = new Readable({ objectMode: true, read() {}, ...{ signal } });
  const push = (...args: unknown[]) => events.push(args);
  const fail = (error: Error) => events.destroy(error);
  emitter.on(name, push).on("error", fail);
  events.once("close", () => emitter.off(name, push).off("error", fail));
  return events[Symbol.asyncIterator]();
}

const { once: onceEmitted } = EventEmitter;

/** The library's own ignores the signal. */
function once(emitter: EventEmitter, name: string, { signal }: { signal?: AbortSignal } = {}): Promise<unknown[]> {
  if (!signal) return onceEmitted(emitter, name);
  return new Promise((resolve, reject) => {
    const abort = () => reject(aborted(signal));
    if (signal.aborted) return abort();
    signal.addEventListener("abort", abort, { once: true });
    onceEmitted(emitter, name)
      .then(resolve, reject)
      .finally(() => signal.removeEventListener("abort", abort));
  });
}

export default Object.assign(EventEmitter, {
  on,
  once,
  getEventListeners: (emitter: EventEmitter, name: string) => emitter.listeners(name),
  setMaxListeners(count: number, ...emitters: Partial<EventEmitter>[]): void {
    if (emitters.length === 0) EventEmitter.defaultMaxListeners = count;
    for (const emitter of emitters) emitter.setMaxListeners?.(count);
  },
});
