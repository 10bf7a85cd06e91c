// Each provider looks for its browser only when a test needs it. Playwright can drive neither Firefox nor WebKit as
// Debian builds them, but Vitest needs a provider only to open a page.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { defineBrowserProvider } from "@vitest/browser";
import { playwright } from "@vitest/browser-playwright";
import puppeteer from "puppeteer-core";
import { chromiumArgs, findChromium, findFirefox, findWebKit } from "../../scripts/browsers.js";

/** `open` loads the URL in a new browser, and gives the function that closes that. */
function provider(name, open) {
  const providerFactory = () => {
    const closers = [];
    return {
      name,
      supportsParallelism: false,
      getCommandsContext: () => ({}),
      openPage: async (_session, url) => void closers.push(await open(url)),
      close: () => Promise.all(closers.splice(0).map((close) => close())),
    };
  };
  return defineBrowserProvider({ name, providerFactory });
}

export const chromium = () => ({
  ...playwright(),
  providerFactory: (project) =>
    playwright({ launchOptions: { executablePath: findChromium(), args: chromiumArgs } }).providerFactory(project),
});

export const firefox = () =>
  provider("puppeteer", async (url) => {
    const browser = await puppeteer.launch({ browser: "firefox", executablePath: findFirefox() });
    await (await browser.newPage()).goto(url);
    return () => browser.close();
  });

/** WebKitGTK's own browser, which needs a display. Not over WebDriver, whose sessions are private and store no Blobs. */
export async function openInWebKit(url) {
  const home = mkdtempSync(join(tmpdir(), "sandtab-webkit-"));
  const env = { ...process.env, XDG_DATA_HOME: home, XDG_CACHE_HOME: home };
  const browser = spawn(findWebKit(), [url], { env, stdio: "ignore" });
  await once(browser, "spawn");
  const ended = once(browser, "exit");
  return async () => {
    browser.kill();
    await ended;
    rmSync(home, { recursive: true, maxRetries: 5 });
  };
}

export const webkit = () => provider("minibrowser", openInWebKit);
