// Vitest's browser mode needs a provider only to open a page. Playwright can drive neither browser as Debian builds it.

import { spawn } from "node:child_process";
import { defineBrowserProvider } from "@vitest/browser";
import puppeteer from "puppeteer-core";
import { findFirefox, onPath } from "../../scripts/browsers.js";
import { serveStatic } from "../../scripts/static-server.js";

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

export const firefox = () =>
  provider("puppeteer", async (url) => {
    const browser = await puppeteer.launch({ browser: "firefox", executablePath: findFirefox() });
    await (await browser.newPage()).goto(url);
    return () => browser.close();
  });

/** WebKitGTK over WebDriver. It needs a display: run under xvfb-run. */
export const webkit = () =>
  provider("webdriver", async (url) => {
    const path = onPath("WebKitWebDriver");
    if (!path) throw new Error("No WebKitWebDriver on PATH. On Debian it is in the package webkit2gtk-driver.");
    const probe = await serveStatic({});
    await probe.close();
    const driver = spawn(path, [`--port=${new URL(probe.origin).port}`], { stdio: "ignore" });
    const send = async (method, route, body) => {
      const { value } = await (await fetch(probe.origin + route, { method, body: JSON.stringify(body) })).json();
      if (value?.error) throw new Error(value.message);
      return value;
    };
    await waitUntilUp(() => send("GET", "/status"));
    const { sessionId } = await send("POST", "/session", { capabilities: {} });
    await send("POST", `/session/${sessionId}/url`, { url });
    return () => send("DELETE", `/session/${sessionId}`).finally(() => driver.kill());
  });

async function waitUntilUp(ask, triesLeft = 100) {
  try {
    await ask();
  } catch (error) {
    if (triesLeft === 0) throw error;
    await new Promise((resolve) => setTimeout(resolve, 100));
    await waitUntilUp(ask, triesLeft - 1);
  }
}
