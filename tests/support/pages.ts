import { chromium } from "playwright";
import puppeteer from "puppeteer-core";
import { afterAll, inject } from "vitest";
import { chromiumArgs, findChromium } from "../../scripts/browsers.js";
import { serveStatic } from "../../scripts/static-server.js";

/** One Chromium for a whole file. Call it at the top level. */
export async function launchChromium() {
  const browser = await chromium.launch({ executablePath: findChromium(), args: chromiumArgs });
  afterAll(() => browser.close());
  return browser;
}

/** The same with the process model and the page lifecycle that users have, which both drivers' default flags change. */
export async function launchRealChromium(flags = [], cleanUp = afterAll) {
  const args = [...chromiumArgs, "--headless", ...flags, "about:blank"];
  const browser = await puppeteer.launch({ executablePath: findChromium(), ignoreDefaultArgs: true, args });
  cleanUp(() => browser.close());
  return browser;
}

/** Serves the built library under a sub-path, beside an empty page, whose URL this gives. Call it at the top level. */
export async function serveLibrary() {
  const server = await serveStatic({ "/sub/lib/": "dist/lib" }, (request, response) => {
    if (request.url !== "/sub/") return false;
    response.writeHead(200, { "Content-Type": "text/html" }).end("<!doctype html><title>Test</title><body>");
    return true;
  });
  afterAll(() => server.close());
  return `${server.origin}/sub/`;
}

/** Loads the page from `serveLibrary`, and gives it the globals `sandtab` (the module) and `sandbox`. */
export async function loadSandbox(page, url, options = {}) {
  await page.goto(url);
  const settings = JSON.stringify({ packagesUrl: inject("packagesUrl"), learn: false, ...options });
  // As text, because Vitest would rewrite the import() in a function.
  await page.evaluate(`import("./lib/index.js").then(async (module) => {
    globalThis.sandtab = module;
    globalThis.sandbox = await module.createSandbox(${settings});
  })`);
  return page;
}

/** Runs code in a context, through the sandbox that `loadSandbox` gave the page. */
export function runIn(page, id, code, options = {}) {
  return page.evaluate(
    async ([id, code, options]) => (await sandbox.getContext(id)).run(code, options),
    [id, code, options],
  );
}
