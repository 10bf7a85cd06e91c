import { afterAll, expect, test } from "vitest";
import { launchChromium } from "../support/pages.js";
import { bars, display, inside, render, serveLibrary } from "./support.js";

const browser = await launchChromium();
const server = await serveLibrary();
afterAll(() => server.close());

test("a Vega-Lite chart is drawn in a frame of its own height", async () => {
  const page = await browser.newPage();
  page.on("console", (message) => console.log(message.text()));
  await page.goto(server.origin);
  await render(page, "a", [display({ "application/vnd.vegalite.v6+json": { ...bars, height: 100 } })]);
  await expect.poll(() => inside(page.locator("#a")).locator(".mark-rect path").count()).toBe(2);
  await expect.poll(async () => (await page.locator("#a").boundingBox()).height).toBeLessThan(200);
});
