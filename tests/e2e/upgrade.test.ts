import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright";
import { expect, onTestFinished, test } from "vitest";
import { chromiumArgs, findChromium } from "../../scripts/browsers.js";
import { serveStatic } from "../../scripts/static-server.js";
import { JAVASCRIPT_CHECK, LOST } from "../support/carried.js";
import { buildNextRelease } from "../support/next-release.js";
import { launchChromium, loadSandbox, runIn } from "../support/pages.js";

const MB = 2 ** 20;
const next = buildNextRelease("lib");
const browser = await launchChromium();
const fixture = (name) => readFileSync(`tests/fixtures/carried/${name}`, "utf8");

/** A site with one visitor. After `upgrade`, its server has none of the first release's files. */
async function deploy() {
  let release = "/first/";
  const server = await serveStatic({ "/first/": "dist/lib", "/next/": next }, (request, response) => {
    response.setHeader("Cache-Control", "no-store");
    request.url = request.url.replace("/lib/", release);
    if (request.url !== "/") return false;
    response.writeHead(200, { "Content-Type": "text/html" }).end("<!doctype html><title>Test</title><body>");
    return true;
  });
  onTestFinished(() => server.close());
  const profile = await browser.newContext();
  onTestFinished(() => profile.close());
  const open = async (where = profile) => loadSandbox(await where.newPage(), `${server.origin}/`, { learn: false });
  const upgrade = () => {
    release = "/next/";
  };
  return { origin: server.origin, open, upgrade };
}

async function create(page, code, language = "python") {
  const id = await page.evaluate(
    async (language) => (await sandbox.createContext({ name: "c", language })).id,
    language,
  );
  expect((await runIn(page, id, code)).stderr).toBe("");
  return id;
}

const call = (page, id, method, ...args) =>
  page.evaluate(async ([id, method, args]) => (await sandbox.getContext(id))[method](...args), [id, method, args]);

async function leave(page) {
  await page.evaluate(() => sandbox.close());
  await page.close();
}

/** The builds of the stored engines and images, and how many of the large runtime files there are. */
function stored(page) {
  return page.evaluate(async () => {
    const result = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const db = await result(indexedDB.open((await indexedDB.databases())[0].name));
    const table = (name) => db.transaction(name).objectStore(name);
    const keys = await result(table("assetOutlines").getAllKeys());
    const images = await result(table("imageOutlines").getAll());
    db.close();
    const engines = keys.filter((key) => key.startsWith("engine:"));
    return { engines: engines.length, images: images.length, files: keys.filter((key) => /^\w{64}$/.test(key)).length };
  });
}

test("variables come through in both languages and in a fork, and the old engine goes once nothing needs it", async () => {
  const site = await deploy();
  const old = await site.open();
  const python = await create(old, fixture("values.py"));
  const script = await create(old, fixture("values.js"), "javascript");
  await runIn(old, script, 'import * as fs from "node:fs"; fs.writeFileSync("half.js", "export default (n) => n / 2")');
  await runIn(old, script, 'import half from "./half.js"');
  const unused = await create(old, "n = 1");
  await leave(old);
  site.upgrade();

  let page = await site.open();
  expect((await call(page, python, "info")).recovery).toBeUndefined();
  const fork = await page.evaluate(async (id) => (await (await sandbox.getContext(id)).fork({ name: "f" })).id, python);
  const recovery = { lostRuns: 0, lostNames: LOST.python, message: expect.stringContaining("carried over") };
  for (const id of [fork, python])
    expect(await runIn(page, id, fixture("checks.py"), { undoable: true })).toMatchObject({ stderr: "", recovery });
  await call(page, python, "undo");
  const [code, result] = JAVASCRIPT_CHECK;
  expect(await runIn(page, script, code)).toMatchObject({ result, recovery: { lostNames: LOST.javascript } });
  expect((await runIn(page, script, 'fs.existsSync("half.js") && half(8)')).result).toBe("4");
  await leave(page);

  page = await site.open();
  const woken = await runIn(page, python, "rate, square.area()");
  expect([woken.result, woken.recovery]).toEqual(["(2, 9)", undefined]);
  expect(await stored(page)).toEqual({ engines: 2, images: 2, files: 3 });
  await call(page, unused, "stop");
  await leave(page);
  page = await site.open();
  await expect.poll(() => stored(page)).toEqual({ engines: 1, images: 1, files: 2 });
  await page.evaluate(() => sandbox.close().then(() => sandtab.deleteSandbox("default")));
  expect(await page.evaluate(() => indexedDB.databases())).toEqual([]);
});

test("a stopped run, a closed tab and a full disk in mid-carry lose nothing", async () => {
  const site = await deploy();
  const folder = mkdtempSync(join(tmpdir(), "sandtab-profile-"));
  let profile = null;
  onTestFinished(async () => {
    await profile.close();
    rmSync(folder, { recursive: true, force: true });
  });
  // Chromium remembers for a while that there was room, so a new quota needs a new browser.
  async function relaunch() {
    await profile?.close();
    profile = await chromium.launchPersistentContext(folder, { executablePath: findChromium(), args: chromiumArgs });
    return profile;
  }
  const old = await site.open(await relaunch());
  const code = `
import os, time, zlib
class Slow:
    def __reduce__(self):
        time.sleep(1.5)
        return Slow, ()
slow, big = Slow(), bytearray(os.urandom(2**20) * 40)
check = zlib.crc32(big)`;
  const id = await create(old, code);
  await leave(old);
  site.upgrade();

  let page = await site.open(profile);
  const stopped = await page.evaluate(async (id) => {
    const controller = new AbortController();
    sandbox.on("progress", ({ label }) => label === "variables" && setTimeout(() => controller.abort(), 500));
    return (await sandbox.getContext(id)).run("check = 0", { signal: controller.signal });
  }, id);
  expect(stopped.abortReason).toBe("interrupt");
  await page.close();

  const blank = await (await relaunch()).newPage();
  await blank.goto(site.origin);
  const quotaSize = (await blank.evaluate(() => navigator.storage.estimate())).usage + MB;
  await (await profile.newCDPSession(blank)).send("Storage.overrideQuotaForOrigin", { origin: site.origin, quotaSize });
  page = await site.open(profile);
  const variables = await call(page, id, "variables");
  expect(variables.map(({ name }) => name)).toContain("big");
  await expect(call(page, id, "checkpoint")).rejects.toThrow("is full");

  page = await site.open(await relaunch());
  expect(await runIn(page, id, "zlib.crc32(big) == check, type(slow) is Slow")).toMatchObject({
    result: "(True, True)",
    recovery: { lostRuns: 0, lostNames: [] },
  });
});

test("tabs of two releases share a context, whichever of them runs it", async () => {
  const site = await deploy();
  const old = await site.open();
  const id = await create(old, "def more(): rows.append(len(rows))\nrows = []");
  await call(old, id, "checkpoint");
  site.upgrade();
  const page = await site.open();
  const forwarded = await runIn(page, id, "more(); rows");
  expect([forwarded.result, forwarded.recovery]).toEqual(["[0]", undefined]);

  const reopen = (tab) =>
    tab.evaluate(async (packagesUrl) => {
      await sandbox.close();
      globalThis.sandbox = await sandtab.createSandbox({ packagesUrl, learn: false });
    }, "/no-packages/");
  await reopen(old);
  expect(await runIn(page, id, "more(); rows")).toMatchObject({ result: "[0, 1]", recovery: { lostNames: [] } });
  expect((await runIn(old, id, "more(); rows")).result).toBe("[0, 1, 2]");

  // The old tab's engine is still in use, although no checkpoint needs it.
  await reopen(page);
  await create(old, "1");
  await expect(runIn(old, id, "rows.clear()")).rejects.toThrow("reload the page");
  expect((await runIn(page, id, "rows")).result).toBe("[0, 1, 2]");
});
