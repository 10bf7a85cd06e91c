import { readdirSync, readFileSync } from "node:fs";
import { expect, inject, test } from "vitest";
import {
  agree,
  button,
  choose,
  downloaded,
  edit,
  ipynb,
  launchVisitor,
  openNotebook,
  openPanel,
  outputOf,
  run,
  saved,
  sees,
  shows,
  sources,
  upload,
} from "./support.js";

const { visit, newProfile } = await launchVisitor();

test("two tabs follow each other, and keep both versions when they rewrite the same cell unawares", async () => {
  const first = await visit();
  await openNotebook(first, "Shared", ["let n = 1", "n"]);
  const second = await visit({ url: first.url() });
  await run(first, 0);
  await edit(second, 1);
  await second.keyboard.type("+1");
  await second.keyboard.press("Control+Enter");
  await sees(outputOf(first, 1), "2");
  await saved(first);

  // As a frozen tab does, the second misses what the first announces.
  await first.evaluate(() => {
    const { postMessage } = BroadcastChannel.prototype;
    BroadcastChannel.prototype.postMessage = function (message) {
      if (this.name !== "sandtab-playground") postMessage.call(this, message);
    };
  });
  await saved(second);
  for (const [page, digit] of [
    [first, "1"],
    [second, "2"],
  ]) {
    await edit(page, 0);
    await page.keyboard.type(digit);
    await saved(page);
  }
  await sees(second, "Another tab changed the same cells");
  for (const page of [first, second])
    await expect.poll(() => sources(page)).toEqual(["let n = 12", "let n = 11", "n+1"]);

  await choose(second, "More for this notebook", "Delete notebook");
  await agree(second, "Delete");
  await shows(first, "No such notebook");
});

test("a full disk is told, loses nothing on the page, and is recovered from", async () => {
  const page = await visit();
  await openNotebook(page, "Full", ["1"]);
  await page.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    IDBObjectStore.prototype.put = function (value, key) {
      if (globalThis.isFull && this.name === "cells") throw new DOMException("The disk is full.", "QuotaExceededError");
      return put.call(this, value, key);
    };
    globalThis.isFull = true;
  });
  await edit(page, 0);
  await page.keyboard.press("Escape");
  await page.keyboard.press("b");
  await sees(page.getByRole("alert"), /not saved.*The disk is full/);
  await page.evaluate("globalThis.isFull = false");
  await page.keyboard.press("Control+s");
  await saved(page);
  await page.reload();
  await expect.poll(() => sources(page)).toEqual(["1", ""]);
});

test.each(readdirSync("tests/fixtures/playground"))("what an earlier release stored still opens: %s", async (name) => {
  const dump = JSON.parse(readFileSync(`tests/fixtures/playground/${name}`, "utf8"));
  const profile = await newProfile();
  const blank = await profile.newPage();
  await blank.goto(`${inject("siteUrl")}icon.svg`);
  await blank.evaluate(async ({ name, version, stores }) => {
    const request = indexedDB.open(name, version);
    request.onupgradeneeded = () => {
      for (const { name, keyPath, indexes, records } of stores) {
        const store = request.result.createObjectStore(name, { keyPath });
        for (const index of indexes) store.createIndex(index.name, index.keyPath);
        for (const { key, value } of records) store.put(value, key);
      }
    };
    await new Promise((resolve) => request.addEventListener("success", resolve));
    request.result.close();
  }, dump);
  await blank.close();

  const page = await visit({ profile });
  await shows(page, "Kept");
  await expect.poll(() => sources(page)).toEqual(["From before", "6 * 7"]);
  await sees(outputOf(page, 1), "42");
  await edit(page, 1);
  await page.keyboard.type("0");
  await run(page, 1);
  await saved(page);
  await page.reload();
  await sees(outputOf(page, 1), "420");
});

test("everything is exported as a zip that another browser imports, and a second import adds nothing", async () => {
  const page = await visit({ profile: await newProfile() });
  await openNotebook(page, "Résumé: 1", [`import { files } from "sandtab"; await files.read("blob.bin")`]);
  await upload(page, button(await openPanel(page, "Files"), "Upload"), { "blob.bin": [0, 255, 7] });
  await sees(page, "Added 1 file.");
  const settings = await openPanel(page, "Settings");
  await sees(settings, /[\d.]+ [kM]B of [\d.]+ [MGT]B in use/);
  const { bytes } = await downloaded(page, () => button(settings, "Export all").click());

  const other = await visit();
  const importIt = async () =>
    upload(other, button(await openPanel(other, "Settings"), "Import"), { "all.zip": bytes });
  await importIt();
  await sees(other, /Imported \d notebooks? and 1 file\./);
  await (await openPanel(other, "Notebooks")).getByRole("button", { name: /^JavaScript Résumé: 1/ }).click();
  await shows(other, "Résumé: 1");
  await importIt();
  await sees(other, "Imported 0 notebooks and 0 files.");
  await run(other, 0);
  await sees(outputOf(other, 0), "[ 0, 255, 7 ]");
});

test("opening an .ipynb runs and requests nothing, keeps what it cannot show, and names what is wrong with one", async () => {
  const page = await visit();
  const token = crypto.randomUUID();
  const outside = `${inject("outsideOrigin")}/hit/${token}`;
  const data = { "text/html": `<img src="${outside}"><p>shown</p>`, "application/x-unknown+json": { kept: true } };
  const cells = [
    { cell_type: "markdown", source: `![](${outside})` },
    { cell_type: "raw", source: "raw text", metadata: { format: "text/latex" } },
    {
      cell_type: "code",
      source: "print(1)",
      execution_count: 4,
      outputs: [{ output_type: "display_data", data, metadata: {} }],
    },
  ];
  const trigger = button(await openPanel(page, "Notebooks"), "Open an .ipynb file");
  await upload(page, trigger, { "table.ipynb": "a,b\n1,2", "Windows.ipynb": `\ufeff${ipynb(cells, "python")}\r\n` });
  await sees(page, /Could not open table\.ipynb\..*JSON/);
  await sees(outputOf(page, 2), "shown");
  const { name, bytes } = await downloaded(page, () => choose(page, "More for this notebook", "Download as .ipynb"));
  expect(name).toBe("Windows.ipynb");
  expect(JSON.parse(bytes)).toMatchObject({
    nbformat_minor: 5,
    cells: [
      {},
      { metadata: { format: "text/latex" } },
      { outputs: [{ data: { "application/x-unknown+json": { kept: true } } }] },
    ],
  });
  expect(await (await openPanel(page, "Contexts")).innerText()).not.toContain("Windows");
  expect(await (await fetch(`${inject("outsideOrigin")}/hits/${token}`)).text()).toBe("0");
});

test("a link takes along the files that were picked, and a fresh copy has them as they were sent", async () => {
  const page = await visit();
  const files = { "rain.csv": "785", "private.txt": "mine", "huge.bin": Buffer.alloc(2 ** 20 + 1) };
  await upload(page, button(await openPanel(page, "Files"), "Upload"), files);
  await sees(page, "Added 3 files.");
  const code = `import { files } from "sandtab";
const rain = await files.readText("rain.csv");
await files.write("rain.csv", "changed");
[rain, (await files.list()).length].join()`;
  await openNotebook(page, "Rain", [code]);
  await button(page, "Share").click();
  const link = () => page.getByRole("textbox", { name: "Link", exact: true }).inputValue();
  await expect.poll(link).toContain("#view=share");
  const { length } = await link();
  await page.getByText("Take files along").click();
  expect(await page.getByRole("checkbox", { name: "huge.bin" }).isDisabled()).toBe(true);
  await page.getByRole("checkbox", { name: "rain.csv" }).check();
  await expect.poll(async () => (await link()).length).toBeGreaterThan(length);

  const friend = await visit({ url: await link() });
  await sees(friend, "This notebook came with 1 file.");
  await run(friend, 0);
  await sees(outputOf(friend, 0), "785,1");
  const again = await visit({ url: await link() });
  await button(again, "Open a fresh one").click();
  await shows(again, "Rain 3");
  await run(again, 0);
  await sees(outputOf(again, 0), "785,1");
});

test("a shared link opens unrun in a workspace of its own, and the snippet runs in another page", async () => {
  const page = await visit();
  await upload(page, button(await openPanel(page, "Files"), "Upload"), { "secret.txt": "mine" });
  await sees(page, "Added 1 file.");
  await openNotebook(page, "Gift", [`import { files } from "sandtab"; "<&> sees " + (await files.list()).length`]);
  await run(page, 0);
  await sees(outputOf(page, 0), /sees [1-9]/);
  await button(page, "Share").click();
  const field = (name) => page.getByRole("textbox", { name, exact: true }).inputValue();
  await expect.poll(() => field("Link")).toContain("#view=share");
  const [link, snippet] = [await field("Link"), await field("Snippet")];

  const friend = await visit({ url: link });
  await sees(friend, "This notebook came from a link.");
  expect(await outputOf(friend, 0).innerText()).toBe("");
  await run(friend, 0);
  await sees(outputOf(friend, 0), "<&> sees 0");

  await friend.goto(link.slice(0, -20));
  await sees(friend, "This link is damaged.");

  await friend.route("**/blog", (route) => route.fulfill({ contentType: "text/html", body: snippet }));
  await friend.goto(`${inject("siteUrl")}blog`);
  await friend.frameLocator("iframe").getByRole("button", { name: "Run" }).click();
  await sees(friend.frameLocator("iframe"), "<&> sees 0");
});
