import { afterAll, expect, test } from "vitest";
import { indexedFilesOf, loopbackIndex } from "../../scripts/loopback-index.js";
import { serveStatic } from "../../scripts/static-server.js";
import {
  buildSite,
  button,
  choose,
  downloaded,
  launchVisitor,
  openNotebook,
  openPanel,
  outputOf,
  runAll,
  saveNow,
  sees,
  shows,
  sources,
  upload,
} from "../e2e/playground/support.js";
import { inside } from "../live/support.js";

const packages = process.env.SANDTAB_PACKAGES;
const server = await serveStatic({ "/site/": buildSite(packages) }, loopbackIndex(indexedFilesOf(packages)));
afterAll(() => server.close());

const { visit } = await launchVisitor({
  siteUrl: `${server.origin}/site/`,
  mayUseInternet: !packages,
});

const chartWidth = (output) => output.locator("img").evaluate((image) => image.decode().then(() => image.naturalWidth));

test("a CSV is uploaded, cleaned in one context, charted in another, and downloaded", async () => {
  const page = await visit();
  const csv = "\ufeffcity,sales\r\n Oslo ,3\r\nLima,\r\nOslo,4\r\nLima,5\r\n";
  await upload(page, button(await openPanel(page, "Files"), "Upload"), { "sales.csv": csv });
  await sees(page, "Added 1 file.");

  const clean = `import pandas as pd
raw = pd.read_csv("sales.csv").dropna()
raw.groupby(raw.city.str.strip()).sales.sum().astype(int).to_csv("clean.csv")`;
  await openNotebook(page, "Clean", [clean], "python");
  await runAll(page);
  expect(await outputOf(page, 0).innerText()).toBe("");

  const chart = [
    `import pandas as pd\nsales = pd.read_csv("clean.csv")\nprint("raw" in globals())\nsales`,
    `sales.plot.bar(x="city");`,
  ];
  await openNotebook(page, "Chart", chart, "python");
  await runAll(page);
  expect(await outputOf(page, 0).innerText()).toMatch(/False[\s\S]*Lima\s+5[\s\S]*Oslo\s+7/);
  expect(await outputOf(page, 0).getByRole("table").count()).toBe(1);
  expect(await chartWidth(outputOf(page, 1))).toBeGreaterThan(300);

  await openPanel(page, "Files");
  const { bytes } = await downloaded(page, () => choose(page, "More for clean.csv", "Download"));
  expect(bytes.toString()).toBe("city,sales\nLima,5\nOslo,7\n");
});

test("a SQL cell is coloured as SQL, queries an upload, and is exported as Jupyter's magic", async () => {
  const page = await visit();
  await upload(page, button(await openPanel(page, "Files"), "Upload"), {
    "towns.csv": "town;n\r\nOslo;1,5\r\nOslo;2\r\n",
  });
  await sees(page, "Added 1 file.");
  const query = "%%sql totals\nSELECT town, sum(n) AS n FROM towns GROUP BY town -- it's a comment";
  await openNotebook(page, "Query", [query, "print(totals.n[0])"], "python");
  await runAll(page);
  expect(await outputOf(page, 0).getByRole("table").innerText()).toMatch(/Oslo\s+3\.5/);
  expect((await outputOf(page, 1).innerText()).trim()).toBe("3.5");

  const colourOf = (text) =>
    page
      .getByText(text, { exact: true })
      .first()
      .evaluate((it) => getComputedStyle(it).color);
  await expect.poll(() => colourOf("SELECT")).toBe("rgb(160, 58, 18)");

  const { bytes } = await downloaded(page, () => choose(page, "More for this notebook", "Download as .ipynb"));
  const [cell] = JSON.parse(bytes).cells;
  expect(cell).toMatchObject({ cell_type: "code", outputs: [{ output_type: "execute_result" }] });
  expect(cell.source.join("")).toBe(query);
});

test("the data analysis example runs from top to bottom", async () => {
  const page = await visit();
  await page.getByRole("button", { name: /^Data analysis pandas/ }).click();
  await shows(page, "Data analysis");
  await runAll(page);
  expect(await page.locator(".sandtab-error, .sandtab-stderr").allInnerTexts()).toEqual([]);
  await sees(outputOf(page, 3), "Summit");
  expect(await chartWidth(outputOf(page, 5))).toBeGreaterThan(300);
});

const rowTexts = async (viewer, index) => viewer.locator(`[aria-rowindex="${index + 2}"] > *`).allTextContents();

test("a million rows are scrolled, sorted and filtered from an output, and from Variables after a reload", async () => {
  const page = await visit();
  const code = `import pandas as pd
ids = pd.DataFrame({"id": pd.RangeIndex(1_000_000).astype("int64") + 2**60})
ids["<i>kind"] = pd.Categorical.from_codes(ids.id % 3 - 1, ["<img src=x>", "b"])
ids.head(70)`;
  await openNotebook(page, "Million", [code], "python");
  await runAll(page);
  const viewer = page.getByRole("dialog");
  await button(page, "Explore all rows").dblclick();
  await sees(viewer, "70 rows, 2 columns");
  await page.keyboard.press("Escape");
  await saveNow(page);
  await page.reload();

  await button(await openPanel(page, "Variables"), "Explore ids").click();
  await sees(viewer, "1,000,000 rows, 2 columns");
  expect(await rowTexts(viewer, 0)).toEqual(["0", "1152921504606846976", "<img src=x>"]);
  await sees(viewer.getByRole("columnheader", { name: "<i>kind" }), "333,333 missing");
  await viewer.getByRole("grid").evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
  await expect.poll(() => rowTexts(viewer, 999_999)).toEqual(["999999", "1152921504607846975", "<img src=x>"]);

  await button(viewer, "id").dblclick();
  await viewer.getByRole("textbox", { name: "Filter <i>kind" }).fill("is missing");
  await sees(viewer, "333,333 of 1,000,000 rows");
  expect(await rowTexts(viewer, 0)).toEqual(["999998", "1152921504607846974", "missing"]);
  await viewer.getByRole("textbox", { name: "Filter id" }).fill("> x");
  await sees(viewer.getByRole("alert"), "“x” is not a number");
  await button(viewer, "Clear filters").click();
  await sees(viewer, /^1,000,000 rows/);
  await viewer.getByRole("grid").press("Control+End");
  await expect.poll(() => viewer.locator("[aria-selected=true]").allTextContents()).toEqual(["<img src=x>"]);
  expect(await viewer.locator("img").count()).toBe(0);
});

test("a spreadsheet's CSV is viewed from Files, and one press writes the line that reads it", async () => {
  const page = await visit();
  await openNotebook(page, "Prices", [""], "python");
  const files = await openPanel(page, "Files");
  const csv = Buffer.from("Price list;\r\n;\r\ncity;price\r\nÅs;1,5\r\nLima;2,25\r\n", "latin1");
  await upload(page, button(files, "Upload"), { "price list.csv": csv });
  await choose(page, "More for price list.csv", "View as table");
  const viewer = page.getByRole("dialog");
  await sees(viewer.getByRole("alert"), "not UTF-8 text");
  await viewer.getByLabel("Encoding").selectOption("Windows-1252");
  await expect.poll(() => rowTexts(viewer, 0)).toEqual(["0", "Ås", "1.5"]);
  await button(viewer, "Add to notebook").click();
  const line = 'price_list = pd.read_csv("price list.csv", sep=";", skiprows=2, encoding="cp1252", decimal=",")';
  await expect.poll(() => sources(page)).toEqual([`import pandas as pd\n\n${line}`]);
  await page.keyboard.press("Shift+Enter");
  await sees(await openPanel(page, "Variables"), "price_list");
  await (await openPanel(page, "Contexts")).getByText("Viewer of").waitFor({ state: "detached" });
});

test.runIf(packages)(
  "the charts example draws with Plotly and Altair, and its sliders work after a reload and in a report",
  async () => {
    const page = await visit();
    await page.setViewportSize({ width: 1200, height: 3400 });
    await page.getByRole("button", { name: /^Charts and widgets Plotly/ }).click();
    await shows(page, "Charts and widgets");
    await runAll(page);
    expect(await page.locator(".sandtab-error, .sandtab-stderr").allInnerTexts()).toEqual([]);
    const [savings, trees, primes] = [1, 3, 5].map((index) => inside(outputOf(page, index)));
    await sees(savings, "You pay in 60,000");
    await expect.poll(() => trees.locator(".mark-symbol.role-mark path").count()).toBe(120);
    await sees(primes, "100%");

    await saveNow(page);
    await page.reload();
    await savings.getByRole("slider").first().press("ArrowRight");
    await sees(savings, "You pay in 67,500");

    await choose(page, "More for this notebook", "Reading view");
    const reported = inside(page.getByRole("article").locator("section:has(iframe)").first());
    await reported.getByRole("slider").first().press("ArrowRight");
    await sees(reported, "You pay in 75,000");
  },
);
