import { expect, test } from "vitest";
import { button, cell, edit, launchVisitor, openNotebook, run, sees, sources } from "./support.js";

const { visit } = await launchVisitor();

const DEFINITIONS = {
  python: 'def area(width, height=1):\n    "Of a <b>field</b>."',
  javascript: "/** Of a <b>field</b>. */\nfunction area(width, height=1) {}",
};
const LOOPS = { python: "while True: pass", javascript: "for (;;);" };

test.each(["python", "javascript"])("%s has help while typing, on Shift+Tab and on hover", async (language) => {
  const page = await visit();
  await openNotebook(page, `Help in ${language}`, [DEFINITIONS[language], "", LOOPS[language], "area"], language);
  await run(page, 0);
  const { keyboard } = page;
  const card = page.getByRole("tooltip").locator("> :first-child");
  const shown = () => expect.poll(() => card.allTextContents());
  const documentation = ["area(width, height=1)Of a <b>field</b>."];

  await edit(page, 1);
  await keyboard.type("  area(2, ");
  await expect.poll(() => card.locator("mark").allTextContents()).toEqual(["height=1"]);
  await shown().toEqual(["area(width, height=1)"]);
  await keyboard.press("Shift+Tab");
  await shown().toEqual(documentation);
  await keyboard.press("Escape");
  await shown().toEqual([]);
  for (const key of ["Home", "Shift+Tab"]) await keyboard.press(key);
  await expect.poll(() => cell(page, 1).locator(".view-line").textContent()).toMatch(/^area/);

  await cell(page, 3).locator(".cell-source").hover();
  await cell(page, 3).locator(".view-line").getByText("area").hover();
  await shown().toEqual(documentation);

  await button(cell(page, 2), "Run cell").click();
  await edit(page, 3);
  await keyboard.press("Shift+Tab");
  await sees(page, "Help is back when the running cell ends.");
  await button(cell(page, 2), "Stop cell").click();
  expect((await sources(page))[3]).toBe("area");
});

test("a call that is typed while help is still loading gets its signature", async () => {
  const page = await visit();
  const held = [];
  await page.route("**/helper-*.js", (route) => held.push(route));
  await openNotebook(page, "Late help", [DEFINITIONS.javascript, ""], "javascript");
  await run(page, 0);
  await edit(page, 1);
  await page.keyboard.type("area(2, ");
  await expect.poll(() => held.length).toBe(1);
  await held[0].continue();
  await expect.poll(() => page.getByRole("tooltip").locator("mark").allTextContents()).toEqual(["height=1"]);
});
