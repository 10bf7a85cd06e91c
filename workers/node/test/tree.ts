// Tests and suites, and how each runs. A parent runs its children one at a time, in the order in which they were made.

import assert from "assert";
import { CATCHER } from "../../javascript/scope.js";
import type { Owner } from "../../javascript/supervisor.js";
import { unavailable } from "../errors.js";
import { guest, supervisor } from "../lent.js";
import { AsyncLocalStorage } from "../modules/async-hooks.js";
import { nextTurn } from "../ticks.js";
import { MockTracker } from "./mock.js";
import type { Result } from "./results.js";

export type Body = (context: TestContext, done: (error?: unknown) => void) => unknown;
export type HookName = "before" | "after" | "beforeEach" | "afterEach";

export interface Options {
  skip?: boolean | string;
  todo?: boolean | string;
  only?: boolean;
  timeout?: number;
  plan?: number;
  signal?: AbortSignal;
}

/** The test or suite whose code is running. */
export const current = new AsyncLocalStorage<Test>();

/** Ends a test that has not failed by its own doing. */
export class Cancellation extends Error {
  /** `type` is Node's word for the cause. */
  constructor(
    message: string,
    readonly type = "cancelledByParent",
  ) {
    super(message);
  }
}

/** A process changes these to suit its command line. */
export const testing = {
  timeout: undefined as number | undefined,
  /** It is given a test after its ancestors. */
  whySkipped: (_line: Test[]): string | undefined => undefined,
  /** With these two the results are not printed, and it is for `onStart` to finish the tests. */
  report: undefined as ((result: Result) => void) | undefined,
  onStart: undefined as ((finish: () => Promise<void>) => void) | undefined,
};

/** What fails each call of guest code that has not ended. */
const waiting = new Set<(error: Error) => void>();

/** For when nothing is left that could end the latest of those calls. It tells whether there was one. */
export function cancelWaiting(): boolean {
  const last = [...waiting].at(-1);
  last?.(new Cancellation("Promise resolution is still pending but the event loop has already resolved"));
  return last !== undefined;
}

const ASSERTIONS =
  `deepEqual deepStrictEqual doesNotMatch doesNotReject doesNotThrow equal fail ifError match notDeepEqual
  notDeepStrictEqual notEqual notStrictEqual ok rejects strictEqual throws`.split(/\s+/);

export class Test {
  readonly children: Test[] = [];
  readonly diagnostics: string[] = [];
  readonly hooks: Record<HookName, Body[]> = { before: [], after: [], beforeEach: [], afterEach: [] };
  readonly controller = new AbortController();
  readonly context: TestContext;
  failure: { error: unknown; isOfChildren?: true } | undefined;
  /** The assertions and subtests that `plan` counts. */
  steps = 0;
  durationMs = 0;
  isOver = false;
  /** Where it was declared. */
  readonly location = /^ +at (?:.*? \()?(.*?:\d+:\d+)\)?$/m.exec(new Error().stack ?? "")?.[1];
  /** Settles when the children so far have ended. It never rejects. */
  queue: Promise<void>;
  /** Lets the children start. */
  #open = () => {};
  /** Hears of each child that has ended. */
  onChildEnd: ((child: Test) => void) | undefined;
  readonly #owner: Owner = supervisor.owner;
  #declaring: unknown;

  constructor(
    readonly kind: "root" | "suite" | "test",
    readonly name: string,
    readonly options: Options,
    private readonly body?: Body,
    readonly parent?: Test,
  ) {
    this.context = new TestContext(this);
    this.queue = new Promise((resolve) => {
      this.#open = resolve;
    });
    if (kind === "root") nextTurn(this.#open);
  }

  /** Takes Node's arguments: a name, options and a function, any of which may be left out. */
  add(kind: "suite" | "test", args: unknown[], more: Options = {}): Promise<void> {
    const body = args.find((it) => typeof it === "function") as Body | undefined;
    const name = args.find((it) => typeof it === "string") ?? (body?.name || "<anonymous>");
    const options = { ...(args.find((it) => typeof it === "object") as Options), ...more };
    if (this.isOver) throw new Error(`The test "${name}" was made after its parent had finished`);
    const child = new Test(kind, name, options, body, this);
    this.children.push(child);
    this.steps++;
    options.skip ||= testing.whySkipped([...child.#ancestors().slice(1), child]);
    if (kind === "suite" && !options.skip) child.#declare();
    this.queue = this.queue.then(async () => {
      await this.#runHooks("before", child);
      await child.#run();
      this.onChildEnd?.(child);
    });
    // A suite waits for its children anyway, and they cannot start before its function has returned.
    return this.kind === "suite" ? Promise.resolve() : this.queue;
  }

  /** Waits for the children, and runs the `after` hooks. */
  async finish(): Promise<void> {
    for (let queue: Promise<void> | undefined; queue !== this.queue; await queue) queue = this.queue;
    await this.#runHooks("before", this);
    await this.#runHooks("after", this);
    this.isOver = true;
  }

  get hasFailed(): boolean {
    return this.failure !== undefined && !this.options.todo && !this.options.skip;
  }

  #declare(): void {
    this.#declaring = this.#attempt((context) => this.body?.(context, () => {}), this);
  }

  async #run(): Promise<void> {
    const { parent, options, kind } = this;
    if (options.skip) return;
    const started = performance.now();
    if (parent?.failure && parent.kind !== "test")
      this.failure ??= { error: new Cancellation("Its parent failed first") };
    const ancestors = kind === "test" && !this.failure ? this.#ancestors() : [];
    for (const each of ancestors) for (const hook of each.hooks.beforeEach) await this.#attempt(hook, this);
    await this.#declaring;
    this.#open();
    if (kind === "test" && this.body && !this.failure) await this.#attempt(this.body, this, this.#timeout());
    if (!this.failure && options.plan !== undefined && options.plan !== this.steps) {
      this.failure = { error: new Error(`plan expected ${options.plan} assertions but received ${this.steps}`) };
    }
    await this.queue;
    for (const each of ancestors.toReversed()) for (const hook of each.hooks.afterEach) await this.#attempt(hook, this);
    await this.finish();
    this.context.mock.reset();
    this.controller.abort();
    const failed = this.children.filter((child) => child.hasFailed).length;
    if (failed > 0) this.failure ??= { error: `${failed} subtest${failed > 1 ? "s" : ""} failed`, isOfChildren: true };
    this.durationMs = performance.now() - started;
  }

  /** The outermost first. */
  #ancestors(): Test[] {
    return this.parent ? [...this.parent.#ancestors(), this.parent] : [];
  }

  #timeout(): number {
    return this.options.timeout ?? (this.parent ? this.parent.#timeout() : (testing.timeout ?? Infinity));
  }

  /** Each hook runs once. A failure is the parent's, unless the parent's own function is running. */
  async #runHooks(name: "before" | "after", child: Test): Promise<void> {
    const blamed = this.kind === "test" ? child : this;
    for (const hook of this.hooks[name].splice(0)) await this.#attempt(hook, blamed);
  }

  /** Calls guest code, which may take a callback, and notes how it failed. A run that was stopped goes no further. */
  async #attempt(body: Body, blamed: Test, timeoutMs = Infinity): Promise<void> {
    if (this.#owner.stop) return new Promise(() => {});
    const { context, options } = this;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let fail = (_: Error) => {};
    try {
      await new Promise<void>((resolve, reject) => {
        fail = reject;
        waiting.add(fail);
        const catcher = (error: unknown): boolean => {
          if (this.isOver) return false;
          blamed.failure ??= { error };
          reject(error);
          return true;
        };
        supervisor.enter(this.#owner, supervisor.scope);
        const timeOut = () => reject(new Cancellation(`test timed out after ${timeoutMs}ms`, "testTimeoutFailure"));
        if (timeoutMs < Infinity) timer = guest.setTimeout(timeOut, timeoutMs);
        options.signal?.throwIfAborted();
        options.signal?.addEventListener("abort", () =>
          reject(new Cancellation("The test was aborted", "testAborted")),
        );
        const done = (error?: unknown) => (error ? reject(error) : resolve());
        const call = () => current.run(this, () => body.call(context, context, done));
        const result = supervisor.within(new Map([[CATCHER, catcher]]), call);
        if (body.length < 2) Promise.resolve(result).then(() => resolve(), reject);
        else if (result instanceof Promise) reject(new Error("passed a callback but also returned a Promise"));
      });
    } catch (error) {
      blamed.failure ??= { error };
    } finally {
      waiting.delete(fail);
      guest.clearTimeout(timer);
    }
  }
}

/** What a test's function is given. */
class TestContext {
  readonly mock = new MockTracker();
  readonly #test: Test;

  constructor(test: Test) {
    this.#test = test;
  }

  get name(): string {
    return this.#test.name;
  }

  get fullName(): string {
    const { parent, name } = this.#test;
    return parent?.parent ? `${parent.context.fullName} > ${name}` : name;
  }

  get signal(): AbortSignal {
    return this.#test.controller.signal;
  }

  get assert(): object {
    const counted = (name: string) => [
      name,
      (...args: unknown[]) => {
        this.#test.steps++;
        return Reflect.get(assert, name)(...args);
      },
    ];
    const snapshots = unavailable("t.assert", "snapshot fileSnapshot", "there are no snapshots");
    return { ...Object.fromEntries(ASSERTIONS.map(counted)), ...snapshots };
  }

  test(...args: unknown[]): Promise<void> {
    return this.#test.add("test", args);
  }

  skip(why?: string): void {
    this.#test.options.skip = why ?? true;
  }

  todo(why?: string): void {
    this.#test.options.todo = why ?? true;
  }

  plan(count: number): void {
    this.#test.options.plan = count;
  }

  diagnostic(message: string): void {
    this.#test.diagnostics.push(message);
  }

  before(hook: Body): void {
    this.#test.hooks.before.push(hook);
  }

  after(hook: Body): void {
    this.#test.hooks.after.push(hook);
  }

  beforeEach(hook: Body): void {
    this.#test.hooks.beforeEach.push(hook);
  }

  afterEach(hook: Body): void {
    this.#test.hooks.afterEach.push(hook);
  }
}
Object.assign(TestContext.prototype, unavailable("t", "runOnly waitFor", "it is not built in"));
