import { expect, test } from "vitest";
import {
  agree,
  button,
  cell,
  choose,
  edit,
  launchVisitor,
  newNotebook,
  openNotebook,
  openPanel,
  outputOf,
  run,
  runAll,
  saved,
  saveNow,
  sees,
  shows,
  sources,
} from "./support.js";

const { visit, newProfile } = await launchVisitor();

test("a first visit can be typed in before Python or Monaco has come, shows progress, and needs no packages", async () => {
  const profile = await newProfile();
  const held = [];
  const requests = [];
  profile.on("request", (request) => requests.push(request.url()));
  await profile.route(/\.wasm$|\/monaco-.*\.js$/, (route) => held.push(route));
  const page = await visit({ profile });
  await sees(page, "Welcome to Sandtab");
  expect(await page.getByRole("dialog").count()).toBe(0);

  await cell(page, 1).press("Enter");
  await page.keyboard.press("Control+End");
  await page.keyboard.type("; print('ear");
  await page.evaluate(() => {
    globalThis.bars = new Set();
    const note = () => globalThis.bars.add(document.querySelector(".progress")?.textContent);
    new MutationObserver(note).observe(document.body, { subtree: true, childList: true, characterData: true });
  });
  await profile.unroute(/\.wasm$|\/monaco-.*\.js$/);
  await Promise.allSettled(held.map((route) => route.continue()));
  await page.locator(".monaco-editor.focused").waitFor();
  await page.keyboard.type("ly')");
  await page.keyboard.press("Shift+Enter");

  await sees(outputOf(page, 1), /1229 primes below 10,000\s+early/);
  await sees(cell(page, 1), /\[1\] [\d.]+ m?s/);
  expect((await page.evaluate(() => [...globalThis.bars])).join()).toMatch(/Loading Python.* of [\d.]+ MB/);
  expect(requests.filter((url) => /lock\.json|\.whl/.test(url))).toEqual([]);
  expect(await cell(page, 2).locator("math").count()).toBe(1);

  await saveNow(page);
  await page.reload();
  await sees(outputOf(page, 1), "1229 primes");
  await run(page, 3);
  expect(await outputOf(page, 3).getByRole("row").last().innerText()).toMatch(/10,000\s+1229\s+1086/);
  expect(await page.locator(".banner").count()).toBe(0);
});

test("Stop ends a runaway loop whose output was streaming, and keeps its variables", async () => {
  const page = await visit();
  await page.getByRole("button", { name: /^A runaway loop Stop it/ }).click();
  await shows(page, "A runaway loop");
  await button(page, "Run all").click();
  await sees(outputOf(page, 1), /takes \d+ steps/);
  await button(page, "Stop").click();
  await sees(outputOf(page, 1), "KeyboardInterrupt");
  await run(page, 3);
  await sees(outputOf(page, 3), /Tried [\d,]+ numbers/);
  await sees(await openPanel(page, "Variables"), "chain_length");
  await sees(await openPanel(page, "Contexts"), /Stopped, just now/);
});

test("input() is answered in the cell, completion knows the variables, and a traceback leads to its line", async () => {
  const page = await visit();
  const cells = [
    "def halve(n):\n    half = n / 2\n    return 1 / half",
    "visitor_name = input('Who? ')",
    "halve(0)",
    "",
  ];
  await openNotebook(page, "Habits", cells, "python");
  await button(page, "Run all").click();
  await page.getByRole("textbox", { name: "Who?" }).fill("Ada");
  await page.keyboard.press("Enter");

  await outputOf(page, 2)
    .getByRole("button", { name: /line 3/ })
    .click();
  await page.keyboard.type(" # here");
  await expect.poll(async () => (await sources(page))[0]).toMatch(/return 1 \/ half # here$/);

  await edit(page, 3);
  await page.keyboard.type("visitor_name.upp");
  await page.locator(".suggest-widget").getByText("upper").first().waitFor();
  await page.keyboard.press("Tab");
  await page.keyboard.type("()");
  await page.keyboard.press("Control+Enter");
  await sees(outputOf(page, 3), "'ADA'");
});

test("Jupyter's keys add, convert, move, delete and bring back cells", async () => {
  const page = await visit();
  await newNotebook(page, "JavaScript");
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("2", "Escape", "a", "Enter", "1", "Escape", "ArrowDown", "b", "m", "Enter");
  await page.keyboard.type("# Three");
  await press("Control+Enter");
  await page.getByRole("heading", { name: "Three" }).waitFor();
  await press("Alt+ArrowUp");
  await expect.poll(() => sources(page)).toEqual(["1", "Three", "2"]);
  await press("y", "k", "d", "d");
  await expect.poll(() => sources(page)).toEqual(["# Three", "2"]);
  await press("z");
  await expect.poll(() => sources(page)).toEqual(["1", "# Three", "2"]);

  await press("j", "j", "Shift+Enter", "4", "ArrowUp", "End", "0");
  await sees(outputOf(page, 2), "2");
  await expect.poll(() => sources(page)).toEqual(["1", "# Three", "20", "4"]);
  await press("Escape", "m", "y");
  await sees(outputOf(page, 2), "2");
  await button(page, "Delete cell").click();
  await button(page, "Undo").last().click();
  await saved(page);
  await page.reload();
  await expect.poll(() => sources(page)).toEqual(["1", "# Three", "20", "4"]);
});

test("Run all stops at an error or goes past it, and typos raise no alert", async () => {
  const page = await visit();
  await openNotebook(page, "Errors", ["typo1", "typo2", "typo3", "typo4", "'the end'"]);
  await runAll(page);
  await sees(outputOf(page, 0), "typo1 is not defined");
  expect(await outputOf(page, 4).innerText()).toBe("");
  await choose(page, "More ways to run", "past errors");
  await sees(outputOf(page, 4), "the end");
  await sees(await openPanel(page, "Health"), "All is well.");
});

test("a fork starts with the variables, a restart clears them, and a loss is told", async () => {
  const page = await visit();
  const cells = [
    "let total = 1; const hidden = new WeakMap(); setTimeout(() => console.log('late'), 50); 0",
    "++total",
  ];
  await openNotebook(page, "Tally", cells);
  await run(page, 0);
  await sees(outputOf(page, 0), "late");
  await saveNow(page);
  await page.reload();
  await run(page, 1);
  await sees(outputOf(page, 1), "2");
  await sees(page, /did not come back.*hidden/);

  await choose(page, "More for this notebook", "Fork");
  await shows(page, "Tally fork");
  await run(page, 1);
  await sees(outputOf(page, 1), "3");
  await choose(page, "More for this notebook", "Restart");
  await agree(page, "Restart");
  await sees(page, "has restarted");
  await run(page, 1);
  await sees(outputOf(page, 1), "total is not defined");
  await page.goBack();
  await shows(page, "Tally");
  await run(page, 1);
  await sees(outputOf(page, 1), "3");
});

test("500 cells cost two editors at most, and a keystroke stores one cell", async () => {
  const page = await visit();
  const cells = Array.from({ length: 500 }, (_, n) =>
    n % 2 ? `${n}` : { cell_type: "markdown", source: `Part $x_${n}$` },
  );
  await openNotebook(page, "Long", cells);
  await page.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    globalThis.stored = new Set();
    IDBObjectStore.prototype.put = function (value, key) {
      if (this.name === "cells") globalThis.stored.add(value.cell.source);
      return put.call(this, value, key);
    };
  });
  await cell(page, 499).locator(".cell-source").click();
  await page.locator(".monaco-editor.focused").waitFor();
  await page.keyboard.type("1");
  await saved(page);
  expect(await page.evaluate(() => [...globalThis.stored])).toEqual(["4991"]);
  expect(await page.locator(".cell .monaco-editor").count()).toBeLessThanOrEqual(2);
});
