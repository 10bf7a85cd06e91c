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

test("threads that need not take turns run one after another, and the rest fail their cell", async () => {
  const simple = `
import queue, threading
from concurrent.futures import ThreadPoolExecutor
jobs, done, mine = queue.Queue(), [], threading.local()
def work():
    mine.name = "worker"
    done.extend(iter(jobs.get, None))
worker = threading.Thread(target=work)
worker.start()
for job in (1, 2, None): jobs.put(job)
worker.join()
threading.Thread(target=print, args=["unjoined"]).start()
done, vars(mine), [*ThreadPoolExecutor().map(abs, [-3])]`;
  expect(await python.run(simple)).toMatchObject({ result: "([1, 2], {}, [3])", stdout: "unjoined\n" });
  const bounded = `
jobs = queue.Queue(2)
pair = [threading.Thread(target=it) for it in (lambda: [*map(jobs.put, [1, 2, 3, 4, 5, None])], work)]
for thread in pair: thread.start()
for thread in pair: thread.join()`;
  for (const code of [bounded, "queue.Queue().get()", "threading.Thread(daemon=True).start()"]) {
    expect((await python.run(code)).error.message).toContain("JSPI");
  }
});

test("recursion through C is an ordinary error", async () => {
  const code = "import functools\ndef f(): functools.partial(f)()\nf()";
  expect(await python.run(code)).toMatchObject({ abortReason: "error", error: { name: "RecursionError" } });
});

test("run_sync is refused, although the shipped image was made for a browser that has it", async () => {
  const { error } = await python.run("import asyncio, pyodide.ffi\npyodide.ffi.run_sync(asyncio.sleep(0))");
  expect(error.name).toBe("RuntimeError");
});
