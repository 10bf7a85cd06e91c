import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { serveStatic } from "../../scripts/static-server.js";
import {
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

// A site of its own, which carries the packages of SANDTAB_PACKAGES just as a deployed one would.
const folder = mkdtempSync(join(tmpdir(), "sandtab-site-"));
const env = { ...process.env, NODE_ENV: "production" };
execFileSync(process.execPath, ["node_modules/vite/bin/vite.js", "build", "--outDir", folder, "-l", "error"], { env });
const server = await serveStatic({ "/site/": folder });
afterAll(async () => {
  await server.close();
  rmSync(folder, { recursive: true });
});

const { visit } = await launchVisitor({
  siteUrl: `${server.origin}/site/`,
  packagesUrl: null,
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
