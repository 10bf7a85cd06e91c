import { coded, unavailable, wrongType } from "../errors.js";
import { MockTimers } from "./mock-timers.js";

type Implementation = (...args: never[]) => unknown;
type Mock = Implementation & { mock: MockState };

interface Options {
  times?: number;
  getter?: boolean;
  setter?: boolean;
}

interface Call {
  arguments: unknown[];
  error: unknown;
  result: unknown;
  stack: Error;
  target: unknown;
  this: unknown;
}

/** What a mock function has as its `mock`. */
class MockState {
  #calls: Call[] = [];
  readonly #once = new Map<number, Implementation>();
  #implementation: Implementation;
  readonly #original: Implementation;
  readonly #times: number;
  readonly #putBack: (() => void) | undefined;

  constructor(original: Implementation, implementation: Implementation, times: number, putBack?: () => void) {
    this.#original = original;
    this.#implementation = implementation;
    this.#times = times;
    this.#putBack = putBack;
  }

  static wrap(state: MockState): Mock {
    return new Proxy(state.#original, {
      apply: (_, self, args) => state.#record(args, (call) => Reflect.apply(call, self, args), self),
      construct: (target, args, newTarget) =>
        state.#record(args, (call) => Reflect.construct(call, args, newTarget), undefined, target) as object,
      get: (target, key, receiver) => (key === "mock" ? state : Reflect.get(target, key, receiver)),
    }) as Mock;
  }

  get calls(): Call[] {
    return [...this.#calls];
  }

  callCount(): number {
    return this.#calls.length;
  }

  mockImplementation(implementation: Implementation): void {
    this.#implementation = implementation;
  }

  mockImplementationOnce(implementation: Implementation, onCall = this.#calls.length): void {
    this.#once.set(onCall, implementation);
  }

  resetCalls(): void {
    this.#calls = [];
  }

  restore(): void {
    if (this.#putBack) this.#putBack();
    else this.#implementation = this.#original;
  }

  #record(args: unknown[], invoke: (call: Implementation) => unknown, self: unknown, target?: unknown): unknown {
    const number = this.#calls.length;
    const implementation = this.#once.get(number) ?? this.#implementation;
    this.#once.delete(number);
    if (number + 1 === this.#times) this.restore();
    const call: Call = { arguments: args, error: undefined, result: undefined, stack: new Error(), target, this: self };
    try {
      call.result = invoke(implementation);
      if (target) call.this = call.result;
      return call.result;
    } catch (error) {
      call.error = error;
      throw error;
    } finally {
      this.#calls.push(call);
    }
  }
}

function descriptorOf(holder: object | null, name: PropertyKey): PropertyDescriptor | undefined {
  if (!holder) return;
  return Object.getOwnPropertyDescriptor(holder, name) ?? descriptorOf(Object.getPrototypeOf(holder), name);
}

/** Node's functions let any of their leading functions be left out, so the options may come early. */
function split(args: unknown[]): [functions: (Implementation | undefined)[], options: Options] {
  const isOptions = (it: unknown) => typeof it === "object" && it !== null;
  return [args.filter((it) => !isOptions(it)) as Implementation[], args.find(isOptions) ?? {}];
}

export class MockTracker {
  #states: MockState[] = [];
  readonly timers = new MockTimers();

  fn(...args: unknown[]): Mock {
    // biome-ignore lint/complexity/useArrowFunction: a mock may be constructed.
    const [[original = function () {}, implementation = original], { times = Infinity }] = split(args);
    if (typeof original !== "function") throw wrongType("original", "of type function", original);
    return this.#track(new MockState(original, implementation, times));
  }

  method(holder: object, name: PropertyKey, ...args: unknown[]): Mock {
    const [[implementation], { times = Infinity, getter, setter }] = split(args);
    const slot = getter ? "get" : setter ? "set" : "value";
    const descriptor = descriptorOf(holder, name);
    const original = descriptor?.[slot];
    if (!descriptor || typeof original !== "function") {
      throw coded(
        "ERR_INVALID_ARG_VALUE",
        `The argument 'methodName' must be a method. Received ${original}`,
        TypeError,
      );
    }
    const putBack = () => void Object.defineProperty(holder, name, descriptor);
    const mock = this.#track(new MockState(original, implementation ?? original, times, putBack));
    Object.defineProperty(holder, name, { ...descriptor, [slot]: mock });
    return mock;
  }

  getter(holder: object, name: PropertyKey, ...args: unknown[]): Mock {
    const [functions, options] = split(args);
    return this.method(holder, name, ...functions, { ...options, getter: true });
  }

  setter(holder: object, name: PropertyKey, ...args: unknown[]): Mock {
    const [functions, options] = split(args);
    return this.method(holder, name, ...functions, { ...options, setter: true });
  }

  restoreAll(): void {
    for (const state of this.#states.toReversed()) state.restore();
  }

  reset(): void {
    this.restoreAll();
    this.timers.reset();
    this.#states = [];
  }

  #track(state: MockState): Mock {
    this.#states.push(state);
    return MockState.wrap(state);
  }
}
Object.assign(
  MockTracker.prototype,
  unavailable("mock", "module property", "only functions and accessors can be mocked"),
);
