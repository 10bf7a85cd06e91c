import { expect, test } from "vitest";
import {
  agree,
  button,
  cell,
  choose,
  edit,
  launchVisitor,
  openNotebook,
  outputOf,
  saved,
  sees,
  sources,
} from "./support.js";

const { visit } = await launchVisitor();

async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

const holds = (page, expected) => expect.poll(() => sources(page)).toEqual(expected);

test("a cell is split at the caret, merged again, and each step undone", async () => {
  const page = await visit();
  await openNotebook(page, "Split", ["one\r\ntwo\r\nthree", "four"]);
  await edit(page, 0);
  await press(page, "Home", "Control+Shift+Minus", "_");
  await holds(page, ["one\ntwo", "_three", "four"]);
  await press(page, "Escape", "Shift+M");
  await holds(page, ["one\ntwo", "_three\n\nfour"]);
  await press(page, "Control+Backspace");
  await holds(page, ["one\ntwo\n\n_three\n\nfour"]);
  await press(page, "z", "z", "Shift+Z", "z");
  await holds(page, ["one\ntwo", "_three", "four"]);
});

test("several cells are selected, moved, run, and pasted into a notebook in another tab", async () => {
  const page = await visit();
  await openNotebook(page, "From", ["1", "2", "3", "4"]);
  await cell(page, 0).focus();
  await cell(page, 2)
    .locator(".cell-source")
    .click({ modifiers: ["Shift"] });
  await press(page, "Shift+ArrowUp", "Control+Shift+ArrowDown");
  await holds(page, ["3", "1", "2", "4"]);
  await press(page, "Control+Enter");
  await sees(outputOf(page, 2), "2");
  expect(await page.locator(".cell-outputs").allInnerTexts()).toEqual(["", "1", "2", ""]);
  await choose(page, "More for this cell", "Cut 2 cells");
  await holds(page, ["3", "4"]);

  const other = await visit();
  await openNotebook(other, "To", ["0"]);
  await cell(other, 0).focus();
  await press(other, "v", "Shift+V");
  await holds(other, ["0", "1", "2", "1", "2"]);
  await saved(other);
  await other.reload();
  await sees(outputOf(other, 4), "2");
  await cell(other, 0).focus();
  await press(other, "Control+a", "d", "d");
  await sees(other, "5 cells deleted.");
  await button(other, "Undo").click();
  await holds(other, ["0", "1", "2", "1", "2"]);
});

test("the palette takes what is typed ahead, and runs all above or below", async () => {
  const page = await visit();
  await openNotebook(page, "Palette", ["'a'", "'b'", "'c'"]);
  await cell(page, 1).focus();
  const held = [];
  await page.route(/\/palette-.*\.js$/, (route) => held.push(route));
  await press(page, "Control+Shift+C");
  await page.keyboard.type("all ab");
  await expect.poll(() => held.length).toBe(1);
  await held[0].continue();
  await page.getByRole("option", { name: "Run all above" }).waitFor();
  await page.keyboard.type("ove\n");
  await sees(outputOf(page, 0), "'a'");
  expect(await page.locator(".cell-outputs").allInnerTexts()).toEqual(["'a'", "", ""]);

  await press(page, "p");
  await page.getByRole("combobox", { name: "Command" }).fill("all below");
  await press(page, "Enter");
  await sees(outputOf(page, 2), "'c'");
  await press(page, "o");
  await outputOf(page, 1).waitFor({ state: "hidden" });
  await button(page, "Show output").click();
  await sees(outputOf(page, 1), "'b'");
  await cell(page, 1).focus();
  await press(page, "0", "0");
  await agree(page, "Restart");
  await sees(page, "has restarted");
});
