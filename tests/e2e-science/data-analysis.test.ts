import { afterAll, expect, test } from "vitest";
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
  sees,
  shows,
  upload,
} from "../e2e/playground/support.js";

const server = await serveStatic({ "/site/": buildSite(process.env.SANDTAB_PACKAGES) });
afterAll(() => server.close());

const { visit } = await launchVisitor({
  siteUrl: `${server.origin}/site/`,
  mayUseInternet: !process.env.SANDTAB_PACKAGES,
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

test("the data analysis example runs from top to bottom", async () => {
  const page = await visit();
  await page.getByRole("button", { name: /^Data analysis pandas/ }).click();
  await shows(page, "Data analysis");
  await runAll(page);
  expect(await page.locator(".sandtab-error, .sandtab-stderr").allInnerTexts()).toEqual([]);
  await sees(outputOf(page, 3), "Summit");
  expect(await chartWidth(outputOf(page, 5))).toBeGreaterThan(300);
});
