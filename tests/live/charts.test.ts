import { readFileSync } from "node:fs";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { launchChromium } from "../support/pages.js";
import { bars, display, inside, line, PLOTLY, render, serveLibrary, VEGA_LITE } from "./support.js";

const browser = await launchChromium();
let policy = "";
const server = await serveLibrary((path) => (path === "/" && policy ? { "Content-Security-Policy": policy } : {}));
afterAll(() => server.close());

async function open(height = 1400) {
  const page = await browser.newPage({ viewport: { width: 900, height } });
  page.setDefaultTimeout(20_000);
  onTestFinished(() => page.close());
  await page.goto(server.origin);
  return page;
}

async function savedBy(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return readFileSync(await download.path());
}

test("a Vega-Lite chart fits its frame, and has tooltips, a dark look and a way to save it", async () => {
  const page = await open();
  const requested = [];
  page.on("request", (request) => requested.push(request.url()));
  await render(page, "a", [display({ [VEGA_LITE]: { ...bars, height: 100 } })]);
  const chart = inside(page.locator("#a"));
  await chart.locator(".mark-rect path").nth(1).hover();
  expect(await chart.locator("#vg-tooltip-element").textContent()).toContain("45");
  await expect.poll(async () => (await page.locator("#a").boundingBox()).height).toBeLessThan(220);
  expect(requested.filter((url) => url.includes("plotly"))).toEqual([]);

  await page.emulateMedia({ colorScheme: "dark" });
  await expect
    .poll(() => chart.locator(".role-axis-title text").first().getAttribute("fill"))
    .toBe("rgb(255, 255, 255)");
  expect((await savedBy(page, chart.getByText("Save as PNG"))).toString("latin1", 1, 4)).toBe("PNG");
  await page.keyboard.press("Escape");
  await expect.poll(() => page.evaluate(() => document.activeElement.localName)).toBe("sandtab-sealed");
});

test("a Plotly chart keeps its zoom through a change of theme, and a map has its outlines", async () => {
  const page = await open();
  await render(page, "a", [display({ [PLOTLY]: line })]);
  await render(page, "b", [display({ [PLOTLY]: { data: [{ type: "choropleth", locations: ["PER"], z: [1] }] } })]);
  const chart = inside(page.locator("#a"));
  const ticks = async () => (await chart.locator(".xtick").allTextContents()).sort();
  await chart.locator(".point").nth(1).hover({ force: true });
  await chart.locator(".hovertext").getByText("9").waitFor();
  const whole = await ticks();
  await chart.locator('[data-title="Zoom in"]').click();
  await expect.poll(ticks).not.toEqual(whole);
  const zoomed = await ticks();
  await page.emulateMedia({ colorScheme: "dark" });
  await expect.poll(() => chart.locator(".gtitle").getAttribute("style")).toContain("fill: rgb(255, 255, 255)");
  expect(await ticks()).toEqual(zoomed);
  expect((await savedBy(page, chart.locator('[data-title="Save as PNG"]'))).toString("latin1", 1, 4)).toBe("PNG");
  await inside(page.locator("#b")).locator(".choroplethlocation").waitFor();
});

test("a malformed or huge spec gives a note that names the cause", async () => {
  const page = await open(4000);
  const endless = { sequence: { start: 0, stop: 1e10 } };
  const cases = [
    [PLOTLY, [1], "not a JSON object"],
    [PLOTLY, { data: 7 }, "not a list of traces"],
    [PLOTLY, { data: [{ type: "barr", y: [1] }] }, 'no trace of type "barr"'],
    [PLOTLY, { data: [{ type: "scattermap" }] }, "needs tiles"],
    [PLOTLY, { data: [{ y: Array(1_000_001).fill(0) }] }, "more than 1,000,000 values"],
    [VEGA_LITE, { data: bars.data }, "Invalid specification"],
    [VEGA_LITE, { ...bars, data: { url: "cups.csv" } }, "its data is at cups.csv"],
    [VEGA_LITE, { ...bars, data: endless }, "more than 200,000 rows"],
  ];
  for (const [index, [type, spec]] of cases.entries()) await render(page, `c${index}`, [display({ [type]: spec })]);
  for (const [index, [, , cause]] of cases.entries()) {
    await expect.poll(() => page.locator(`#c${index}`).textContent()).toContain(cause);
  }
  expect(await page.locator("iframe").count()).toBe(0);
});

test("of 50 charts only those in sight are drawn, and saved markup has a picture of each", async () => {
  const page = await open(600);
  await render(page, "a", Array(50).fill(display({ [VEGA_LITE]: bars })));
  const charts = page.locator("sandtab-sealed");
  await inside(charts.first()).locator("svg").waitFor();
  await charts.last().scrollIntoViewIfNeeded();
  await inside(charts.last()).locator("svg").waitFor();
  expect(await page.locator("iframe").count()).toBeLessThan(8);

  const outputs = [display({ [VEGA_LITE]: bars }), display({ [PLOTLY]: line }), display({ [PLOTLY]: { data: 7 } })];
  const saved = await page.evaluate(`import("/lib/render.js").then(async ({ cellsToHtml, htmlDocument }) =>
    htmlDocument("t", await cellsToHtml([{ cell_type: "code", source: "", outputs: ${JSON.stringify(outputs)} }])))`);
  await page.setContent(saved);
  const pictures = await page
    .locator("img")
    .evaluateAll((all) => all.map((it) => [it.naturalWidth > 50, decodeURIComponent(it.src)]));
  expect(pictures).toEqual([
    [true, expect.stringContaining("cups")],
    [true, expect.stringContaining("Cups")],
  ]);
  expect(await page.locator("main").textContent()).toContain("not a list of traces");
});

test.each([
  ["default-src 'self'", "script-src 'unsafe-inline'"],
  ["script-src 'self' 'unsafe-inline'", "script-src blob:"],
  ["style-src 'self'", "style-src 'unsafe-inline'"],
])("under %s, the output says what the page forbids", async (given, needed) => {
  policy = given;
  onTestFinished(() => {
    policy = "";
  });
  const page = await open();
  await render(page, "a", [display({ [VEGA_LITE]: bars })]);
  await expect.poll(() => page.locator("#a").textContent()).toContain(`does not allow ${needed}`);
});
