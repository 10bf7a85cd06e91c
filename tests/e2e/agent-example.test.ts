import { readFileSync } from "node:fs";
import { expect, inject, onTestFinished, test } from "vitest";
import { serveStatic } from "../../scripts/static-server.js";
import { launchChromium } from "../support/pages.js";

const browser = await launchChromium();

test("the example's agent recovers from an error and answers from what Python computed", async () => {
  const settings = `<meta name="packages-url" content="${inject("packagesUrl")}">`;
  const server = await serveStatic({ "/examples/": "examples", "/dist/": "dist" }, (request, response) => {
    if (request.url !== "/examples/agent/") return false;
    response.writeHead(200, { "Content-Type": "text/html" }).end(readFileSync("examples/agent/index.html") + settings);
    return true;
  });
  onTestFinished(() => server.close());
  const page = await browser.newPage();
  await page.goto(`${server.origin}/examples/agent/`);
  await page.getByRole("button", { name: "Ask" }).click();

  expect(await page.locator("#answer:not(:empty)").textContent({ timeout: 90_000 })).toBe("South earned the most.");
  expect(await page.locator(".sandtab-error").textContent()).toContain("could not convert string to float: '1,200'");
  expect(await page.getByRole("cell").allTextContents()).toEqual(["South", "1,510", "North", "1,350", "West", "780"]);
});
