import { expect, test } from "vitest";
import {
  button,
  cell,
  choose,
  edit,
  launchVisitor,
  openNotebook,
  outputOf,
  run,
  runAll,
  saveNow,
  sees,
} from "./support.js";

const { visit } = await launchVisitor();

const marks = (page) =>
  page.locator(".cell").evaluateAll((cells) => cells.map((it) => it.querySelector(".run-mark")?.textContent ?? ""));

test("stale cells are marked, keep their marks through a reload, and run only when asked", async () => {
  const page = await visit();
  await openNotebook(page, "Stale", ["var rate = 2", "var total = rate * 10", "'aside'", "total + 1"]);
  await runAll(page);
  await edit(page, 0);
  await page.keyboard.type("5");
  await expect.poll(() => marks(page)).toEqual(["Stale: edited since it ran", "", "", ""]);
  await run(page, 0);
  await saveNow(page);
  await page.reload();
  await expect.poll(() => marks(page)).toEqual(["", "Stale: rate changed since it ran", "", ""]);
  await sees(outputOf(page, 3), "21");
  await button(cell(page, 1), "Run stale cells").dblclick();
  await sees(outputOf(page, 3), "251");
  await sees(cell(page, 3), "[7]");
  expect(await marks(page)).toEqual(["", "", "", ""]);
});

test("a run is undone with one press, and the notebook says when none is left", async () => {
  const page = await visit();
  await openNotebook(page, "Undo", ["rows = [1, None, 3]", "len(rows)", "rows = [1, 3]"], "python");
  for (const index of [0, 1, 2]) await run(page, index);
  await expect.poll(() => marks(page)).toEqual(["", "Stale: rows changed since it ran", ""]);
  await button(cell(page, 2), "Undo run").dblclick();
  await sees(page, "The variables are back as they were before run 3: rows. Files are not rolled back.");
  await expect.poll(() => marks(page)).toEqual(["", "", "This run was undone"]);
  await run(page, 1);
  await sees(outputOf(page, 1), "3");
  for (const count of [4, 2, 1]) {
    await choose(page, "More for this notebook", "Undo last run");
    await sees(page, `before run ${count}`);
  }
  await cell(page, 0).focus();
  await page.keyboard.type("uu");
  await sees(page, "There is no run to undo.");
});
