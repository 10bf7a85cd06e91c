// History, the bin, folders on disk, and the word that work has no copy outside the browser.

import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { expect, inject, test } from "vitest";
import { diskTools } from "../../support/disk.js";
import {
  agree,
  button,
  cell,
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

const row = (scope, name) => scope.getByTitle(name, { exact: true });
const names = async (page, panel, list) =>
  (await openPanel(page, panel)).getByRole("list", { name: list }).locator(".row-name").allInnerTexts();
const noCopy = (page) => button(page, "No copy outside this browser");

async function type(page, index, text) {
  await edit(page, index);
  await page.keyboard.insertText(text);
  await page.keyboard.press("Escape");
  await saved(page);
}

async function openBin(page) {
  await button(await openPanel(page, "Files"), "Bin").click();
  return page.getByRole("dialog", { name: "Bin" });
}

/** A browser whose picker gives a folder that holds `files`. While `localStorage.refused` is set, it has no permission. */
async function withFolder(files) {
  const profile = await newProfile();
  await profile.addInitScript(`if (window === top && isSecureContext) {
    window.disk = (${diskTools})();
    window.showDirectoryPicker = () => disk.open("thesis");
    FileSystemHandle.prototype.queryPermission = async () => (localStorage.refused ? "prompt" : "granted");
    FileSystemHandle.prototype.requestPermission = async () => delete localStorage.refused && "granted";
  }`);
  const page = await visit({ profile });
  const write = (more) => page.evaluate(async (it) => disk.write(await disk.open("thesis"), it), more);
  // A file that is being replaced cannot be read.
  const read = () => page.evaluate(async () => disk.read(await disk.open("thesis"))).catch(read);
  await write(files);
  const panel = await openPanel(page, "Files");
  await button(panel, "Open a folder").click();
  await shows(page, "thesis");
  return { profile, page, panel, write, read };
}

const sourcesIn = (text) => JSON.parse(text).cells.map(({ source }) => [source].flat().join(""));

test("a notebook's earlier version outlives a reload, is compared by cell, and is restored in part or whole", async () => {
  const profile = await newProfile();
  const page = await visit({ profile });
  await openNotebook(page, "Draft", ["first", "second", "third"]);
  await type(page, 0, " edited");
  await cell(page, 1).focus();
  await page.keyboard.type("dd");
  await expect.poll(() => sources(page)).toEqual(["first edited", "third"]);
  await saved(page);
  await page.reload();
  const other = await visit({ profile, url: page.url() });

  await choose(page, "More for this notebook", "History");
  const dialog = page.getByRole("dialog");
  await dialog.waitFor();
  await dialog.getByRole("combobox").selectOption({ index: (await dialog.getByRole("option").count()) - 1 });
  await expect
    .poll(() => dialog.getByRole("heading", { level: 3 }).allInnerTexts())
    .toEqual(["Cell 1: edited", "A cell: deleted since"]);
  expect(await dialog.locator(".diff > *").allInnerTexts()).toEqual(["-first", "+first edited", "-second"]);
  await button(dialog, "Restore this cell").last().click();
  await expect.poll(() => sources(page)).toEqual(["first edited", "second", "third"]);
  await agree(page, "Restore this version");
  await expect.poll(() => sources(other)).toEqual(["first", "second", "third"]);

  await choose(page, "More for this notebook", "History");
  await agree(page, "Restore this version");
  await expect.poll(() => sources(page)).toEqual(["first edited", "second", "third"]);
});

test("a text file's history follows a rename, and gives back its very bytes", async () => {
  const page = await visit({ profile: await newProfile() });
  const panel = await openPanel(page, "Files");
  const original = "\ufeffa,b\r\n1,2\r\n";
  await upload(page, button(panel, "Upload"), { "t.txt": original });
  await row(panel, "t.txt").click();
  await page.locator(".monaco-editor").click();
  await page.keyboard.insertText("3,4");
  await choose(page, "More for t.txt", "Rename");
  await page.getByLabel("Path").fill("u.txt");
  await agree(page, "Move");
  await shows(page, "u.txt");
  await button(page, "History").click();
  await page.locator(".diff ins").getByText("3,4").waitFor();
  await agree(page, "Restore this version");
  await sees(page, "Restored the version");
  expect((await downloaded(page, () => button(page, "Download").click())).bytes.toString()).toBe(original);
});

test("notebooks, folders and what code deletes come back from the bin, until it is emptied", async () => {
  const page = await visit({ profile: await newProfile() });
  await openNotebook(page, "Doomed", ["require('fs').rmSync('by-code.txt')"]);
  const panel = await openPanel(page, "Files");
  const zip = zipSync({ "d/a.txt": strToU8("a"), "d/n.ipynb": strToU8(ipynb(["inner"])), "by-code.txt": strToU8("c") });
  await upload(page, button(panel, "Upload"), { "z.zip": zip });
  await sees(page, "Added 3 files");
  await run(page, 0);
  await choose(page, "More for d", "Delete");
  await agree(page, "Delete");
  await expect.poll(() => names(page, "Files", "Files")).toEqual([]);
  await choose(page, "More for this notebook", "Delete notebook");
  await agree(page, "Delete");
  await shows(page, "Welcome");
  await page.reload();

  const bin = await openBin(page);
  await expect.poll(() => bin.locator(".row-name").allInnerTexts()).toEqual(["Doomed", "2 files in d", "by-code.txt"]);
  for (const name of ["Doomed", "2 files in d"]) {
    await button(bin, `Restore ${name}`).click();
    await sees(bin, `Restored ${name}`);
  }
  await button(bin, "Empty the bin").click();
  await button(page, "Delete for good").click();
  await sees(bin, "The bin is empty");
  await page.keyboard.press("Escape");
  await row(panel, "d").click();
  expect(await names(page, "Files", "Files")).toEqual(["d", "a.txt", "n.ipynb"]);
  await row(await openPanel(page, "Notebooks"), "Doomed").click();
  await expect.poll(() => sources(page)).toEqual(["require('fs').rmSync('by-code.txt')"]);
});

test("a folder's notebook is saved in place, follows other programs, and is remembered", async () => {
  const code = "const fs = require('fs'); fs.writeFileSync('out.txt', fs.readFileSync('in.txt')); fs.rmSync('in.txt')";
  const { profile, page, panel, write, read } = await withFolder({
    "work/n.ipynb": ipynb([code]),
    "work/in.txt": "mine",
  });
  await row(panel, "work").click();
  await row(panel, "n.ipynb").click();
  await shows(page, "n");
  await run(page, 0);
  await expect.poll(() => names(page, "Files", "Files")).toEqual(["work", "n.ipynb", "out.txt"]);
  await expect.poll(async () => (await read())["work/n.ipynb"]).toMatch(/^\{\n "cells": \[\n.*"execution_count": 1/s);

  const other = await visit({ profile, url: page.url() });
  await write({ "work/n.ipynb": ipynb(["outside"]), "top.txt": "" });
  for (const tab of [page, other]) await expect.poll(() => sources(tab)).toEqual(["outside"]);
  await row(panel, "top.txt").waitFor();
  await other.close();

  await page.reload();
  const bin = await openBin(page);
  await button(bin, "Restore work/in.txt").click();
  await sees(bin, "Restored");
  await page.keyboard.press("Escape");
  await choose(page, "More for this notebook", "Delete notebook");
  await agree(page, "Delete");
  await shows(page, "Welcome");
  await choose(page, "In this browser", "thesis");
  await button(page, "New Python notebook").click();
  await shows(page, "Untitled");
  await choose(page, "thesis", "thesis");
  await button(page, "Close folder").click();
  await agree(page, "Close folder");
  await button(panel, "Open a folder").waitFor();
  expect(await names(page, "Notebooks", "Your notebooks")).toEqual(["Welcome"]);
  expect(await read()).toEqual({
    "Untitled.ipynb": expect.any(String),
    "top.txt": "",
    "work/in.txt": "mine",
    "work/out.txt": "mine",
  });
});

test("edits made without permission wait in the browser, and a clash meanwhile keeps both", async () => {
  const { page, panel, write, read } = await withFolder({ "n.ipynb": ipynb(["1"]) });
  await row(panel, "n.ipynb").click();
  await shows(page, "n");
  await page.evaluate(() => localStorage.setItem("refused", "1"));
  await sees(page, "needs your permission to use “thesis”");
  await type(page, 0, "2");
  const { bytes } = await downloaded(page, () => noCopy(page).click());
  const [, exported] = Object.entries(unzipSync(bytes)).find(([path]) => path.endsWith("/n.ipynb"));
  expect(sourcesIn(strFromU8(exported))).toEqual(["12"]);

  await write({ "n.ipynb": ipynb(["theirs"]) });
  await page.reload();
  await button(page, "Allow").click();
  await sees(page, "The file's version is now n (2).ipynb");
  await expect.poll(async () => sourcesIn((await read())["n.ipynb"])).toEqual(["12"]);
  expect(sourcesIn((await read())["n (2).ipynb"])).toEqual(["theirs"]);
});

test("a link, a dropped notebook and an import never get the folder", async () => {
  const probe = ["require('fs').readdirSync('.').includes('secret.txt')"];
  const { page, panel, read } = await withFolder({ "secret.txt": "", "n.ipynb": ipynb(probe) });
  const workspace = new URLSearchParams(new URL(page.url()).hash).get("workspace");
  async function seesSecret() {
    await run(page, 0);
    return outputOf(page, 0).innerText();
  }
  await row(panel, "n.ipynb").click();
  await shows(page, "n");
  expect(await seesSecret()).toBe("true");

  await page.route("**/web.ipynb", (route) => route.fulfill({ body: ipynb(probe) }));
  await page.goto(`${inject("siteUrl")}?fromURL=web.ipynb`);
  await shows(page, "web");
  expect(await seesSecret()).toBe("false");

  await openPanel(page, "Files");
  await choose(page, "From a link", "thesis");
  await openNotebook(page, "dropped", probe);
  expect(await seesSecret()).toBe("false");

  const entries = unzipSync((await downloaded(page, () => noCopy(page).click())).bytes);
  expect(Object.keys(entries).join()).not.toMatch(/secret|\/n\.ipynb/);
  const forged = zipSync({ ...entries, [`files/${workspace}/planted.txt`]: strToU8("") });
  await upload(page, button(await openPanel(page, "Files"), "Upload"), { "export.zip": forged });
  await sees(page, "it names a folder on disk");
  expect(Object.keys(await read()).sort()).toEqual(["n.ipynb", "secret.txt"]);
});

test.each([
  [
    "has no folders",
    "delete window.showDirectoryPicker; navigator.storage.persist = navigator.storage.persisted = async () => true",
    true,
  ],
  ["refuses to keep the storage", "navigator.storage.persist = navigator.storage.persisted = async () => false", true],
  [
    "has folders and keeps the storage",
    "navigator.storage.persist = navigator.storage.persisted = async () => true",
    false,
  ],
])("where the browser %s, the status bar says what it should of work with no copy", async (_, script, isTold) => {
  const profile = await newProfile();
  await profile.addInitScript(`if (window === top && isSecureContext) { ${script} }`);
  const page = await visit({ profile });
  await shows(page, "Welcome");
  expect(await noCopy(page).count()).toBe(0);
  await openNotebook(page, "Mine", ["1"]);
  await type(page, 0, "2");
  expect(await noCopy(page).count()).toBe(Number(isTold));
  if (!isTold) return;

  const other = await visit({ profile });
  const { bytes } = await downloaded(other, () => noCopy(other).click());
  expect(Object.keys(unzipSync(bytes)).join()).toContain("Mine.ipynb");
  await noCopy(page).waitFor({ state: "detached" });
  await upload(page, button(await openPanel(page, "Files"), "Upload"), { "a.txt": "a" });
  await noCopy(other).waitFor();
  await page.reload();
  await noCopy(page).waitFor();
});
