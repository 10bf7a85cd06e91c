import { execFileSync } from "node:child_process";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import {
  button,
  cell,
  choose,
  downloaded,
  launchVisitor,
  openNotebook,
  runAll,
  saved,
  sees,
  sources,
} from "./support.js";

const { visit, newProfile } = await launchVisitor();

const code = (source, metadata) => ({ cell_type: "code", source, metadata, outputs: [], execution_count: null });
const CHART = `(await import("sandtab")).display({ "application/vnd.plotly.v1+json": { data: [{ type: "bar", y: [3, 4] }], layout: { title: { text: "By " + "month" } } } })`;
const CELLS = [
  { cell_type: "markdown", source: "# Sales" },
  code("const removedName = 20; 'scratch'", { tags: ["remove-cell"] }),
  code("const hiddenName = removedName + 1; 'half is ' + hiddenName", { tags: ["remove-input"] }),
  "const shownName = hiddenName * 2; 'total is ' + shownName",
  CHART,
];

async function openReport(name, cells = CELLS) {
  const page = await visit();
  await openNotebook(page, name, cells);
  await runAll(page);
  return page;
}

const textOfPdf = async (page) => execFileSync("pdftotext", ["-", "-"], { input: await page.pdf() }).toString();

test("hidden code is folded, opens for editing, and is saved as Jupyter saves it", async () => {
  const page = await openReport("Folds", CELLS.slice(0, 4));
  expect(await page.locator(".hidden-code").count()).toBe(2);
  await button(cell(page, 2), "Hidden code").click();
  await expect.poll(async () => (await sources(page))[2]).toContain("hiddenName");
  await cell(page, 3).focus();
  await page.keyboard.press("Shift+O");
  await saved(page);
  await page.reload();
  await expect.poll(() => page.locator(".hidden-code").count()).toBe(3);
  const { bytes } = await downloaded(page, () => choose(page, "More for this notebook", "Download as .ipynb"));
  expect(JSON.parse(bytes).cells[3].metadata.jupyter).toEqual({ source_hidden: true });
});

test("the reading view has live charts and no code, and nor has its download or its link", async () => {
  const page = await openReport("Report");
  await choose(page, "More for this notebook", "Reading view");
  const report = page.getByRole("article");
  await sees(report, "total is 42");
  await report.locator("iframe").waitFor();
  expect(await report.textContent()).not.toMatch(/Name|scratch/);

  const html = (
    await downloaded(page, () => choose(page, "More for this report", "Download as HTML"))
  ).bytes.toString();
  expect(html).toMatch(/half is 21.*total is 42.*<img/s);
  expect(html).not.toMatch(/(removed|hidden|shown)Name|scratch/);

  await choose(page, "More for this report", "Show code");
  await sees(report, "shownName");
  expect(await report.textContent()).not.toContain("removedName");

  await button(page, "Share").click();
  await page.getByLabel("Opens as").selectOption("A report without code");
  const field = page.getByRole("textbox", { name: "Link" });
  const inLink = async () => {
    const payload = (await field.inputValue()).match(/payload=([\w-]+)/)?.[1];
    return payload ? gunzipSync(Buffer.from(payload, "base64url")).toString() : "shownName";
  };
  await expect.poll(inLink).not.toMatch(/(removed|hidden|shown)Name|scratch/);

  const reader = await visit({ url: await field.inputValue(), profile: await newProfile() });
  await sees(reader.getByRole("article"), "total is 42");
  await reader.reload();
  await reader.getByRole("article").locator("iframe").waitFor();
  expect(await button(reader, "Run all").count()).toBe(0);
  await expect.poll(() => textOfPdf(reader), { interval: 1000 }).toContain("By month");
});

test("the reading view says when its results are stale, or a cell that it leaves out has failed", async () => {
  const page = await openReport("Failing", [code("throw new RangeError('no data')", { tags: ["remove-cell"] })]);
  await choose(page, "More for this notebook", "Reading view");
  await sees(page.getByRole("alert"), "RangeError: no data");
  await button(page, "Edit").click();
  await button(page, "Hidden code").click();
  await page.locator(".monaco-editor.focused").waitFor();
  await page.keyboard.type(";");
  await choose(page, "More for this notebook", "Reading view");
  await sees(page.getByRole("alert"), "out of date");
});

test("printing gives every cell and all of a long output, and nothing of the page round them", async () => {
  const parts = Array.from({ length: 60 }, (_, n) => ({ cell_type: "markdown", source: `## Part ${n}.` }));
  const page = await openReport("Long", [
    ...CELLS,
    ...parts,
    { cell_type: "markdown", source: `${"|wide_column".repeat(20)}|\n${"|-".repeat(20)}|` },
    "for (let n = 0; n < 400; n++) console.log('line ' + n + '.')",
  ]);
  const text = await textOfPdf(page);
  expect(text.match(/(Part|line) \d+\./g)).toHaveLength(460);
  expect(text.match(/wide_column/g)).toHaveLength(20);
  expect(text).toMatch(/Charts or pictures are missing.*shownName/s);
  expect(text).not.toMatch(/removedName|Run all|Notebooks/);

  await page.evaluate(() => Object.assign(globalThis, { print: () => document.body.classList.add("asked") }));
  await page.keyboard.press("Control+p");
  await page.locator("body.asked").waitFor({ state: "attached" });
  const whole = await textOfPdf(page);
  expect([whole.includes("missing"), whole.includes("By month")]).toEqual([false, true]);
});
