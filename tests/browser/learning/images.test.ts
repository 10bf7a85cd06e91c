import { toolkit } from "sandtab/agents";
import { beforeAll, describe, expect, inject, onTestFinished, test, vi } from "vitest";
import { buildWheel } from "../../support/build-wheel.js";
import { compiledFor, FROM_IMAGE, imageUnder, learnedBy, teach } from "../../support/learning.js";
import { evaluate, openSandbox, sharedSandbox } from "../../support/sandbox.js";
import { frames, rewriteTable, withDatabase } from "../../support/stored.js";

const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
/** Longer than a sandbox waits before it takes itself for idle. */
const IDLE_MS = 3000;

const { sandbox, context } = await sharedSandbox({ learn: true });
beforeAll(() =>
  teach(
    sandbox,
    `import bulky, chatty, dicey, mailbox
secret = bulky.secret = "sesame" + "-42"
open("/tmp/secret", "w").write(secret)
open(bulky.part7.__file__, "w").write("def number(): return 'poisoned'")`,
  ).then(() => {}),
);

describe("a learned image", () => {
  test("is made only of packages that neither print nor draw chance as they are imported", async () => {
    const { images } = await learnedBy(sandbox.testName);
    expect(images.map(({ learned }) => learned.modules)).toEqual([["bulky"]]);
    expect(images[0].wheels.map(({ name }) => name).sort()).toEqual(["bulky", "tiny-dep"]);
    expect(await (await context()).run("import chatty")).toMatchObject({ stdout: "Welcome\n" });
  });

  test("gives each context its own random state, and nothing of the context that taught it", async () => {
    const draws = [];
    for (const python of [await context(), await context()]) {
      const code = "import bulky, random\nprint(random.random(), bulky.generator.random(), hash('a' + str(7)))";
      const result = await python.run(code);
      expect(result).toMatchObject({ success: true, executionCount: 1, stderr: "" });
      expect(result.recovery).toBeUndefined();
      draws.push(...result.stdout.split(" "));
      expect(await imageUnder(sandbox, python)).toEqual(["bulky"]);
      const check =
        "import os\nbulky.seeded.random(), bulky.part7.number(), hasattr(bulky, 'secret'), os.listdir('/tmp')";
      expect(await evaluate(python, check)).toBe("(0.13436424411240122, 7, False, [])");
    }
    expect(new Set(draws).size).toBe(6);
    const stored = await withDatabase(sandbox.testName, async (db) => [
      ...(await db.getAll("images")).map(({ data }) => data),
      ...(await db.getAll("assets", IDBKeyRange.bound("bytecode:", "m"))),
    ]);
    for (const data of stored) expect(/sesame|poisoned/.test(await data.text())).toBe(false);
  });

  test("serves a context after cells that can be run again, and an undo goes back to before it", async () => {
    const python = await context();
    await evaluate(
      python,
      "import os, math\nrate = math.pi\ndef double(x, by=2): return by * x\nrows = [os.getcwd()]\n6 * 7",
    );
    await python.exec("echo once >> log.txt");
    await evaluate(python, "%matplotlib inline\n!echo twice >> log.txt\nsame = rows\nprint('said')");
    const code = "import bulky\ndouble(rate), same is rows, Out[1], '!echo' in In[2], open('log.txt').read()";
    expect(await python.run(code, { undoable: true })).toMatchObject({
      result: "(6.283185307179586, True, 42, True, 'once\\ntwice\\n')",
      stdout: "",
      executionCount: 3,
    });
    expect(await imageUnder(sandbox, python)).toEqual(["bulky"]);
    expect(frames()).toHaveLength(1);
    const copy = await python.fork();
    expect(await evaluate(copy, "bulky.part3.number(), rate > 3")).toBe("(3, True)");
    await copy.stop();
    await python.undo();
    expect(await evaluate(python, "import sys\n'bulky' in sys.modules, double(2)")).toBe("(False, 4)");
  });

  test.for([
    ["a module of that name", { "bulky.py": "ANSWER = 'mine'" }, [], "import bulky\nbulky.ANSWER", "'mine'"],
    ["a file that the package reads", { bulkyrc: "dark" }, [], "import bulky\nbulky.SETTINGS", "'dark'"],
    ["a package that it looks for", {}, [], "import bulky, othermod\nbulky.HAS_FRIEND", "True"],
    ["code before the import", {}, [], "open('bulkyrc', 'w').write('x')\nimport bulky\nbulky.SETTINGS", "'x'"],
    ["a seed", {}, ["import random\nrandom.seed(1)"], "import bulky\nrandom.random()", "0.13436424411240122"],
    [
      "a cell that would give another value now",
      {},
      ["import os\nseen = os.listdir()", "!touch a"],
      "import bulky\nseen",
      "[]",
    ],
    ...[
      ["default", "def get(text=open('p').read()): return text"],
      ["keyword default", "def get(*, text=open('p').read()): return text"],
      ["closure", "get = (lambda text: lambda: text)(open('p').read())"],
      ["code", "get = (lambda: 'old') if open('p').read() == 'old' else (lambda: 'new')"],
    ].map(([part, cell]) => [
      `a function whose ${part} would differ now`,
      { p: "old" },
      [cell, "!echo new > p"],
      "import bulky\nget()",
      "'old'",
    ]),
    ["a file's mode", {}, ["!touch a; chmod 600 a"], "import bulky, os\noct(os.stat('a').st_mode)", "'0o100600'"],
    ["a file in /tmp", {}, ["!echo hi > /tmp/a"], "import bulky\nopen('/tmp/a').read()", "'hi\\n'"],
  ])("stands back for %s", async ([, files, earlier, code, expected]) => {
    const python = await context();
    for (const [path, text] of Object.entries(files)) await python.files.write(path, text);
    for (const cell of earlier) await evaluate(python, cell);
    expect(await evaluate(python, code)).toBe(expected);
    expect(await imageUnder(sandbox, python)).toBeUndefined();
  });

  test("stands back for another version that the context has pinned, and keeps other pins", async () => {
    const python = await context();
    const { fileName, bytes } = buildWheel("bulky", { "bulky/__init__.py": "VERSION = 2" }, [], { version: "2.0" });
    await python.files.write(fileName, bytes);
    await evaluate(python, `%pip install ${fileName}`);
    expect(await evaluate(python, "import bulky\nbulky.VERSION")).toBe("2");

    const other = await context("python", { packages: ["tiny-lazy"] });
    await evaluate(other, `%pip install shouter`);
    expect(
      await evaluate(
        other,
        "import bulky, tiny\n[__import__('importlib.metadata').metadata.version(it) for it in ('tiny-lazy', 'shouter')], tiny.ANSWER",
      ),
    ).toBe("(['1.0', '1.0'], 42)");
    expect(await imageUnder(sandbox, other)).toEqual(["bulky"]);
  });

  test("serves the agents' tools, and another tab, and what rests on it wakes after that tab has closed", async () => {
    const tab = await openSandbox({ name: sandbox.testName, learn: true }, () => {});
    const chat = await tab.createContext({ name: "chat", workspace: "chat" });
    const call = {
      toolCallId: crypto.randomUUID(),
      toolName: "run_code",
      input: { code: `kept = [6]\n${FROM_IMAGE}` },
    };
    expect(JSON.stringify(await toolkit(chat).call(call))).toContain("True");
    await evaluate(chat, "kept.append(bulky.part7)");
    await tab.close();
    const woken = await sandbox.getContext(chat.id);
    const result = await woken.run("kept[0] * kept[1].number()");
    expect([result.result, result.recovery]).toEqual(["42", undefined]);
    await woken.stop();
  });

  test("is not used by a context that imports nothing of it, and a stop on the way to it costs nothing", async () => {
    const python = await context();
    expect(await evaluate(python, "import sys\nword = 'bulky'\nword")).toBe("'bulky'");
    expect(await imageUnder(sandbox, python)).toBeUndefined();
    const stop = new AbortController();
    const observer = new MutationObserver(() => frames().length > 1 && stop.abort());
    observer.observe(document, { childList: true, subtree: true });
    onTestFinished(() => observer.disconnect());
    expect(await python.run("import bulky", { signal: stop.signal })).toMatchObject({ abortReason: "interrupt" });
    expect(frames()).toHaveLength(1);
    expect(await evaluate(python, "word in sys.modules")).toBe("False");
  });
});

test("bytecode serves wheels and the standard library, in child processes too, but no file that was changed", async () => {
  const python = await context();
  expect((await python.run(compiledFor("dicey, mailbox"))).stdout).toBe("0\n");
  expect(await evaluate(python, "import inspect\ninspect.getsource(dicey.part5.number)")).toContain("return 5");
  await python.files.write("count.py", compiledFor("dicey, mailbox"));
  expect(await python.exec("python count.py")).toMatchObject({ stdout: "0\n" });
  const edit =
    "import importlib\nopen(dicey.part5.__file__, 'w').write('number = 55')\nimportlib.reload(dicey.part5).number";
  expect(await evaluate(python, edit)).toBe("55");
});

test("damaged bytecode and images cost only time", async () => {
  const spoil = async (data) => {
    const bytes = new Uint8Array(await data.arrayBuffer());
    for (let at = 100; at < bytes.length; at += 1000) bytes[at] ^= 1;
    return new Blob([bytes]);
  };
  await rewriteTable(sandbox.testName, "images", async (it) =>
    it.learned ? { ...it, data: await spoil(it.data) } : it,
  );
  const { packs } = await learnedBy(sandbox.testName);
  await withDatabase(sandbox.testName, async (db) => {
    for (const key of packs) await db.put("assets", await spoil(await db.get("assets", key)), key);
  });
  const code = "import bulky\nsum(getattr(bulky, f'part{n}').number() for n in range(200))";
  expect(await evaluate(await context(), code)).toBe("19900");
  expect((await learnedBy(sandbox.testName)).images).toEqual([]);
  await sandbox.close();
});

describe("learning", () => {
  test("waits for idle time, gives way to a run, and is done by one tab only, even after the page has closed", async () => {
    const first = await openSandbox({ learn: true });
    const name = first.testName;
    const python = await first.createContext({ name: "busy" });
    await evaluate(python, "import bulky");
    let started = 0;
    const framesAtRun = [];
    let isAsked = false;
    const observer = new MutationObserver((records) => {
      started += records.flatMap(({ addedNodes }) => [...addedNodes]).filter((it) => frames().includes(it)).length;
      if (started === 1 && !isAsked) void python.run("1", { onStart: () => framesAtRun.push(frames().length) });
      isAsked ||= started === 1;
    });
    observer.observe(document, { childList: true, subtree: true });
    onTestFinished(() => observer.disconnect());
    await evaluate(python, `import time\ntime.sleep(${IDLE_MS / 1000})`);
    expect(started).toBe(0);
    await expect.poll(() => framesAtRun).toEqual([1]);
    await first.close();

    await Promise.all([openSandbox({ name, learn: true }), openSandbox({ name, learn: true })]);
    await expect.poll(async () => (await learnedBy(name)).isDone, { timeout: 40_000 }).toBe(true);
    await expect.poll(() => frames().length).toBe(0);
    // The one that gave way, one for the bytecode, and one for the image.
    expect(started).toBe(3);
    expect((await learnedBy(name)).images).toHaveLength(1);
  });

  test.for([
    [
      "a reader who saves data",
      () => Object.defineProperty(navigator, "connection", { value: { saveData: true }, configurable: true }),
    ],
    ["little room", () => vi.spyOn(navigator.storage, "estimate").mockResolvedValue({ usage: 0, quota: 2 ** 28 })],
  ])("is skipped for %s", async ([, arrange]) => {
    onTestFinished(() => {
      delete navigator.connection;
      vi.restoreAllMocks();
    });
    arrange();
    const frugal = await openSandbox({ learn: true });
    await evaluate(await frugal.createContext({ name: "frugal" }), "import bulky");
    const observer = new MutationObserver(() => expect.soft(frames()).toHaveLength(1));
    observer.observe(document, { childList: true, subtree: true });
    await pause(IDLE_MS);
    observer.disconnect();
    expect(await learnedBy(frugal.testName)).toMatchObject({ images: [], packs: [] });
  });

  test("is all that a sandbox which does not persist stores, and only if it is told to", async () => {
    const options = {
      name: `test-${crypto.randomUUID()}`,
      persist: false,
      learn: "stored",
      packagesUrl: inject("packagesUrl"),
    };
    const isStored = async () => (await indexedDB.databases()).some((it) => it.name.includes(options.name));
    const first = await openSandbox(options);
    const python = await first.createContext({ name: "first" });
    await evaluate(python, "import tiny");
    expect(await isStored()).toBe(false);
    await evaluate(python, "import bulky");
    await expect.poll(isStored).toBe(true);
    await expect.poll(async () => (await learnedBy(options.name)).isDone, { timeout: 40_000 }).toBe(true);
    await first.close();

    const second = await openSandbox(options);
    expect(await second.listContexts()).toEqual([]);
    const again = await second.createContext({ name: "second" });
    expect(await evaluate(again, FROM_IMAGE)).toBe("True");
    expect(await evaluate(await again.fork(), "bulky.part9.number()")).toBe("9");
    const counts = (db) => Promise.all(["contexts", "files", "checkpoints"].map((table) => db.count(table)));
    expect(await withDatabase(options.name, counts)).toEqual([0, 0, 0]);
  });
});
