import { afterAll, expect, test } from "vitest";
import { indexedFilesOf, loopbackIndex } from "../../scripts/loopback-index.js";
import { serveStatic } from "../../scripts/static-server.js";
import {
  buildSite,
  button,
  cell,
  choose,
  downloaded,
  launchVisitor,
  openPanel,
  outputOf,
  runAll,
  saveNow,
  sees,
  shows,
  upload,
} from "../e2e/playground/support.js";
import { inside } from "../live/support.js";
import { STATE } from "./support.js";

const packages = process.env.SANDTAB_PACKAGES;
process.env.SANDTAB_PYPI = "/pypi/simple/";
const server = await serveStatic({ "/site/": buildSite(packages) }, loopbackIndex(indexedFilesOf(packages)));
afterAll(() => server.close());
const { visit } = await launchVisitor({ siteUrl: `${server.origin}/site/` });

async function widgetOf(page, index) {
  await cell(page, index).scrollIntoViewIfNeeded();
  return inside(outputOf(page, index));
}

test("the example runs, is live after a reload, and keeps its last look in a file", async () => {
  const page = await visit();
  await openPanel(page, "Examples");
  await page.getByRole("button", { name: /^Charts and widgets/ }).click();
  await shows(page, "Charts and widgets");
  page.setDefaultTimeout(90_000);
  await runAll(page);
  expect(await page.locator(".sandtab-error, .sandtab-stderr").allTextContents()).toEqual([]);
  await sees(await widgetOf(page, 5), "199998/199998");
  await sees(await widgetOf(page, 3), "Spruce");
  await (await widgetOf(page, 1)).getByRole("slider").first().press("ArrowRight");
  await sees(await widgetOf(page, 1), "You pay in 67,500");
  await cell(page, 1).focus();
  await saveNow(page);

  await page.reload();
  const savings = await widgetOf(page, 1);
  await sees(savings, "You pay in 67,500");
  await savings.getByRole("slider").first().press("ArrowRight");
  await sees(savings, "You pay in 75,000");

  const exported = () => downloaded(page, () => choose(page, "More for this notebook", /\.ipynb/));
  const savedState = async () => JSON.stringify(JSON.parse((await exported()).bytes).metadata.widgets[STATE]);
  await expect.poll(savedState).toContain("You pay in 75,000");
  const { bytes } = await exported();
  await upload(page, button(await openPanel(page, "Notebooks"), "Open an .ipynb file"), { "Copy.ipynb": bytes });
  await shows(page, "Copy");
  await sees(await widgetOf(page, 1), "You pay in 75,000");
  await sees(outputOf(page, 1), "Run its cell to use it");
});
