import { expect, inject, test } from "vitest";
import { embedSnippet } from "../../src/app/transfer/embed-snippet.js";
import { newProfile, serveHost } from "../support/host-page.js";
import { launchChromium } from "../support/pages.js";
import { bars, inside, VEGA_LITE } from "./support.js";

const browser = await launchChromium();
const host = await serveHost();

test("a chart is drawn in a cell, in a cell whose code runs on another origin, and in embed.html", async () => {
  const code = `display(${JSON.stringify({ [VEGA_LITE]: { ...bars, height: 60 } })})`;
  const cell = (attributes) =>
    `<sandtab-cell language="js" ${attributes}><pre><code>${code}</code></pre></sandtab-cell>`;
  const snippet = embedSnippet({ language: "javascript", cells: [code], theme: "auto" }, inject("siteUrl"));
  const body = cell("") + cell(`embed="${inject("siteUrl")}embed.html"`) + snippet.replace("<iframe", '<iframe id="e"');
  const { visit, errors } = await newProfile(browser, { viewport: { width: 900, height: 1400 } });
  const page = await visit(host.pageUrl({ body }));
  const cells = page.locator("sandtab-cell");
  for (const it of [cells.first(), cells.last(), page.frameLocator("#e").locator("sandtab-cell")]) {
    await it.getByRole("button", { name: "Run" }).click();
    await expect.poll(() => inside(it).locator(".mark-rect path").count()).toBe(2);
  }
  expect(errors).toEqual([]);
});
