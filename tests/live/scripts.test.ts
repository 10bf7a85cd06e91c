import puppeteer from "puppeteer-core";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { chromiumArgs, findChromium } from "../../scripts/browsers.js";
import { launchChromium, loadSandbox, runIn } from "../support/pages.js";
import { html, inside, render, serveLibrary, withAllowlist } from "./support.js";

const browser = await launchChromium();
const servers = { plain: await serveLibrary(), withHeader: await serveLibrary(withAllowlist) };
afterAll(() => Promise.all(Object.values(servers).map((server) => server.close())));

const counter = `<p>still</p><button onclick="this.textContent = ++count">0</button>
  <script>var count = 0; document.querySelector("p").textContent = "ran"</script>`;

async function open(server) {
  const page = await browser.newPage();
  page.setDefaultTimeout(20_000);
  onTestFinished(() => page.close());
  return loadSandbox(page, `${server.origin}/`, { maxNetwork: "*" });
}

/** Shows what a run displays, in an element with this id. */
function showRun(page, id, options = {}) {
  return page.evaluate(`import("/lib/render.js").then(async ({ renderOutput }) => {
    const context = await sandbox.createContext({ name: "test", language: "javascript", ...${JSON.stringify(options)} });
    const { outputs } = await context.run(${JSON.stringify(`display({ "text/html": ${JSON.stringify(counter)} })`)});
    renderOutput(outputs[0], document.body.appendChild(Object.assign(document.createElement("div"), { id: "${id}" })));
  })`);
}

const hasRun = (page, id) => inside(page.locator(id)).getByText("ran").waitFor();

test("on an ordinary host a script waits for a person, unless its context has the whole network", async () => {
  const page = await open(servers.plain);
  await render(page, "never", [html(counter)], { scripts: "never" });
  await showRun(page, "asked");
  await showRun(page, "open", { network: "*" });
  await hasRun(page, "#open");
  await page.locator("#never").getByText("this page runs none").waitFor();
  await page.locator("#asked").getByText("could send what it shows").waitFor();
  expect(await page.locator("#asked iframe, #never iframe, #never button").count()).toBe(0);
  expect(await page.locator("#asked p").textContent()).toBe("still");

  await page.getByRole("button", { name: "Run the script" }).click();
  await hasRun(page, "#asked");
  await inside(page.locator("#asked")).getByRole("button").dblclick();
  expect(await inside(page.locator("#asked")).getByRole("button").textContent()).toBe("2");
  expect(await page.locator("#asked").textContent()).toBe("");
});

test("where the header holds, a run's script starts by itself and a saved one does not", async () => {
  const page = await open(servers.withHeader);
  await render(page, "saved", [html(counter)]);
  await showRun(page, "fresh");
  await hasRun(page, "#fresh");
  await page.locator("#saved").getByText("Run the script").waitFor();
  expect(await page.locator("#saved iframe").count()).toBe(0);

  const faulty = '<script src="lib.js"></script><script>missing()</script>';
  await render(page, "faulty", [html(faulty)], { scripts: "always" });
  await inside(page.locator("#faulty")).getByText("lib.js was not loaded").waitFor();
  await inside(page.locator("#faulty")).getByText("missing is not defined").waitFor();
});

test("a looping script is ended, and one that escapes the guard costs no context its state", async () => {
  // The drivers' default flags change which frames share a process.
  const args = [...chromiumArgs, "--headless", "about:blank"];
  const real = await puppeteer.launch({ executablePath: findChromium(), ignoreDefaultArgs: true, args });
  onTestFinished(() => real.close());
  const page = await loadSandbox(await real.newPage(), `${servers.plain.origin}/`);
  const id = await page.evaluate(
    async () => (await sandbox.createContext({ name: "test", language: "javascript" })).id,
  );
  // No checkpoint holds a bound function, so only the same worker can go on counting.
  await runIn(page, id, "var next = ((count) => () => ++count)(0).bind(); next()");

  await render(page, "a", [html("<script>for (;;) try { for (;;); } catch {}</script>")], { scripts: "always" });
  await expect.poll(() => page.$eval("#a", (it) => it.textContent)).toContain("busy for more than 5 seconds");
  await render(page, "b", [html('<script>eval("for (;;);")</script>')], { scripts: "always" });
  const slow = await runIn(page, id, "for (const end = Date.now() + 8000; Date.now() < end; ); next()");
  expect([slow.result, slow.recovery]).toEqual(["2", undefined]);
  expect((await runIn(page, id, "next()")).result).toBe("3");
});
