// Each way in learns with its default options, and a later visit starts from what it learned.

import { readFileSync } from "node:fs";
import { afterAll, expect, inject, onTestFinished, test } from "vitest";
import { serveStatic } from "../../scripts/static-server.js";
import { SETTINGS_META } from "../../src/protocol/site-settings.js";
import { newProfile, serveHost } from "../support/host-page.js";
import { FROM_IMAGE } from "../support/learning.js";
import { launchBrowser, openNotebook, outputOf, runAll, sees } from "./playground/support.js";

const browser = await launchBrowser();
afterAll(() => browser.close());
const host = await serveHost();
const packagesUrl = inject("packagesUrl");
const embedUrl = `${inject("siteUrl")}embed.html`;

/** For each database of the frame's origin, the rows that it has in these tables. */
function stored(frame, tables) {
  return frame.evaluate(async (tables) => {
    const result = (request) =>
      new Promise((resolve) => request.addEventListener("success", () => resolve(request.result)));
    const counts = [];
    for (const { name } of await indexedDB.databases()) {
      const db = await result(indexedDB.open(name));
      const count = (table) => result(db.transaction(table).objectStore(table).count());
      if (db.objectStoreNames.contains("images")) counts.push(await Promise.all(tables.map(count)));
      db.close();
    }
    return counts;
  }, tables);
}

const hasImages = (frame, count) =>
  expect.poll(() => stored(frame, ["images"]), { timeout: 60_000 }).toEqual([[count]]);
const USERS_TABLES = ["contexts", "files", "checkpoints"];

test("<sandtab-cell> keeps what it learned and nothing else, unless its learn is off", async () => {
  const { visit, errors } = await newProfile(browser);
  const url = (more = "") =>
    host.pageUrl({
      body: `<sandtab-cell packages-url="${packagesUrl}" ${more}><pre>${FROM_IMAGE}</pre></sandtab-cell>`,
    });
  const run = (page) => page.locator("sandtab-cell").evaluate(async (it) => (await it.run()).result);
  const page = await visit(url());
  expect(await run(page)).toBe("False");
  await hasImages(page, 1);
  await page.reload();
  expect(await run(page)).toBe("True");
  expect(await stored(page, USERS_TABLES)).toEqual([[0, 0, 0]]);
  await page.goto(url('learn="off"'));
  expect(await run(page)).toBe("False");
  expect(errors).toEqual([]);
});

test("connectSandbox does too, and deleteRemoteSandbox erases it", async () => {
  const { visit, errors } = await newProfile(browser);
  const page = await visit(host.pageUrl());
  const run = () =>
    page.evaluate(
      async ([embedUrl, packagesUrl, code]) => {
        globalThis.sandbox = await sandtab.connectSandbox(embedUrl, { packagesUrl });
        return (await (await sandbox.createContext({ name: "remote" })).run(code)).result;
      },
      [embedUrl, packagesUrl, FROM_IMAGE],
    );
  const embed = () => page.frames().find((it) => it.url().startsWith(embedUrl));
  expect(await run()).toBe("False");
  await hasImages(embed(), 1);
  await page.reload();
  expect(await run()).toBe("True");
  expect(await stored(embed(), USERS_TABLES)).toEqual([[0, 0, 0]]);
  await page.evaluate((url) => sandtab.deleteRemoteSandbox(url, "default"), embedUrl);
  expect(await stored(embed(), USERS_TABLES)).toEqual([]);
  expect(errors).toEqual([]);
});

test("the playground starts a later notebook from what an earlier one imported", async () => {
  const settings = `<meta name="${SETTINGS_META}" content='${JSON.stringify({ packagesPath: packagesUrl })}'>`;
  const index = readFileSync("dist/site/index.html", "utf8").replace("<head>", `<head>${settings}`);
  const site = await serveStatic({ "/": "dist/site" }, (request, response) => {
    if (request.url === "/") response.writeHead(200, { "Content-Type": "text/html" }).end(index);
    return request.url === "/";
  });
  onTestFinished(() => site.close());
  const { visit, errors } = await newProfile(browser, { serviceWorkers: "block" });
  const page = await visit(`${site.origin}/`);
  await openNotebook(page, "First", [FROM_IMAGE], "python");
  await runAll(page);
  await sees(outputOf(page, 0), "False");
  // The other is the shipped one.
  await hasImages(page, 2);
  await page.reload();
  await openNotebook(page, "Second", ["title = 'Second'", FROM_IMAGE, "title"], "python");
  await runAll(page);
  await sees(outputOf(page, 1), "True");
  await sees(outputOf(page, 2), "'Second'");
  expect(errors).toEqual([]);
});
