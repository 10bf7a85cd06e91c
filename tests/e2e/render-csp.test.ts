import { expect, onTestFinished, test } from "vitest";
import { serveStatic } from "../../scripts/static-server.js";
import { launchChromium } from "../support/pages.js";

const browser = await launchChromium();

test("outputs keep their styles and pictures in a shadow root under default-src 'self'", async () => {
  const server = await serveStatic({ "/lib/": "dist/lib" }, (request, response) => {
    if (request.url !== "/") return false;
    response.writeHead(200, { "Content-Type": "text/html", "Content-Security-Policy": "default-src 'self'" });
    response.end("<!doctype html><title>Test</title><div></div>");
    return true;
  });
  onTestFinished(() => server.close());
  const page = await browser.newPage();
  await page.goto(server.origin);
  const bundles = [
    { "text/html": '<style>#a { color: red }</style><table><tr><td id="a" style="font-size: 30px">1</table>' },
    { "image/png": (await page.screenshot({ clip: { x: 0, y: 0, width: 4, height: 2 } })).toString("base64") },
    {
      "image/svg+xml": '<svg xmlns="http://www.w3.org/2000/svg"><rect width="9" height="9" style="fill: blue"/></svg>',
    },
  ];
  await page.evaluate(`import("/lib/render.js").then(({ renderOutput }) => {
    const element = document.querySelector("div").attachShadow({ mode: "open" }).appendChild(document.createElement("div"));
    for (const data of ${JSON.stringify(bundles)}) renderOutput({ output_type: "display_data", data, metadata: {} }, element);
  })`);

  const style = (selector, name) => page.locator(selector).evaluate((it, name) => getComputedStyle(it)[name], name);
  expect(await style("table", "borderCollapse")).toBe("collapse");
  expect([await style("td", "color"), await style("td", "fontSize")]).toEqual(["rgb(255, 0, 0)", "30px"]);
  expect(await style("rect", "fill")).toBe("rgb(0, 0, 255)");
  expect(await style("canvas", "width")).toBe("4px");
});
