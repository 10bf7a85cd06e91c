import { afterAll, describe, expect, test } from "vitest";
import { evaluate, openSandbox } from "../../support/sandbox.js";

const sandbox = await openSandbox({}, afterAll);
const python = await sandbox.createContext({ name: "cells" });

describe("source", () => {
  test.for([
    ["a BOM and CRLF", "\ufeffa = '''x\r\ny'''\r\na\r\n", "'x\\ny'"],
    ["indented throughout", "    a = '''x\n    y'''\n    a", "'x\\n    y'"],
    ["a semicolon after wide characters", "'é🙂' ;  # quiet", null],
    ["a semicolon in a string", "';'", "';'"],
    ["await as the last expression", "import asyncio\nawait asyncio.sleep(0, 'late')", "'late'"],
    ["a lone string", "'doc'", "'doc'"],
    ["nothing", "", null],
  ])("%s", async ([, code, result]) => {
    expect(await evaluate(python, code)).toBe(result);
  });

  test("context variables carry from cell to cell, awaiting or not", async () => {
    await evaluate(python, "import asyncio, decimal\nawait asyncio.sleep(0)\ndecimal.getcontext().prec = 4");
    expect(await evaluate(python, "decimal.Decimal(1) / 3")).toBe("Decimal('0.3333')");
  });

  test("classes from a cell can be pickled", async () => {
    const code = "import pickle\nclass Point: pass\ntype(pickle.loads(pickle.dumps(Point()))) is Point";
    expect(await evaluate(python, code)).toBe("True");
  });
});

describe("streams", () => {
  test("stdout, stderr and raw descriptors keep their order", async () => {
    const { outputs } = await python.run(
      "import os, sys\nprint('a')\nprint('b', file=sys.stderr)\nos.write(1, '\\ufeffc\\0'.encode());",
    );
    expect(outputs.map(({ name, text }) => [name, text])).toEqual([
      ["stdout", "a\n"],
      ["stderr", "b\n"],
      ["stdout", "\ufeffc\0"],
    ]);
  });

  test("a stream that a cell closed works in the next", async () => {
    await evaluate(python, "import sys\nsys.stdout.close()\nsys.stdin.close()");
    expect((await python.run("print(input())", { stdin: ["back"] })).stdout).toBe("back\n");
  });

  test("input that one run left does not reach the next", async () => {
    expect(await evaluate(python, "import sys\nsys.stdin.read(1)", { stdin: ["abc", "def"] })).toBe("'a'");
    expect(await evaluate(python, "sys.stdin.read()", { stdin: ["x", "y"] })).toBe("'x\\ny\\n'");
  });

  test("a person is asked once the supplied lines run out", async () => {
    const prompts = [];
    const answers = ["sécret", null];
    const onInput = (prompt) => {
      prompts.push(prompt);
      return answers.shift();
    };
    const code = "import getpass, sys\ninput('One: '), getpass.getpass(), sys.stdin.readline()";
    const result = await python.run(code, { stdin: ["given"], onInput });
    expect(result).toMatchObject({ result: "('given', 'sécret', '')", stdout: "One: Password: ", stderr: "" });
    expect(prompts).toEqual(["Password: ", ""]);
  });
});

describe("errors", () => {
  test("a traceback is the desktop's, in cell numbers", async () => {
    const { error, executionCount } = await python.run("def f():\n    raise ValueError('no')\nf()");
    const file = `File "<cell ${executionCount}>"`;
    expect(error).toEqual({
      name: "ValueError",
      message: "no",
      traceback: [
        "Traceback (most recent call last):",
        `  ${file}, line 3, in <module>`,
        "    f()",
        "    ~^^",
        `  ${file}, line 2, in f`,
        "    raise ValueError('no')",
        "ValueError: no",
      ].join("\n"),
    });
  });

  test.for([
    "import asyncio\nasync def f(): 1 / 0\nasyncio.run(f())",
    "try:\n    input()\nexcept EOFError as error:\n    raise ExceptionGroup('many', [error]) from error",
    "class A:\n    def __repr__(self): 1 / 0\nA()",
    "import js\njs.JSON.parse('{')",
    "import absent_module",
  ])("none of our frames: %s", async (code) => {
    const { stderr } = await python.run(code);
    expect(stderr).toContain('File "<cell ');
    expect(stderr).not.toMatch(/_sandtab|pyodide\/|importlib|blob:|wasm/);
  });

  test("an error from the compiler quotes its line", async () => {
    expect((await python.run("x = 1\nreturn x")).stderr).toContain("line 2\n    return x\n");
  });

  test("an exception that cannot be printed is still reported", async () => {
    const { error } = await python.run("class Mute(Exception):\n    def __str__(self): 1 / 0\nraise Mute");
    expect(error.name).toBe("Mute");
  });

  test("sys.exit with a failure fails the run, without a traceback", async () => {
    expect(await python.run("import sys\nsys.exit('bad')")).toMatchObject({
      success: false,
      stderr: expect.stringMatching(/^SystemExit: bad\n?$/),
    });
  });

  test.for([
    "import functools\n@functools.cache\ndef f(n): return f(n + 1)\nf(0)",
    "class A:\n    def __getattr__(self, name): return self.other\nA().x",
    "class A:\n    def __repr__(self): return repr(self)\nA()",
    "def f(x): return sorted([x], key=f)\nf(0)",
  ])("endless recursion through C is an ordinary error: %s", async (code) => {
    expect(await python.run(code)).toMatchObject({ abortReason: "error", error: { name: "RecursionError" } });
  });
});

test.for(["[chain]", "(chain,)", "{1: chain}", "Node(chain)"])("a long chain of %s can be freed", async (link) => {
  const code = `
import weakref
class Node:
    def __init__(self, rest): self.rest = rest
chain = Node(None)
last = weakref.ref(chain)
for _ in range(50_000): chain = ${link}
del chain
last() is None`;
  expect(await evaluate(python, code)).toBe("True");
});

describe("asyncio", () => {
  test("a task that fails before it is awaited reports nothing by itself", async () => {
    const code = `
import asyncio
async def fail(): raise KeyError
task = asyncio.create_task(fail())
await asyncio.sleep(0.01)
type(task.exception())`;
    expect(await python.run(code)).toMatchObject({ result: "<class 'KeyError'>", stderr: "" });
  });

  test("timers fire in order, and timeouts work", async () => {
    const code = `
import asyncio
order = []
async def note(delay):
    await asyncio.sleep(delay)
    order.append(delay)
await asyncio.gather(note(0.2), note(0), note(0.1))
try:
    await asyncio.wait_for(asyncio.sleep(60), 0.001)
except TimeoutError:
    order.append('late')
order`;
    expect(await evaluate(python, code)).toBe("[0, 0.1, 0.2, 'late']");
  });

  test("asyncio.run cancels what it left running, and nothing else", async () => {
    const code = `
import asyncio
async def main(): return asyncio.create_task(asyncio.sleep(1000))
outside = await main()
inside = asyncio.run(main())
inside.cancelled(), asyncio.all_tasks() == {outside}, outside.cancel()`;
    expect(await evaluate(python, code)).toBe("(True, True, True)");
  });

  test("asynchronous unit tests run", async () => {
    const code = `
import asyncio, unittest
class Waits(unittest.IsolatedAsyncioTestCase):
    async def test_wait(self): self.assertEqual(await asyncio.sleep(0, 1), 1)
Waits('test_wait').run()`;
    expect(await evaluate(python, code)).toContain("run=1 errors=0 failures=0");
  });

  test("a task goes on between cells", async () => {
    await evaluate(python, "import asyncio\ngo = asyncio.Event()\ntask = asyncio.create_task(go.wait())");
    expect(await evaluate(python, "go.set()\nawait task")).toBe("True");
  });
});

describe("threads", () => {
  test("a consumer runs once it is waited for", async () => {
    const code = `
import queue, threading
jobs, done = queue.Queue(), []
worker = threading.Thread(target=lambda: done.extend(iter(jobs.get, None)))
worker.start()
for job in (1, 2, None): jobs.put(job)
worker.join()
done`;
    expect(await evaluate(python, code)).toBe("[1, 2]");
  });

  test("a thread that is never joined runs at the end of its cell", async () => {
    const { stdout } = await python.run("import threading\nthreading.Thread(target=print, args=['ran']).start()");
    expect(stdout).toBe("ran\n");
  });
});
