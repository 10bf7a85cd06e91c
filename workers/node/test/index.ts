// `node:test`. A run stands for one test file: it waits for its tests, and prints what Node's "spec" reporter would.

import type { Owner } from "../../javascript/supervisor.js";
import { unavailable } from "../errors.js";
import { inspection, supervisor } from "../lent.js";
import { process } from "../modules/process.js";
import { stdout } from "../stdio.js";
import { MockTracker } from "./mock.js";
import { type Failure, hasFailed, type Result, specLines, totalsOf } from "./results.js";
import { type Body, Cancellation, current, type HookName, Test, testing } from "./tree.js";

/** How deeply a report shows what an assertion compared. */
const MOST_DEPTH = 4;

const roots = new WeakMap<Owner, { root: Test; started: number; results: Result[] }>();

function parent(): Test {
  const running = current.getStore();
  if (running && running.kind !== "root") return running;
  const { owner } = supervisor;
  let root = roots.get(owner)?.root;
  if (!root) {
    root = new Test("root", "<root>", {});
    root.onChildEnd = (child) => report(owner, resultOf(child));
    roots.set(owner, { root, started: performance.now(), results: [] });
    testing.onStart?.(() => finishRoot(owner));
  }
  return root;
}

function report(owner: Owner, result: Result): void {
  roots.get(owner)?.results.push(result);
  if (testing.report) testing.report(result);
  else if (!owner.stop) print(owner, specLines(result));
}

function print(owner: Owner, lines: string[]): void {
  supervisor.enter(owner);
  stdout.write(`${lines.join("\n")}\n`);
}

function resultOf({ kind, name, location, durationMs, options, failure, diagnostics, children }: Test): Result {
  return {
    ...{ name, location, durationMs, diagnostics, skip: options.skip, todo: options.todo },
    kind: kind === "suite" ? kind : "test",
    failure: failure && failureOf(failure),
    children: children.map(resultOf),
  };
}

/** For an error that no test which is still running has caused. */
export function strayResult(error: unknown): Result {
  const test = new Test("test", "An error was thrown outside any running test", {});
  return { ...resultOf(test), failure: failureOf({ error }) };
}

function failureOf({ error, isOfChildren }: NonNullable<Test["failure"]>): Failure {
  if (isOfChildren) return { type: "subtestsFailed", facts: { error, code: "ERR_TEST_FAILURE" } };
  const shown = inspection.inspect(error);
  const { message, code = "ERR_TEST_FAILURE", name, stack, expected, actual, operator } = Object(error);
  const frames = String(stack).match(/(?<=^ +at ).*/gm);
  const facts = {
    error: typeof error === "string" ? error : String(message ?? shown),
    code: plain(code),
    name: name === "Error" ? undefined : plain(name),
    ...(operator && { expected: plain(expected), actual: plain(actual), operator: plain(operator) }),
    stack: frames?.join("\n"),
  };
  return { type: error instanceof Cancellation ? error.type : "testCodeFailure", shown, facts };
}

/** A value that JSON can carry. */
function plain(value: unknown, depth = 0): unknown {
  const isRecord = Array.isArray(value) || Object.getPrototypeOf(value ?? 0) === Object.prototype;
  if (isRecord && depth < MOST_DEPTH) {
    return Object.fromEntries(Object.entries(value as object).map(([key, each]) => [key, plain(each, depth + 1)]));
  }
  const isSimple =
    ["string", "boolean", "undefined"].includes(typeof value) || value === null || Number.isFinite(value);
  return isSimple ? value : inspection.inspect(value);
}

async function finishRoot(owner: Owner): Promise<void> {
  const { root } = roots.get(owner) ?? {};
  await root?.finish();
  if (root?.failure) report(owner, { ...resultOf(root), name: "A hook failed", children: [] });
  roots.delete(owner);
}

/** Waits for the run's tests, prints their totals, and fails the run if one failed. */
export async function finishTests(owner: Owner): Promise<void> {
  const { started = 0, results } = roots.get(owner) ?? {};
  if (!results) return;
  await finishRoot(owner);
  supervisor.resume(owner, undefined);
  const totals = totalsOf(results, performance.now() - started);
  print(
    owner,
    totals.map((line) => `ℹ ${line}`),
  );
  if (results.some(hasFailed)) process.exitCode = 1;
}

function declarer(kind: "suite" | "test") {
  const form =
    (more = {}) =>
    (...args: unknown[]) =>
      parent().add(kind, args, more);
  return Object.assign(form(), { skip: form({ skip: true }), todo: form({ todo: true }), only: form({ only: true }) });
}

const hook = (name: HookName) => (body: Body) => void parent().hooks[name].push(body);

const [test, suite] = [declarer("test"), declarer("suite")];

export default Object.assign(test, {
  test,
  it: test,
  suite,
  describe: suite,
  before: hook("before"),
  after: hook("after"),
  beforeEach: hook("beforeEach"),
  afterEach: hook("afterEach"),
  mock: new MockTracker(),
  ...unavailable("test", "run", "import a test file to run it"),
});
