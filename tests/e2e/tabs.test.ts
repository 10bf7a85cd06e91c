import { expect, onTestFinished, test } from "vitest";
import { launchChromium, loadSandbox, runIn, serveLibrary } from "../support/pages.js";

const browser = await launchChromium();
const url = await serveLibrary();

async function profile(options) {
  const context = await browser.newContext();
  onTestFinished(() => context.close());
  return { context, openTab: async () => loadSandbox(await context.newPage(), url, options) };
}

const create = (page, options) =>
  page.evaluate(async (options) => (await sandbox.createContext({ name: "shared", ...options })).id, options);
const infoIn = (page, id) => page.evaluate(async (id) => (await sandbox.getContext(id)).info(), id);
const frameCount = (page) => page.locator("iframe").count();

test("Python variables outlive a reload with no call to checkpoint", async () => {
  const page = await (await profile()).openTab();
  const id = await create(page);
  await runIn(
    page,
    id,
    "def squares():\n    n = 0\n    while True:\n        n += 1\n        yield n * n\ng = squares()\nnext(g)",
  );
  const checkpoints = () =>
    page.evaluate(async () => {
      const settled = (request) =>
        new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
      const db = await settled(indexedDB.open("sandtab:default"));
      return settled(db.transaction("checkpoints").objectStore("checkpoints").count()).finally(() => db.close());
    });
  await expect.poll(checkpoints).toBe(1);
  await loadSandbox(page, url);
  const woken = await runIn(page, id, "next(g)");
  expect([woken.result, woken.recovery]).toEqual(["4", undefined]);
});

test("a reload during a long last cell keeps the work of the cells that were queued before it", async () => {
  const page = await (await profile()).openTab();
  const id = await create(page);
  await page.evaluate(async (id) => {
    const context = await sandbox.getContext(id);
    const cells = ["a = 1", "def bump():\n    global c\n    c = 3", "b = a + 1"];
    for (const code of cells) void context.run(code);
    await new Promise((onOutput) => context.run("a = 7\nbump()\nprint(c)\nfor _ in range(10**15): pass", { onOutput }));
  }, id);
  await expect.poll(async () => (await infoIn(page, id)).unsavedRuns).toBe(1);
  await loadSandbox(page, url);
  const recovery = { lostRuns: 1, lostNames: ["a", "c"] };
  expect((await infoIn(page, id)).recovery).toMatchObject(recovery);
  expect(await runIn(page, id, "a, b")).toMatchObject({ result: "(1, 2)", recovery });
});

test("a reload straight after a run either keeps its variables or names them", async () => {
  const page = await (await profile()).openTab();
  const id = await create(page, { language: "javascript" });
  await runIn(page, id, "var hasty = 1");
  await loadSandbox(page, url);
  expect(await infoIn(page, id)).toMatchObject({ state: "asleep", abortedLastRun: false });
  const { result, recovery } = await runIn(page, id, "globalThis.hasty");
  expect(recovery?.lostNames).toEqual(result === "1" ? undefined : ["hasty"]);
});

test("two tabs that write one SQLite database at once lose no row", async () => {
  const { openTab } = await profile();
  const tabs = [await openTab(), await openTab()];
  const ids = await Promise.all(tabs.map((tab) => create(tab)));
  const connect = "import sqlite3\ndb = sqlite3.connect('shared.db', timeout=60)";
  await runIn(tabs[0], ids[0], `${connect}\ndb.execute('create table t(n)')`);
  await runIn(tabs[1], ids[1], connect);
  const insert = "for n in range(20):\n    with db: db.execute('insert into t values (?)', (n,))";
  for (let round = 0; round < 3; round++) {
    const results = await Promise.all(tabs.map((tab, index) => runIn(tab, ids[index], insert)));
    expect(results.map(({ stderr, conflicts }) => [stderr, conflicts])).toEqual(Array(2).fill(["", undefined]));
  }
  const count = () => runIn(tabs[0], ids[0], "db.execute('select count(*) from t').fetchone()");
  await expect.poll(async () => (await count()).result).toBe("(120,)");
});

test("another tab runs in, streams from, answers, interrupts and stops a context, with no second worker", async () => {
  const { openTab } = await profile();
  const [owner, guest] = [await openTab(), await openTab()];
  const id = await create(owner);
  await runIn(owner, id, "x = 20");
  const seen = await guest.evaluate(async (id) => {
    const context = await sandbox.getContext(id, { functions: { double: (n) => 2 * n } });
    await sandbox.files().write("n.txt", "1");
    const streamed = [];
    const code =
      "from sandtab import call\nprint('hi')\nawait call('double', x) + int(input()) + int(open('n.txt').read())";
    const { result } = await context.run(code, {
      onInput: () => "1",
      onOutput: ({ text }) => text && streamed.push(text),
    });
    return { result, streamed: streamed.join(""), listed: (await sandbox.listContexts()).map(({ state }) => state) };
  }, id);
  expect(seen).toEqual({ result: "42", streamed: expect.stringMatching(/^hi\n/), listed: ["idle"] });

  const stuck = runIn(owner, id, "while True: pass");
  await expect.poll(async () => (await infoIn(guest, id)).state).toBe("running");
  await guest.evaluate(async (id) => (await sandbox.getContext(id)).interrupt(), id);
  expect((await stuck).abortReason).toBe("interrupt");
  expect((await runIn(guest, id, "x")).result).toBe("20");
  expect([await frameCount(owner), await frameCount(guest)]).toEqual([1, 0]);

  await guest.evaluate(async (id) => (await sandbox.getContext(id)).stop(), id);
  expect([await frameCount(owner), await owner.evaluate(() => sandbox.listContexts())]).toEqual([0, []]);
});

test("messages go to and from a context that another tab owns, into its run too", async () => {
  const { openTab } = await profile();
  const [owner, guest] = [await openTab(), await openTab()];
  const id = await create(owner, { language: "javascript" });
  await runIn(owner, id, `import { on, send } from "sandtab"; on("n", (n, buffers) => send("twice", 2 * n, buffers))`);
  const waiting = runIn(owner, id, `await new Promise((resolve) => on("go", resolve))`);
  await expect.poll(async () => (await infoIn(guest, id)).state).toBe("running");
  const heard = await guest.evaluate(async (id) => {
    const context = await sandbox.getContext(id);
    const heard = [];
    context.on("twice", (n, [bytes]) => heard.push([n, ...bytes]));
    await Promise.all([1, 2, 3].map((n) => context.send("n", n, [Uint8Array.of(n)])));
    await context.send("go", "on");
    return heard.join(" ");
  }, id);
  expect([heard, (await waiting).result]).toEqual(["2,1 4,2 6,3", "'on'"]);
});

test("closing the owner ends its run as a crash, never replayed, and the queue goes on from the checkpoint", async () => {
  const { openTab } = await profile();
  const [owner, guest] = [await openTab(), await openTab()];
  const id = await create(owner, { language: "javascript" });
  await runIn(owner, id, "var saved = 1");
  const runs = guest.evaluate(async (id) => {
    globalThis.starts = 0;
    const context = await sandbox.getContext(id, { functions: { started: () => ++starts } });
    await context.checkpoint();
    return Promise.all([
      context.run("await (await import('sandtab')).call('started'); saved = 2; for (;;);"),
      context.run("saved"),
    ]);
  }, id);
  await guest.waitForFunction(() => globalThis.starts === 1);
  await owner.close();
  const [cut, next] = await runs;
  expect(cut).toMatchObject({ success: false, abortReason: "crash" });
  expect(next).toMatchObject({
    result: "1",
    recovery: { lostRuns: 1, message: expect.stringContaining("tab closed") },
  });
  expect(await guest.evaluate(() => starts)).toBe(1);
  expect((await guest.evaluate(() => sandbox.health())).contexts[0].aborts).toMatchObject([{ reason: "crash" }]);
});

test("a tab that only watches hears that a context fell asleep with its closed owner, and what was lost", async () => {
  const { openTab } = await profile();
  const [owner, watcher] = [await openTab(), await openTab()];
  await watcher.evaluate(() => void sandbox.on("context", (info) => Object.assign(globalThis, { info })));
  runIn(owner, await create(owner, { language: "javascript" }), "var n = 1; for (;;);").catch(() => {});
  await expect.poll(() => watcher.evaluate(() => globalThis.info?.state)).toBe("running");
  await owner.close();
  await expect.poll(() => watcher.evaluate(() => info)).toMatchObject({ state: "asleep", recovery: { lostRuns: 1 } });
});

test("tabs that race for a key, and to wake its context, get one context with one worker", async () => {
  const { openTab } = await profile();
  const tabs = [await openTab(), await openTab(), await openTab()];
  const ids = await Promise.all(tabs.map((tab) => create(tab, { language: "javascript", key: "one" })));
  expect(new Set(ids).size).toBe(1);
  await runIn(tabs[0], ids[0], "var n = 0");
  await Promise.all(tabs.map((tab) => tab.evaluate(() => sandbox.close())));
  await Promise.all(tabs.map((tab) => loadSandbox(tab, url)));
  const results = await Promise.all(tabs.map((tab) => runIn(tab, ids[0], "++n")));
  expect(results.map(({ result }) => result).sort()).toEqual(["1", "2", "3"]);
  expect((await Promise.all(tabs.map(frameCount))).sort()).toEqual([0, 0, 1]);
});

test("a waiting Python session is resumed from another tab after its own has closed", async () => {
  const { openTab } = await profile();
  const [first, second] = [await openTab(), await openTab()];
  await first.evaluate(async () => {
    await sandbox
      .files()
      .write(
        "s.py",
        "from sandtab import UI, Field\ndef main():\n    print('once')\n    return (yield UI('t', [Field('a')]))['a']",
      );
    await sandbox.sessions.start({ filePath: "s.py", sessionId: "s" });
  });
  await first.close();
  const session = await second.evaluate(() => sandbox.sessions.resume("s", { a: "done" }));
  expect(session).toMatchObject({ status: "completed", result: "done", outputs: [{ text: "once\n" }] });
});

test("a page that uses only JavaScript downloads no Python", async () => {
  const { context, openTab } = await profile();
  const sizes = [];
  context.on(
    "response",
    (response) =>
      response.url().startsWith("http") &&
      sizes.push([response.url(), Number(response.headers()["content-length"] ?? 0)]),
  );
  const page = await openTab();
  expect((await runIn(page, await create(page, { language: "javascript" }), "1 + 1")).result).toBe("2");
  expect(sizes.filter(([url, size]) => /python|pyodide/.test(url) || size > 500_000)).toEqual([]);
});
