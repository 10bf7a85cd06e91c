// Node's timers, which are objects.

import { wrongType } from "../node/errors.js";
import { loop, supervisor } from "../node/lent.js";
import cellTimers from "../node/modules/timers.js";
import { MOST_DELAY_MS } from "../shared/waiting.js";

type Callback = (...args: unknown[]) => void;
type Schedule = (fire: () => void) => () => void;

/** Those that have been turned into their numbers, by which they can then be cleared. */
const numbered = new Map<number, Timeout>();
let lastId = 0;

class Timeout {
  readonly #id = ++lastId;
  readonly #schedule: Schedule;
  readonly #fire: () => void;
  #cancel: (() => void) | undefined;
  #release: (() => void) | undefined;
  #hasRef = true;
  #isCleared = false;

  constructor(schedule: Schedule, callback: Callback, args: unknown[], repeats = false) {
    if (typeof callback !== "function") throw wrongType("callback", "of type function", callback);
    this.#schedule = schedule;
    this.#fire = () => {
      if (repeats) this.refresh();
      else this.#stop();
      Reflect.apply(callback, this, args);
    };
    this.refresh();
  }

  refresh(): this {
    if (this.#isCleared) return this;
    this.#cancel?.();
    this.#cancel = this.#schedule(this.#fire);
    return this.#hasRef ? this.ref() : this;
  }

  ref(): this {
    this.#hasRef = true;
    if (this.#cancel) this.#release ??= supervisor.owner.looseEnds?.hold();
    return this;
  }

  unref(): this {
    this.#hasRef = false;
    this.#letGo();
    return this;
  }

  hasRef(): boolean {
    return this.#hasRef;
  }

  close(): this {
    this.#isCleared = true;
    this.#cancel?.();
    this.#stop();
    return this;
  }

  [Symbol.toPrimitive](): number {
    if (this.#cancel) numbered.set(this.#id, this);
    return this.#id;
  }

  [Symbol.dispose](): void {
    this.close();
  }

  #stop(): void {
    this.#cancel = undefined;
    numbered.delete(this.#id);
    this.#letGo();
  }

  #letGo(): void {
    this.#release?.();
    this.#release = undefined;
  }
}

function after(given: unknown): Schedule {
  const delay = Number(given) >= 1 && Number(given) <= MOST_DELAY_MS ? Math.trunc(Number(given)) : 1;
  return (fire) => loop.after(delay, fire);
}

function clear(timer: unknown): void {
  (timer instanceof Timeout ? timer : numbered.get(Number(timer)))?.close();
}

export const timers = {
  setTimeout: (callback: Callback, delay?: number, ...args: unknown[]) => new Timeout(after(delay), callback, args),
  setInterval: (callback: Callback, delay?: number, ...args: unknown[]) =>
    new Timeout(after(delay), callback, args, true),
  setImmediate: (callback: Callback, ...args: unknown[]) =>
    new Timeout((fire) => loop.immediately(fire), callback, args),
  clearTimeout: clear,
  clearInterval: clear,
  clearImmediate: clear,
};

for (const name of ["setTimeout", "setImmediate"] as const) {
  Object.defineProperty(timers[name], Symbol.for("nodejs.util.promisify.custom"), { value: cellTimers.promises[name] });
}
