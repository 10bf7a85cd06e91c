import { describe, expect, test } from "vitest";
import { evaluate, openSandbox } from "../../support/sandbox.js";

const stateOf = async (context) => (await context.info()).state;
const js = { name: "js", language: "javascript" };

describe.each([true, false])("persist: %s", (persist) => {
  test("a Python context sleeps when idle, and wakes and forks with everything", async () => {
    const sandbox = await openSandbox({ persist, idleTimeoutMs: 300 });
    const ctx = await sandbox.createContext({ name: "py", packages: ["tiny"] });
    await evaluate(
      ctx,
      "import tiny\ncount = (n for n in range(9))\nnext(count)\nwith open('f', 'w') as f: f.write('one')",
    );
    await expect.poll(() => stateOf(ctx)).toBe("asleep");
    const woken = await ctx.run("next(count), tiny.ANSWER");
    expect([woken.result, woken.recovery]).toEqual(["(1, 42)", undefined]);

    const fork = await ctx.fork({ workspace: "copy" });
    expect(await evaluate(fork, "with open('f', 'a') as f: f.write('+')\nnext(count), next(count)")).toBe("(2, 3)");
    expect(await evaluate(ctx, "next(count), open('f').read()")).toBe("(2, 'one')");
    expect(await sandbox.files("copy").readText("f")).toBe("one+");

    await ctx.restart();
    expect(await evaluate(ctx, "import importlib.metadata as m; m.version('tiny'), 'count' in dir()")).toBe(
      "('1.0', False)",
    );
  });

  test("past maxWorkers the least recently used context sleeps, and a call waits while all are busy", async () => {
    const sandbox = await openSandbox({ persist, maxWorkers: 2 });
    const a = await sandbox.createContext(js);
    const b = await sandbox.createContext(js);
    await evaluate(b, "let v = 'b'");
    await evaluate(a, "let v = 'a'");
    const c = await sandbox.createContext(js);
    await evaluate(c, "let v = 'c'");
    expect(await Promise.all([a, b, c].map(stateOf))).toEqual(["idle", "asleep", "idle"]);
    const slowly = "await new Promise((r) => setTimeout(r, 100)); v";
    expect(await Promise.all([a, c, b].map((it) => evaluate(it, slowly)))).toEqual(["'a'", "'c'", "'b'"]);
  });
});

test("contexts, variables and files outlive the sandbox, and what could not is named", async () => {
  const first = await openSandbox({ persist: true });
  const { id } = await first.createContext(js);
  await evaluate(
    await first.getContext(id),
    "const data = new Map([[1, [2]]]); function twice(n) { return 2 * n } const weak = new WeakMap()",
  );
  await first.files().write("a.txt", "kept");
  await first.close();

  const second = await openSandbox({ persist: true, name: first.testName });
  expect(await second.listContexts()).toMatchObject([{ id, state: "asleep", abortedLastRun: false }]);
  const result = await (await second.getContext(id)).run("twice(data.get(1)[0])");
  expect(result).toMatchObject({ result: "4", executionCount: 2, recovery: { lostRuns: 0, lostNames: ["weak"] } });
  expect(await second.files().readText("a.txt")).toBe("kept");
});

test("without persist, nothing is shared or kept", async () => {
  const first = await openSandbox({ persist: false });
  await first.createContext(js);
  await first.files().write("a.txt", "x");
  for (const persist of [false, true]) {
    const other = await openSandbox({ persist, name: first.testName });
    expect([await other.listContexts(), await other.files().list()]).toEqual([[], []]);
  }
});

test("a temporary context and its workspace end with the sandbox", async () => {
  const first = await openSandbox({ persist: true });
  const ctx = await first.createContext({ ...js, temporary: true });
  const { workspace } = await ctx.info();
  await ctx.files.write("a.txt", "x");
  expect(await first.files().list()).toEqual([]);
  await first.close();
  const second = await openSandbox({ persist: true, name: first.testName });
  expect([await second.listContexts(), await second.files(workspace).list()]).toEqual([[], []]);
});

test("a context unused for expireAfterMs is stopped, but not in the middle of a run", async () => {
  const sandbox = await openSandbox({ expireAfterMs: 1000 });
  const ctx = await sandbox.createContext(js);
  expect(await evaluate(ctx, "await new Promise((r) => setTimeout(r, 1500)); 1")).toBe("1");
  await expect.poll(() => sandbox.listContexts()).toEqual([]);
});

test("preloaded packages are already imported, and no worker serves two contexts", async () => {
  const sandbox = await openSandbox({ preload: { packages: ["tiny"] } });
  const draws = [];
  for (let round = 0; round < 2; round++) {
    const ctx = await sandbox.createContext({ name: "py" });
    expect(await evaluate(ctx, "import sys, random\nsys.modules['tiny'].ANSWER, hasattr(sys, 'mark')")).toBe(
      "(42, False)",
    );
    draws.push(await evaluate(ctx, "sys.mark = 1\nrandom.random()"));
    await ctx.stop();
  }
  expect(draws[0]).not.toBe(draws[1]);
});
