// `mock.timers`: a clock that moves only when a test moves it.

import { coded } from "../errors.js";
import timers from "../modules/timers.js";

type Callback = (...args: unknown[]) => void;

const APIS = ["setTimeout", "setInterval", "setImmediate", "Date"];

class MockTimer {
  constructor(
    public due: number,
    readonly call: () => void,
    readonly period?: number,
  ) {}

  ref(): this {
    return this;
  }

  unref(): this {
    return this;
  }
}

export class MockTimers {
  #now = 0;
  readonly #pending = new Set<MockTimer>();
  /** What puts each of the real ones back. It is empty while the clock is off. */
  #undo: (() => void)[] = [];

  enable(given: string[] | { apis?: string[]; now?: number | Date } = {}): void {
    const { apis = APIS, now = 0 } = Array.isArray(given) ? { apis: given } : given;
    if (this.#undo.length > 0) throw coded("ERR_INVALID_STATE", "MockTimers is already enabled!");
    const unknown = apis.find((it) => !APIS.includes(it));
    if (unknown)
      throw coded("ERR_INVALID_ARG_VALUE", `${unknown} cannot be mocked. These can: ${APIS.join(", ")}`, TypeError);
    this.#now = Number(now);
    this.#undo = [() => this.#pending.clear()];
    for (const name of apis) name === "Date" ? this.#mockDate() : this.#mockTimer(name);
  }

  tick(ms = 1): void {
    this.#checkEnabled();
    this.#now += ms;
    for (let timer = this.#first(); timer && timer.due <= this.#now; timer = this.#first()) {
      if (timer.period) timer.due += timer.period;
      else this.#pending.delete(timer);
      timer.call();
    }
  }

  runAll(): void {
    this.tick([...this.#pending].reduce((longest, { due }) => Math.max(longest, due - this.#now), 0));
  }

  setTime(time = 0): void {
    this.#checkEnabled();
    this.#now = time;
  }

  reset(): void {
    for (const undo of this.#undo.splice(0)) undo();
  }

  #checkEnabled(): void {
    if (this.#undo.length === 0)
      throw coded("ERR_INVALID_STATE", "You should enable MockTimers first by calling the .enable function");
  }

  #first(): MockTimer | undefined {
    return [...this.#pending].reduce<MockTimer | undefined>(
      (first, it) => (first && first.due <= it.due ? first : it),
      undefined,
    );
  }

  #mockTimer(name: string): void {
    const start = (callback: Callback, ...rest: unknown[]) => {
      const delay = name === "setImmediate" ? -1 : Number(rest.shift()) || 0;
      const timer = new MockTimer(
        this.#now + delay,
        () => callback(...rest),
        name === "setInterval" ? Math.max(delay, 1) : undefined,
      );
      this.#pending.add(timer);
      return timer;
    };
    for (const holder of [globalThis, timers]) {
      this.#replace(holder, name, start);
      this.#replace(holder, name.replace("set", "clear"), (timer: MockTimer) => void this.#pending.delete(timer));
    }
    if (name === "setInterval") return;
    this.#replace(timers.promises, name, (...args: unknown[]) => new Promise((resolve) => start(resolve, ...args)));
  }

  #mockDate(): void {
    const mocked = new Proxy(Date, {
      apply: () => String(new Date(this.#now)),
      construct: (real, args, subclass) => Reflect.construct(real, args.length > 0 ? args : [this.#now], subclass),
      get: (real, key) => (key === "now" ? () => this.#now : Reflect.get(real, key)),
    });
    this.#replace(globalThis, "Date", mocked);
  }

  #replace(holder: object, name: string, value: unknown): void {
    const real = Object.getOwnPropertyDescriptor(holder, name) as PropertyDescriptor;
    this.#undo.push(() => Object.defineProperty(holder, name, real));
    Object.defineProperty(holder, name, { value, writable: true, configurable: true });
  }
}
