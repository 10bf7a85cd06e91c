import { expect, test } from "vitest";
import { evaluate, sharedSandbox } from "../support/sandbox.js";

const { context } = await sharedSandbox();

test("an alarm breaks any wait of the main thread, and a timer repeats", async () => {
  const python = await context();
  await evaluate(
    python,
    "import asyncio, signal, threading, time\ndef late(*_): raise LookupError\nsignal.signal(signal.SIGALRM, late)",
  );
  for (const wait of ["time.sleep(99)", "threading.Event().wait()", "asyncio.run(asyncio.sleep(99))"]) {
    const { error } = await python.run(`signal.setitimer(signal.ITIMER_REAL, 0.05)\n${wait}`);
    expect(error.name, wait).toBe("LookupError");
  }
  const repeated = `
rings = []
signal.signal(signal.SIGALRM, lambda *_: rings.append(1))
signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
while len(rings) < 3: await asyncio.sleep(0.01)
signal.alarm(50), signal.alarm(0), signal.alarm(0)`;
  expect(await evaluate(python, repeated)).toBe("(1, 50, 0)");
});

test("a locale can be saved and put back, and getpass takes echo_char", async () => {
  const code = `
import getpass, locale
saved = locale.setlocale(locale.LC_ALL)
locale.setlocale(locale.LC_CTYPE, ""), locale.setlocale(locale.LC_ALL, saved) == saved, getpass.getpass(echo_char="*")`;
  expect(await evaluate(await context(), code, { stdin: ["key"] })).toBe("('C.UTF-8', True, 'key')");
});

test("Out keeps small results, and lets a large one go with the next result", async () => {
  const python = await context();
  const large =
    "import weakref\nclass Box: pass\nbox = Box()\nbox.data, held = [bytes(40 << 20)], weakref.ref(box)\nbox";
  for (const code of ["'small'", large, "del box\nheld() is _"]) await evaluate(python, code);
  expect(await evaluate(python, "held(), [*Out], _1, _")).toBe("(None, [1, 3], 'small', True)");
  expect((await python.run("Out[2]")).error.message).toContain("dropped to save memory");
});

test("a shelf keeps objects in a workspace file that another context opens", async () => {
  const write = `import shelve
with shelve.open("kept") as shelf:
    shelf.update({"é": {1, 2}, "gone": 0})
    del shelf["gone"]`;
  await evaluate(await context("python", { workspace: "shelves" }), write);
  const other = await context("python", { workspace: "shelves" });
  expect(await evaluate(other, 'import shelve\nshelf = shelve.open("kept", "r")\ndict(shelf)')).toBe("{'é': {1, 2}}");
  expect((await other.run('shelf["new"] = 1')).error.message).toContain("readonly");
  expect((await other.run('shelve.open("missing", "w")')).error.message).toContain("doesn't exist");
  expect(await evaluate(other, 'shelf.close()\nlen(shelve.open("kept", "n"))')).toBe("0");
});

test.for([
  "concurrent.futures.process",
  "multiprocessing.connection",
  "multiprocessing.managers",
  "multiprocessing.pool",
  "multiprocessing.sharedctypes",
])("%s can be the first module of its kind to be imported", async (name) => {
  expect(await (await context()).run(`import ${name}`)).toMatchObject({ success: true, stderr: "" });
});
