import { toolkit } from "sandtab/agents";
import { expect, test } from "vitest";
import { evaluate, openSandbox, sharedSandbox } from "../support/sandbox.js";

const calls = [];
const waiting = [];
const functions = {
  search: {
    description: "Finds pages.",
    inputSchema: {
      type: "object",
      properties: { q: { type: "string" }, from: { type: "integer" } },
      required: ["q"],
    },
    run: (args) => args,
  },
  /** It returns only once three calls are under way. */
  "meet-up": ({ n }) =>
    new Promise((resolve) => {
      if (waiting.push(() => resolve(n)) === 3) for (const go of waiting.splice(0)) go();
    }),
  hang: { run: (_, call) => new Promise(() => calls.push(call)) },
};
const { sandbox, context } = await sharedSandbox({ functions });

async function expectAbortedByInterrupt(ctx, code) {
  const run = ctx.run(code);
  await expect.poll(() => calls.length).toBe(1);
  const { signal, contextId } = calls.pop();
  expect([signal.aborted, contextId]).toEqual([false, ctx.id]);
  await ctx.interrupt();
  expect((await run).abortReason).toBe("interrupt");
  expect(signal.aborted).toBe(true);
}

const completions = async (ctx, code) => (await ctx.complete(code, code.length)).matches.map(({ text }) => text);

test("Python calls the page's functions as its own", async () => {
  const ctx = await context("python");
  expect(JSON.stringify(toolkit(ctx).tools)).toContain(
    "tools.search(q: str, from_: int = ...) -> Any\\n  Finds pages.",
  );
  await evaluate(ctx, "import asyncio\nfrom sandtab import tools");
  const forms = `tools.search(q="a", from_=1), tools.search("b", None), tools.search({"q": "c"}), await tools.search(q="d")`;
  expect(await evaluate(ctx, forms)).toBe("({'q': 'a', 'from': 1}, {'q': 'b'}, {'q': 'c'}, {'q': 'd'})");
  expect(await evaluate(ctx, "await asyncio.gather(*(tools.meet_up.aio(n=n) for n in range(3)))")).toBe("[0, 1, 2]");
  expect((await ctx.run("tools.search(q=1)")).error.message).toMatch(/search was not called\. q: /);
  expect((await ctx.run("tools.search(query='x')")).error).toMatchObject({ name: "TypeError" });
  expect((await ctx.run("tools.find")).error.message).toContain("It gave: search, meet_up, hang");
  expect((await ctx.run("help(tools.search)")).stdout).toMatch(/search\(q: str, from_: int = \.\.\.\).*Finds pages/s);
  expect((await ctx.run("help(tools)")).stdout).toMatch(/hang\(.*meet_up\(.*search\(/s);
  expect(await completions(ctx, "tools.")).toEqual(["hang", "meet_up", "search"]);
  expect(await completions(ctx, "tools.search(from")).toContain("from_=");
  await expectAbortedByInterrupt(ctx, "tools.hang()");

  const write = `import os
os.makedirs("/mnt/data/out", exist_ok=True)
open("/mnt/data/out/a.txt", "w").write("é")
os.listdir("/mnt/data"), open("out/a.txt").read()`;
  expect(await evaluate(ctx, write)).toBe("(['out'], 'é')");
  expect(await sandbox.callTool("read_file", { context_id: ctx.id, path: "/mnt/data/out/a.txt" })).toMatchObject({
    content: "é",
  });
  const fork = await ctx.fork({ functions: { search: () => "own" } });
  expect(await evaluate(fork, "tools.search(), open('/mnt/data/out/a.txt').read()")).toBe("('own', 'é')");
});

test("so does JavaScript, also through callTool and in a restored copy", async () => {
  const ctx = await context("javascript", { functions: { own: () => 7 } });
  expect(JSON.stringify(sandbox.tools)).toContain("tools.search(q: str");
  const code = `import { files, tools } from "sandtab"; [await tools.search({ q: "a" }), await tools.own()]`;
  expect(await sandbox.callTool("run_code", { context_id: ctx.id, code })).toMatchObject({
    result: "[ { q: 'a' }, 7 ]",
  });
  expect(await evaluate(ctx, "await Promise.all([0, 1, 2].map((n) => tools.meet_up({ n })))")).toBe("[ 0, 1, 2 ]");
  expect((await ctx.run("await tools.search()")).error.message).toContain('required property "q"');
  expect(await completions(ctx, "tools.s")).toEqual(["search"]);
  await expectAbortedByInterrupt(ctx, "await tools.hang()");

  await evaluate(ctx, `await files.write("/mnt/data/m.js", "export default 5")`, { folder: "deep" });
  expect(await evaluate(ctx, `(await import("/mnt/data/m.js")).default`)).toBe("5");
  expect(await ctx.files.readText("m.js")).toBe("export default 5");
  const restored = await (await ctx.fork()).run("await tools.own()");
  expect([restored.result, restored.recovery]).toEqual(["7", undefined]);
});

test("bad functions are refused before a context is made", async () => {
  const own = await openSandbox();
  for (const bad of [{ run: 1 }, { description: 1, run() {} }, { inputSchema: [], run() {} }]) {
    const refusal = { code: "INVALID_PARAMS", message: expect.stringContaining("functions.bad") };
    await expect(own.createContext({ name: "a", functions: { bad } })).rejects.toMatchObject(refusal);
    await expect(openSandbox({ functions: { bad } })).rejects.toMatchObject(refusal);
  }
  expect(await own.listContexts()).toEqual([]);
});

test("pictures are scaled to the provider's limit, and a call runs once even for a toolkit that never saw it", async () => {
  const ctx = await context("javascript");
  const code = `globalThis.runs = (globalThis.runs ?? 0) + 1;
    const { files } = await import("sandtab");
    const canvas = new OffscreenCanvas(4000, 1000);
    canvas.getContext("2d").fillRect(0, 0, 9, 9);
    await files.write("wide.png", await canvas.convertToBlob());`;
  const turn = [{ type: "tool_use", id: `toolu_${crypto.randomUUID()}`, name: "run_code", input: { code } }];
  const [{ content }] = await toolkit(ctx).answer("anthropic", turn);
  const { media_type, data } = content[0].content[1].source;
  const { width, height } = await createImageBitmap(await (await fetch(`data:${media_type};base64,${data}`)).blob());
  expect([width, height]).toEqual([1568, 392]);
  expect(JSON.stringify(await toolkit(ctx).answer("anthropic", turn))).toContain("already started");
  expect(await evaluate(ctx, "runs")).toBe("1");
});
