import { describe, expect, test } from "vitest";
import { evaluate, openSandbox, sharedSandbox, UNSTOPPABLE } from "../../support/sandbox.js";

const { sandbox, context } = await sharedSandbox();

describe.each([
  [
    "python",
    { set: "x = 41", loop: "while True: pass", wait: "import asyncio\nawait asyncio.sleep(99)", print: "print('up')" },
  ],
  [
    "javascript",
    { set: "let x = 41", loop: "for (;;);", wait: "await new Promise(() => {})", print: "console.log('up')" },
  ],
])("%s", (language, code) => {
  test("keeps variables between runs, and apart from other contexts", async () => {
    const [a, b] = await Promise.all([context(language), context(language)]);
    await evaluate(a, code.set);
    expect(await a.run("x + 1")).toMatchObject({
      success: true,
      result: "42",
      executionCount: 2,
      outputs: [{ output_type: "execute_result", execution_count: 2, data: { "text/plain": "42" } }],
      files: [],
      truncated: false,
    });
    expect((await b.run("x")).abortReason).toBe("error");
  });

  test("an abort is history: it keeps the variables, and a success clears it", async () => {
    const ctx = await context(language);
    await evaluate(ctx, code.set);
    for (const stuck of [code.loop, code.wait]) {
      const timedOut = await ctx.run(stuck, { timeoutMs: 150 });
      expect(timedOut).toMatchObject({ success: false, abortReason: "timeout", error: { name: "TimeoutError" } });
      expect(timedOut.stderr.endsWith(timedOut.error.traceback)).toBe(true);
      const interrupted = await ctx.run(`${code.print}\n${stuck}`, { onOutput: () => void ctx.interrupt() });
      expect(interrupted).toMatchObject({ abortReason: "interrupt", stdout: "up\n" });
    }
    expect(await ctx.info()).toMatchObject({ state: "idle", abortedLastRun: true, abortReason: "interrupt" });
    const next = await ctx.run("x");
    expect([next.result, next.recovery]).toEqual(["41", undefined]);
    expect(await ctx.info()).toMatchObject({ abortedLastRun: false });
  });

  test("restart keeps the id and files, and drops the variables", async () => {
    const ctx = await context(language);
    await ctx.files.write("kept.txt", "yes");
    await evaluate(ctx, code.set);
    await ctx.checkpoint();
    const running = Promise.withResolvers();
    const stuck = ctx.run(`${code.print}\n${code.loop}`, { onOutput: running.resolve });
    await running.promise;
    await ctx.restart();
    expect((await stuck).abortReason).toBe("interrupt");
    const after = await ctx.run("x");
    expect([after.success, after.executionCount, after.recovery]).toEqual([false, 1, undefined]);
    expect(await ctx.files.readText("kept.txt")).toBe("yes");
  });
});

test("runs go in call order, and one aborted in the queue never starts", async () => {
  const ctx = await context("javascript");
  const controller = new AbortController();
  const runs = [
    ctx.run("var order = []; await new Promise((r) => setTimeout(r, 100)); order.push(1)"),
    ctx.run("order.push('never')", { signal: controller.signal }),
    ctx.run("order.push(3); order"),
  ];
  controller.abort();
  const [, skipped, last] = await Promise.all(runs);
  expect(skipped).toMatchObject({ success: false, abortReason: "interrupt" });
  expect(last.result).toBe("[ 1, 3 ]");
});

test("an interrupt that follows a run at once still ends it, and one with nothing running is harmless", async () => {
  const ctx = await context("javascript");
  const run = ctx.run("for (;;);");
  await ctx.interrupt();
  expect((await run).abortReason).toBe("interrupt");
  await ctx.interrupt();
  expect(await evaluate(ctx, "const end = Date.now() + 250; while (Date.now() < end); 'whole'")).toBe("'whole'");
});

test("stop ends the run as interrupted, and refuses queued and later calls", async () => {
  const ctx = await context("javascript");
  const running = Promise.withResolvers();
  const first = ctx.run("console.log(1); for (;;);", { onOutput: running.resolve });
  const queued = ctx.run("1").catch((error) => error);
  await running.promise;
  await ctx.stop();
  expect((await first).abortReason).toBe("interrupt");
  const notFound = { name: "SandboxError", code: "CONTEXT_NOT_FOUND", message: `Context not found: ${ctx.id}` };
  expect(await queued).toMatchObject(notFound);
  for (const later of [ctx.run("1"), ctx.info(), ctx.stop(), sandbox.getContext(ctx.id)].map((it) =>
    it.catch((e) => e),
  )) {
    expect(await later).toMatchObject(notFound);
  }
});

test("code that cannot be interrupted loses its worker, but not the work of the runs queued before it", async () => {
  const ctx = await context("javascript");
  await evaluate(ctx, "let saved = 1, rebound = 1");
  const [, killed] = await Promise.all([
    ctx.run("saved = 2"),
    ctx.run(`let unsaved = 2; rebound = 2; ${UNSTOPPABLE}`, { timeoutMs: 100 }),
  ]);
  expect(killed).toMatchObject({ success: false, abortReason: "timeout" });
  const next = await ctx.run("[saved, rebound, typeof unsaved]");
  expect(next.result).toBe("[ 2, 1, 'undefined' ]");
  expect(next.recovery).toMatchObject({ lostRuns: 1, lostNames: ["rebound", "unsaved"] });
  expect((await ctx.run("1")).recovery).toBeUndefined();
});

test("input comes from stdin, then from onInput, whose time is not counted", async () => {
  const ctx = await context("python");
  const onInput = async (prompt) => {
    await expect.poll(async () => (await ctx.info()).state).toBe("waiting_input");
    await new Promise((resolve) => setTimeout(resolve, 1800));
    return `asked ${prompt}`;
  };
  const result = await evaluate(ctx, "input(), input('who?')", { stdin: ["given"], onInput, timeoutMs: 1500 });
  expect(result).toBe("('given', 'asked who?')");
});

test("guest code calls the functions of the handle that started the run, and no others", async () => {
  const ctx = await context("javascript", {
    functions: { add: ({ a, b }) => a + b, fail: () => Promise.reject(new Error("no luck")) },
  });
  await evaluate(ctx, "import { call } from 'sandtab'");
  expect(await evaluate(ctx, "await call('add', { a: 1, b: 2 })")).toBe("3");
  expect((await ctx.run("await call('fail')")).error.message).toContain("no luck");
  expect((await ctx.run("await call('constructor')")).error.message).toContain("no function named");
  const other = await sandbox.getContext(ctx.id, { functions: { add: () => "other" } });
  expect(await evaluate(other, "await call('add', {})")).toBe("'other'");
});

test("a flood keeps its head, its tail and the error", async () => {
  const ctx = await context("javascript");
  let streamed = 0;
  const onOutput = (output) => {
    streamed += output.text?.length ?? 0;
  };
  const code = "for (let i = 0; i < 50000; i++) console.log(String(i).padEnd(99, '.')); throw new Error('last')";
  const { stdout, stderr, truncated } = await ctx.run(code, { maxOutputChars: 1000, onOutput });
  expect(truncated).toBe(true);
  expect(stdout.length).toBeLessThanOrEqual(1000);
  expect(stdout).toMatch(/^0\.+\n1\..*characters left out.*49999\.+\n$/s);
  expect(stderr).toContain("Error: last");
  expect(streamed).toBeLessThan(2_100_000);
});

test("a key finds or creates, and only the handle that created a context stops it", async () => {
  const options = { name: "keyed", language: "javascript", key: crypto.randomUUID() };
  const [first, second] = await Promise.all([sandbox.createContext(options), sandbox.createContext(options)]);
  expect(second.id).toBe(first.id);
  await second[Symbol.asyncDispose]();
  await (await sandbox.getContext(first.id))[Symbol.asyncDispose]();
  expect(await evaluate(first, "1")).toBe("1");
  await first[Symbol.asyncDispose]();
  expect((await sandbox.listContexts()).map(({ id }) => id)).not.toContain(first.id);
});

test("lists contexts newest first, and tells of each change", async () => {
  const own = await openSandbox({ timeoutMs: Infinity });
  const seen = [];
  own.on("context", ({ name, state, status }) => name === "二番目 🙂" && seen.push(`${status} ${state}`));
  await own.createContext({ name: "first", language: "javascript" });
  const second = await own.createContext({ name: "二番目 🙂", language: "javascript", description: "d" });
  const listed = await own.listContexts();
  expect(listed.map(({ name }) => name)).toEqual(["二番目 🙂", "first"]);
  expect(listed[0]).toMatchObject({
    description: "d",
    workspace: "default",
    timeoutMs: Infinity,
    memoryLimitMb: 2048,
    network: [],
  });
  expect(listed[0].id).toMatch(/^ctx-[0-9a-f-]{36}$/);
  const late = new Promise((resolve) => own.on("output", resolve));
  await second.run("setTimeout(() => console.log('late'), 200)");
  expect(await late).toEqual({
    contextId: second.id,
    executionCount: 1,
    output: { output_type: "stream", name: "stdout", text: "late\n" },
  });
  await second.stop();
  await expect
    .poll(() => seen)
    .toEqual(["active starting", "active idle", "active running", "active idle", "stopped asleep"]);
});

test("bad input gets an error that names the argument", async () => {
  const ctx = await context("javascript");
  const refusals = [
    [() => sandbox.createContext({ name: " \n" }), "INVALID_CONTEXT_NAME", "name"],
    [() => sandbox.createContext({}), "INVALID_CONTEXT_NAME", "name"],
    [() => sandbox.createContext({ name: "x".repeat(201) }), "INVALID_CONTEXT_NAME", "name"],
    [() => sandbox.createContext({ name: "a", language: "ruby" }), "INVALID_LANGUAGE", "language"],
    [() => sandbox.createContext({ name: "a", timeoutMs: -1 }), "INVALID_PARAMS", "timeoutMs"],
    [() => sandbox.createContext({ name: "a", network: "*" }), "INVALID_PARAMS", "network"],
    [() => sandbox.createContext({ name: "a", langauge: "python" }), "INVALID_PARAMS", "langauge"],
    [() => ctx.run(42), "INVALID_PARAMS", "code"],
    [() => ctx.run("1", { stdin: "text" }), "INVALID_PARAMS", "stdin"],
    [() => ctx.run("1", { timeoutMs: Number.NaN }), "INVALID_PARAMS", "timeoutMs"],
    [() => ctx.run(" ".repeat(10_000_001)), "LIMIT_EXCEEDED", "code"],
    [() => ctx.complete("abc", 4), "INVALID_PARAMS", "cursor"],
    [() => openSandbox({ maxWorkers: 0 }), "INVALID_PARAMS", "maxWorkers"],
    [() => openSandbox({ network: ["https://a.test; script-src *"] }), "INVALID_PARAMS", "network"],
    [() => openSandbox({ network: ["https://a.test/only/this"] }), "INVALID_PARAMS", "network"],
  ];
  for (const [call, code, argument] of refusals) {
    await expect(call(), String(call)).rejects.toMatchObject({ code, message: expect.stringContaining(argument) });
  }
  expect((await (await context("javascript", { name: "🙂".repeat(200) })).info()).name).toHaveLength(400);
});

test("close settles what is under way, may be called twice, and refuses later calls", async () => {
  const own = await openSandbox();
  const ctx = await own.createContext({ name: "a", language: "javascript" });
  const running = Promise.withResolvers();
  const run = ctx.run("console.log(1); for (;;);", { onOutput: running.resolve });
  const queued = ctx.run("1").catch((error) => error.code);
  await running.promise;
  await Promise.all([own.close(), own.close()]);
  expect([(await run).abortReason, await queued]).toEqual(["interrupt", "SANDBOX_CLOSED"]);
  await expect(own.listContexts()).rejects.toMatchObject({ code: "SANDBOX_CLOSED" });
  await expect(ctx[Symbol.asyncDispose]()).resolves.toBeUndefined();
});
