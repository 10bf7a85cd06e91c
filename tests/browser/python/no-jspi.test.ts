import { afterAll, expect, test, vi } from "vitest";
import { evaluate, openSandbox } from "../../support/sandbox.js";

// The worker's script is the one Blob of this type. It starts by hiding what a browser without JSPI lacks.
vi.stubGlobal(
  "Blob",
  new Proxy(Blob, {
    construct(Original, [parts, options]) {
      const prelude = options?.type === "text/javascript" ? ["delete WebAssembly.Suspending;"] : [];
      return new Original([...prelude, ...(parts ?? [])], options);
    },
  }),
);
afterAll(() => vi.unstubAllGlobals());

const sandbox = await openSandbox({}, afterAll);
const python = await sandbox.createContext({ name: "no JSPI" });

test("supplied input, await, sleep and imports that a scan can see all work", async () => {
  await sandbox.files().write("mine.py", "import othermod");
  const code = "import asyncio, time, tiny, mine\ntime.sleep(0.01)\nawait asyncio.sleep(0.01)\ninput(), tiny.ANSWER";
  expect(await evaluate(python, code, { stdin: ["given"] })).toBe("('given', 42)");
});

test.for(["input()", "import asyncio\nasyncio.run(asyncio.sleep(0))", "__import__('tiny_lazy')"])(
  "what has to block names the cause: %s",
  async (code) => {
    expect((await python.run(code, { onInput: () => "typed" })).error.message).toContain("JSPI");
  },
);

test.for(["while True: pass", "import asyncio\nawait asyncio.sleep(1000)"])("code can be stopped: %s", async (code) => {
  const result = await python.run(code, { timeoutMs: 50 });
  expect(result.error.traceback).toMatch(/<cell .*TimeoutError/s);
});

test("recursion through C is an ordinary error", async () => {
  const code = "import functools\ndef f(): functools.partial(f)()\nf()";
  expect(await python.run(code)).toMatchObject({ abortReason: "error", error: { name: "RecursionError" } });
});
