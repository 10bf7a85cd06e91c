import { describe, expect, test } from "vitest";
import { evaluate, openSandbox, sharedSandbox } from "../../support/sandbox.js";

const { sandbox, context } = await sharedSandbox();

const guests = {
  python: {
    prelude: "import asyncio\nfrom sandtab import on, send\nseen = []",
    echo: `on("in", lambda data, buffers: send("out", {"got": data}, [each[::-1] for each in buffers]))`,
    keep: `on("in", lambda data, buffers: seen.append(data))`,
    seen: "' '.join(map(str, seen))",
    awaitOne: `arrived = asyncio.get_running_loop().create_future()
stop = on("go", lambda data, _: arrived.set_result(data))
value = await arrived
stop()
value`,
    bindLater: `async def later(data, _):
    global late
    await asyncio.sleep(0.02)
    late = data
    send("done")
on("later", later)`,
    spin: `def spin(data, _):\n    seen.append(data)\n    send("spinning")\n    while True: pass\non("spin", spin)`,
    fail: `on("in", lambda data, _: 1 / 0)`,
    failure: "ZeroDivisionError",
    count: `for n in range(3000): send("n", n)`,
    flood: `while True: send("n", 0)`,
    huge: `send("n", None, [bytes(33 * 2**20)])`,
    background: `async def tick():
    while True:
        await asyncio.sleep(0.01)
        clear_output()
        print("tick")
from sandtab import clear_output
task = asyncio.ensure_future(tick())`,
    foreground: `print("one")\nawait asyncio.sleep(0.15)\nprint("two")`,
  },
  javascript: {
    prelude: `import { on, send } from "sandtab"; var seen = [];`,
    echo: `on("in", (data, buffers) => send("out", { got: data }, buffers.map((it) => it.toReversed()))); 0`,
    keep: `on("in", (data) => seen.push(data)); 0`,
    seen: "seen.join(' ')",
    awaitOne: `await new Promise((resolve) => { const stop = on("go", (data) => (stop(), resolve(data))); })`,
    bindLater: `on("later", async (data) => { await new Promise((r) => setTimeout(r, 20)); globalThis.late = data; send("done"); }); 0`,
    spin: `on("spin", (data) => { seen.push(data); send("spinning"); for (;;); }); 0`,
    fail: `on("in", () => null.x); 0`,
    failure: "TypeError",
    count: `for (let n = 0; n < 3000; n++) send("n", n)`,
    flood: `for (;;) send("n", 0)`,
    huge: `send("n", null, [new Uint8Array(33 * 2 ** 20)])`,
    background: `setInterval(() => { console.clear(); console.log("tick"); }, 10)`,
    foreground: `console.log("one"); await new Promise((r) => setTimeout(r, 150)).then(() => console.log("two"))`,
  },
};

const next = (ctx, topic) => new Promise((resolve) => ctx.on(topic, (...message) => resolve(message)));
const range = (length) => Array.from({ length }, (_, n) => n);

function lateOutput(ctx) {
  const heard = [];
  sandbox.on("output", ({ contextId, ...event }) => contextId === ctx.id && heard.push(event));
  return heard;
}

describe.each(Object.entries(guests))("%s", (language, code) => {
  async function listening(cell, options) {
    const ctx = await context(language, options);
    await evaluate(ctx, `${code.prelude}\n${cell}`);
    return ctx;
  }

  test("messages carry JSON and bytes both ways, in order, between runs and into a run that awaits", async () => {
    const ctx = await listening(`${code.echo}\n${code.keep}`);
    const reply = next(ctx, "out");
    await ctx.send("in", 0, [Uint8Array.of(9, 1, 2, 3).subarray(1)]);
    expect(await reply).toEqual([{ got: 0 }, [Uint8Array.of(3, 2, 1)]]);

    for (const n of range(50)) void ctx.send("in", n + 1);
    expect(await evaluate(ctx, code.seen)).toBe(`'${range(51).join(" ")}'`);

    const run = evaluate(ctx, code.awaitOne);
    await ctx.send("go", 7);
    expect(await run).toBe("7");
    await ctx.send("go", 8);

    const numbers = [];
    const unsubscribe = ctx.on("n", (n) => numbers.push(n));
    await evaluate(ctx, code.count);
    expect(numbers).toEqual(range(3000));
    unsubscribe();
    await evaluate(ctx, code.count);
    expect(numbers).toHaveLength(3000);
  });

  test("a listener's error is printed under its own cell, and one that loops is stopped like a run", async () => {
    const ctx = await listening(`${code.fail}\n${code.spin}`, { timeoutMs: 1500 });
    const heard = lateOutput(ctx);
    const printed = () => heard.map(({ output }) => output.text).join("");
    await ctx.send("in", 1);
    expect([printed(), heard[0].executionCount]).toEqual([expect.stringContaining(code.failure), 1]);

    await ctx.send("spin", 1);
    expect(printed()).toContain("TimeoutError");
    void next(ctx, "spinning").then(() => ctx.interrupt());
    await ctx.send("spin", 2);
    expect(printed()).toMatch(/KeyboardInterrupt|InterruptError/);
    expect(await ctx.run(code.seen)).toSatisfy(({ result, recovery }) => result === "'1 2'" && !recovery);
  });

  test("a flood or an oversized message is refused in either direction, and the context goes on", async () => {
    const ctx = await listening(code.keep);
    expect((await ctx.run(code.huge)).error.message).toContain("over the limit of 32 MB");
    expect((await ctx.run(code.flood)).error.message).toContain("too many messages");
    await expect(ctx.send("in", "x".repeat(2 ** 25))).rejects.toMatchObject({ code: "LIMIT_EXCEEDED" });
    await expect(ctx.send("in", 1n)).rejects.toMatchObject({ code: "INVALID_PARAMS" });
    await expect(ctx.send("in", 1, [[1]])).rejects.toMatchObject({ message: "buffers.0: expected a Uint8Array" });
    await ctx.send("in", 1);
    expect(await evaluate(ctx, code.seen)).toBe("'1'");
  });

  test("an earlier run's task prints under its own cell, and cannot clear a later one", async () => {
    const ctx = await listening(code.background);
    const heard = lateOutput(ctx);
    const { outputs, stdout } = await ctx.run(code.foreground);
    expect(outputs).toEqual([{ output_type: "stream", name: "stdout", text: "one\ntwo\n" }]);
    expect(stdout).toMatch(/^(tick\n)*one\n(tick\n)+two\n(tick\n)*$/);
    expect(new Set(heard.map((it) => `${it.executionCount} ${it.output.output_type}`))).toEqual(
      new Set(["1 clear_output", "1 stream"]),
    );
  });

  test("what a listener changes is saved unasked, and listeners outlive sleep and a reload", async () => {
    const first = await openSandbox();
    const ctx = await first.createContext({ name: "listens", language });
    await evaluate(ctx, `${code.prelude}\n${code.keep}\n${code.bindLater}`);
    await ctx.checkpoint();
    const done = next(ctx, "done");
    await Promise.all([ctx.send("in", 1), ctx.send("later", 5), done]);
    await expect.poll(async () => (await ctx.info()).unsavedRuns).toBe(3);
    await expect.poll(async () => (await ctx.info()).unsavedRuns).toBeUndefined();
    await first.close();

    const woken = await (await openSandbox({ name: first.testName })).getContext(ctx.id);
    await woken.send("in", 2);
    const { result, recovery } = await woken.run(
      `${code.seen} + ' ' + ${language === "python" ? "str(late)" : "late"}`,
    );
    expect([result, recovery]).toEqual(["'1 2 5'", undefined]);
  });
});

test("a JavaScript listener that cannot be saved is named as lost", async () => {
  const first = await openSandbox();
  const ctx = await first.createContext({ name: "closure", language: "javascript" });
  await evaluate(ctx, `import { on } from "sandtab"; on("count", console.log.bind(console)); 0`);
  await first.close();
  const woken = await (await openSandbox({ name: first.testName })).getContext(ctx.id);
  expect((await woken.run("1")).recovery.message).toContain('A listener for "count" could not be saved');
});

test("a restart does not wait for a looping listener whose message is still waking the context", async () => {
  const { prelude, spin } = guests.javascript;
  const first = await openSandbox();
  const { id } = await first.createContext({ name: "spins", language: "javascript", timeoutMs: Infinity });
  await evaluate(await first.getContext(id), `${prelude}\n${spin}`);
  await first.close();
  const ctx = await (await openSandbox({ name: first.testName })).getContext(id);
  await Promise.all([ctx.send("spin", 1), ctx.restart()]);
  expect(await evaluate(ctx, "typeof seen")).toBe("'undefined'");
});
