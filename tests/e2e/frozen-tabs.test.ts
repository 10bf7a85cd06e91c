import { expect, onTestFinished, test } from "vitest";
import { launchRealChromium, loadSandbox, runIn, serveLibrary } from "../support/pages.js";

// Playwright keeps every page awake and out of the back/forward cache.
const browser = await launchRealChromium();
const url = await serveLibrary();

async function twoTabs() {
  const profile = await browser.createBrowserContext();
  onTestFinished(() => profile.close());
  const [owner, other] = [await profile.newPage(), await profile.newPage()];
  await Promise.all([loadSandbox(owner, url), loadSandbox(other, url)]);
  const devtools = await owner.createCDPSession();
  const setState = (state) => devtools.send("Page.setWebLifecycleState", { state });
  const create = () =>
    owner.evaluate(async () => {
      const context = await sandbox.createContext({ name: "js", language: "javascript" });
      await context.run("var n = 1");
      await context.checkpoint();
      return context.id;
    });
  return { owner, other, setState, create };
}

test("run, interrupt and stop get their answers from a frozen owner's contexts, and it then writes nothing", async () => {
  const { owner, other, setState, create } = await twoTabs();
  const ids = [await create(), await create(), await create(), await create()];
  const [ran, aborted, busy, stopped] = ids;
  const stale = `import { files } from "sandtab"; n = -1; console.log("begun");
    await new Promise((r) => setTimeout(r, 3000)); await files.write("stale", "x")`;
  await owner.evaluate(
    async (id, code) => {
      const context = await sandbox.getContext(id);
      await new Promise((onOutput) => {
        globalThis.cut = context.run(code, { onOutput });
      });
    },
    busy,
    stale,
  );
  await setState("frozen");
  const answers = await other.evaluate(async (ids) => {
    const [ran, aborted, busy, stopped] = await Promise.all(ids.map((id) => sandbox.getContext(id)));
    const [first, second] = await Promise.all([
      ran.run("++n"),
      aborted.run("n = 99", { signal: AbortSignal.timeout(200) }),
      busy.interrupt(),
      stopped.stop(),
    ]);
    await ran.checkpoint();
    return [first.result, first.recovery ?? null, second.abortReason];
  }, ids);
  expect(answers).toEqual(["2", null, "interrupt"]);

  await setState("active");
  expect(await owner.evaluate(() => cut)).toMatchObject({ success: false, files: [] });
  expect((await runIn(owner, ran, "n")).result).toBe("2");
  expect((await runIn(owner, aborted, "n")).result).toBe("1");
  expect(await runIn(other, busy, "n")).toMatchObject({
    result: "1",
    recovery: { lostRuns: 1, lostNames: ["files", "n"] },
  });
  const left = await owner.evaluate(async () => [await sandbox.files().list(), await sandbox.listContexts()]);
  expect([left[0], left[1].map(({ id }) => id).includes(stopped)]).toEqual([[], false]);
});

test("a run whose owner freezes ends as a crash, and the next goes on from the checkpoint", async () => {
  const { other, setState, create } = await twoTabs();
  const id = await create();
  await other.evaluate(async (id) => {
    const context = await sandbox.getContext(id);
    await new Promise((onOutput) => {
      const cut = context.run("n = 2; console.log(n); await new Promise(() => {})", { onOutput });
      globalThis.runs = Promise.all([cut, context.run("n")]);
    });
  }, id);
  await setState("frozen");
  expect(await other.evaluate(() => runs)).toMatchObject([
    { abortReason: "crash" },
    { result: "1", recovery: { lostRuns: 1, message: expect.stringContaining("stopped answering") } },
  ]);
});

test("a page that enters the back/forward cache gives up its locks, and finds others' work on its return", async () => {
  const { owner, other, create } = await twoTabs();
  const id = await create();
  const held = () => other.evaluate(async () => (await navigator.locks.query()).held.length);
  // Each tab holds one lock for itself and one for its build.
  // Chromium caches no page that holds a lock, so the events are made here.
  const transition = (type) =>
    owner.evaluate((it) => dispatchEvent(new PageTransitionEvent(it, { persisted: true })), type);
  await transition("pagehide");
  await expect.poll(held).toBe(2);
  const waiting = runIn(owner, id, "n");
  expect((await runIn(other, id, "++n")).result).toBe("2");
  await transition("pageshow");
  expect((await waiting).result).toBe("2");
  expect(await held()).toBe(5);
});
