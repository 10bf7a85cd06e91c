import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, inject, test } from "vitest";
import { embedSnippet } from "../../src/app/transfer/embed-snippet.js";
import { newProfile, publishedPolicies, serveHost } from "../support/host-page.js";
import { testIndex } from "../support/package-index.js";
import { launchChromium } from "../support/pages.js";

const browser = await launchChromium();
const host = await serveHost({ "/examples/": "examples", "/dist/": "dist" });
const embedUrl = `${inject("siteUrl")}embed.html`;

const cell = (code, attributes = 'context="page"') =>
  `<sandtab-cell language="js" ${attributes}><pre><code>${code}</code></pre></sandtab-cell>`;
const press = (cell, name) => cell.getByRole("button", { name }).click();
const textOf = (cell, role) => expect.poll(() => cell.getByRole(role, { includeHidden: true }).first().textContent());
const outputs = (page) => page.getByRole("log", { includeHidden: true }).allTextContents();
const workers = (page) => expect.poll(() => page.locator("iframe[data-sandtab]").count());
const run = (cell) => cell.evaluate(async (it) => (await it.run())?.result);

async function visitCells(body, query) {
  const { visit, errors } = await newProfile(browser);
  const page = await visit(host.pageUrl({ body, ...query }));
  return { page, errors, cells: await page.locator("sandtab-cell").all() };
}

describe("examples/docs", () => {
  const url = `${host.origin}/examples/docs/`;

  test("loads under 10 kB, runs earlier cells first, and starts one worker for each context", async () => {
    const { profile, visit, errors } = await newProfile(browser, { viewport: { width: 360, height: 700 } });
    const bodies = [];
    profile.on("response", (response) => bodies.push(response.body().catch(() => "")));
    const page = await visit(url);
    await page.waitForLoadState("networkidle");
    const sizes = (await Promise.all(bodies)).map((body) => gzipSync(body).length);
    expect(sizes.reduce((a, b) => a + b)).toBeLessThan(10_000);
    const cells = await page.locator("sandtab-cell").all();
    expect(cells).toHaveLength(12);
    expect(await cells[0].isVisible()).toBe(false);
    await cells[0].evaluate((it, url) => it.setAttribute("packages-url", url), inject("packagesUrl"));

    await press(cells[7], "Run");
    await cells[7].getByLabel("Height in cm:").fill("214");
    await page.keyboard.press("Enter");
    await textOf(cells[7], "log").toContain("+1.0 standard deviations");
    expect((await outputs(page)).slice(1, 7)).toEqual([
      "(10, 152.0, 270.0)",
      "180.0",
      "171.0",
      expect.stringContaining("180 ± 33 cm"),
      expect.stringContaining("Q3"),
      expect.stringContaining("StatisticsError"),
    ]);

    await press(cells[10], "Run");
    await textOf(cells[10], "log").toContain("Drawing…");
    await press(cells[10], "Stop");
    await textOf(cells[10], "status").toBe("Stopped");
    expect(await run(cells[11])).toMatch(/^'[1-9]/);

    await workers(page).toBe(2);
    expect(await page.evaluate(() => indexedDB.databases())).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    await page.evaluate(readFileSync("node_modules/axe-core/axe.min.js", "utf8"));
    expect(await page.evaluate(async () => (await axe.run()).violations.map(({ id }) => id))).toEqual([]);
    expect(errors).toEqual([]);
  });

  test("is readable without JavaScript", async () => {
    const page = await (await newProfile(browser, { javaScriptEnabled: false })).visit(url);
    expect(await page.getByText("statistics.median(heights)").isVisible()).toBe(true);
  });
});

test("the keyboard alone can edit, run, answer and reset, and the page's markup is never touched", async () => {
  const { page, cells } = await visitCells(cell("<b>let</b> a = 1") + cell("a"));
  const markup = await page.locator("body").innerHTML();
  const keys = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
  };
  await keys("Tab", "Tab", "Tab", "Tab", "Enter", "End");
  await cells[0].locator(".token").first().waitFor();
  await page.keyboard.type(" + [\nprompt('More?')].length");
  expect(await cells[0].evaluate((it) => it.code)).toBe("let a = 1 + [\n  prompt('More?')].length");
  await keys("Shift+Enter");
  await cells[0].getByLabel("More?").waitFor();
  await keys("y", "Enter");
  await textOf(cells[0], "status").toMatch(/^Done/);
  expect(await run(cells[1])).toBe("2");

  await keys("Tab", "Tab", "Enter");
  await expect.poll(() => outputs(page)).toEqual(["", ""]);
  expect(await cells[0].locator("b").isVisible()).toBe(true);
  expect(await run(cells[1])).toBe("1");
  expect(await page.locator("body").innerHTML()).toBe(markup);
});

test("cells run once each and in page order, however they are started, and unnamed ones share nothing", async () => {
  const { page, cells } = await visitCells(
    cell("let log = ['a']") + cell("log.push('b')") + cell("log.join('')") + cell("typeof log", ""),
  );
  const results = await page.evaluate(() => {
    const [, second, third] = document.querySelectorAll("sandtab-cell");
    return Promise.all([second, third, third].map(async (it) => (await it.run()).result));
  });
  expect(results).toEqual(["2", "'ab'", "'ab'"]);
  expect(await run(cells[3])).toBe("'undefined'");
});

test("Stop and Reset end a run that is waiting for input, and cells queued behind it", async () => {
  const { page, cells, errors } = await visitCells(cell("let name = prompt('Name?')") + cell("'second'"));
  await press(cells[1], "Run");
  await cells[0].getByLabel("Name?").waitFor();
  await press(cells[1], "Stop");
  await textOf(cells[1], "status").toBe("Stopped");
  expect(await page.getByRole("textbox").count()).toBe(0);

  await press(cells[0], "Run");
  await press(cells[1], "Run");
  await cells[0].getByLabel("Name?").waitFor();
  await cells[1].evaluate((it) => it.reset());
  expect(await page.getByRole("status").allTextContents()).toEqual(["", ""]);
  expect(await page.getByRole("textbox").count()).toBe(0);
  await workers(page).toBe(0);
  expect(errors).toEqual([]);
});

test("past the limit on workers, a context that lost variables in its sleep runs its earlier cells again", async () => {
  const pair = (n) =>
    cell(`const next = ((n) => () => ++n)(${n}0).bind()`, `context="c${n}"`) +
    cell("next()", `context="c${n}" class="use"`);
  const loop = cell("console.log('looping'); for (;;);", 'context="c1"');
  const { page, cells, errors } = await visitCells(loop + Array.from({ length: 10 }, (_, n) => pair(n + 1)).join(""));
  await press(cells[0], "Run");
  await textOf(cells[0], "log").toContain("looping");
  await press(cells[0], "Stop");
  expect([await run(cells[2]), await run(cells[2])]).toEqual(["11", "12"]);

  const others = await page
    .locator(".use")
    .evaluateAll((all) => Promise.all(all.slice(1).map(async (it) => (await it.run()).result)));
  expect(others).toEqual(["21", "31", "41", "51", "61", "71", "81", "91", "101"]);
  expect(await run(cells[2])).toBe("11");
  await textOf(cells[2], "status").toContain("variables were rebuilt");
  await textOf(cells[0], "status").toBe("Stopped");
  expect([await run(cells[2]), errors]).toEqual(["12", []]);
});

test("a timer prints under its own cell, also while a later one runs", async () => {
  const timer =
    "const timer = setInterval(() => globalThis.go && (go(), console.log('tick'), clearInterval(timer)), 5)";
  const waiter = "await new Promise((resolve) => { globalThis.go = resolve }); setTimeout(console.log, 0, 'tock'); 2";
  const { page, cells } = await visitCells(cell(timer) + cell(waiter) + cell("3"));
  await run(cells[2]);
  await expect.poll(() => outputs(page)).toEqual(["tick\n", expect.stringMatching(/^(2tock\n|tock\n2)$/), "3"]);
});

test("code is read from the markup of common highlighters", async () => {
  const { page } = await visitCells(
    [
      "<button>Copy</button><pre><code><span>if a:</span>\n<span>  b &lt; c</span>\n</code></pre>",
      "<pre><code><span>if a:<br></span><span>  b &lt; c<br></span></code></pre>",
      "<pre><code><div><div>if a:</div></div><div><div>  b &lt; c</div></div></code></pre>",
      "<pre>\r\n\t\tif a:\r\n\t\t  b &lt; c\r\n\t</pre>",
    ]
      .map((inside) => `<sandtab-cell setup>${inside}</sandtab-cell>`)
      .join(""),
  );
  const codes = await page.locator("sandtab-cell").evaluateAll((cells) => cells.map(({ code }) => code));
  expect(codes).toEqual(Array(4).fill("if a:\n  b < c"));
});

test("a mistake in the page is named in the cell that was run", async () => {
  const { cells, errors } = await visitCells(
    [
      cell("missing()", 'context="page" setup') + cell("1"),
      cell("1", 'files="/examples/none.csv"'),
      '<sandtab-cell language="ruby">1</sandtab-cell>',
    ].join(""),
  );
  const problems = [/setup code failed: ReferenceError/, /none\.csv .*404/, /^language: .*python/];
  for (const [index, problem] of problems.entries()) {
    await press(cells[index + 1], "Run");
    await textOf(cells[index + 1], "alert").toMatch(problem);
  }
  expect(errors).toEqual([]);
});

test("client-side navigation frees the old page's context, and a moved cell keeps its own", async () => {
  const counter = "globalThis.n = (globalThis.n ?? 0) + 1";
  const { page, cells, errors } = await visitCells(cell(counter));
  expect(await run(cells[0])).toBe("1");
  await cells[0].evaluate((it) => document.body.append(it));
  expect(await run(cells[0])).toBe("2");

  const afterSwap = await page.evaluate(async (html) => {
    document.body = Object.assign(document.createElement("body"), { innerHTML: html });
    return (await document.querySelector("sandtab-cell").run()).result;
  }, cell(counter));
  expect(afterSwap).toBe("1");

  // As a framework that keeps the element and patches its text.
  await page.locator("code").evaluate((it) => it.append("0"));
  await expect.poll(() => outputs(page)).toEqual([""]);
  expect(await run(cells[0])).toBe("10");

  await page.evaluate(() => document.body.replaceChildren());
  await workers(page).toBe(0);
  expect(errors).toEqual([]);
});

test("with `embed`, a cell works under the strict policy, and reconnects when its frame is lost", async () => {
  const attributes = `embed="${embedUrl}" packages-url="${inject("packagesUrl")}" files="data/h.csv=/examples/docs/heights.csv"`;
  const code = `import othermod, loose\nfrom sandtab import HTML\nHTML(f"&lt;b>{othermod.NAME} {loose.VALUE} {open('data/h.csv').read(2)}&lt;/b>")`;
  const packages = `packages="other-name, tiny-dep ${inject("packagesUrl")}loose-1.0-py3-none-any.whl"`;
  const { page, cells } = await visitCells(
    `<sandtab-cell ${attributes} ${packages}><pre>${code}</pre></sandtab-cell>${cell("6 * 7", attributes)}`,
    { csp: publishedPolicies(new URL(embedUrl).origin).embedded },
  );
  await press(cells[0], "Run");
  await textOf(cells[0], "log").toBe("other 41 cm");
  expect(await cells[0].getByRole("group").evaluate((it) => getComputedStyle(it).borderTopWidth)).toBe("1px");
  expect(await page.evaluate(() => violations)).toEqual([]);

  expect(await run(cells[1])).toBe("42");
  await page.locator("iframe").evaluate((it) => it.remove());
  await expect(run(cells[1])).rejects.toThrow("its frame was removed");
  expect(await run(cells[1])).toBe("42");
});

test("embed.html#… runs its code only on a click, with no storage and no network", async () => {
  const token = crypto.randomUUID();
  const code = `// </textarea><b>é & 100%\nawait fetch("${inject("outsideOrigin")}/hit/${token}").catch(() => "refused")`;
  const src = `${embedUrl}#${new URLSearchParams({ language: "javascript", code, theme: "dark" })}`;
  const { page, errors } = await visitCells(`<iframe src="${src}" width="500" height="300"></iframe>`);
  const frame = page.frames()[1];
  const snippet = frame.locator("sandtab-cell");
  expect(await snippet.getByLabel("Code", { exact: true }).inputValue()).toBe(code);
  expect(await snippet.evaluate((it) => getComputedStyle(it).colorScheme)).toBe("dark");
  expect(await snippet.getByRole("button").allTextContents()).toEqual(["Run", "Stop", "Reset"]);
  expect(page.frames()).toHaveLength(2);

  await press(snippet, "Run");
  await textOf(snippet, "log").toBe("'refused'");
  expect(await (await fetch(`${inject("outsideOrigin")}/hits/${token}`)).text()).toBe("0");
  expect(await frame.evaluate(() => indexedDB.databases())).toEqual([]);

  await page.locator("iframe").evaluate((it, src) => it.setAttribute("src", src), `${embedUrl}#code=2`);
  await expect.poll(() => snippet.getByLabel("Code", { exact: true }).inputValue()).toBe("2");
  expect(errors).toEqual([]);
});

test("a shared iframe follows its content and heeds no other window, and without its script it keeps its height", async () => {
  const code = "for (let n = 1; n <= 20; n++) console.log(n)";
  const snippet = embedSnippet({ language: "javascript", cells: [code], theme: "auto" }, inject("siteUrl"));
  const withoutScript = snippet.slice(0, snippet.indexOf(" data-sandtab-fit")).concat("></iframe>");
  const { page, errors } = await visitCells(withoutScript + snippet);
  const [fixed, fitted] = await page.locator("iframe").all();
  const height = async (frame) => (await frame.boundingBox()).height;
  await expect.poll(() => height(fitted)).toBeLessThan(120);
  const empty = await height(fitted);

  for (const frame of [fixed, fitted]) {
    await press(frame.contentFrame(), "Run");
    await textOf(frame.contentFrame(), "status").toMatch(/^Done/);
  }
  await expect.poll(() => height(fitted)).toBeGreaterThan(empty + 20 * 16);
  const overflow = (root) => root.scrollHeight - root.clientHeight;
  for (const frame of [fixed, fitted])
    await expect.poll(() => frame.contentFrame().locator("html").evaluate(overflow)).toBe(0);
  await press(fitted.contentFrame(), "Reset");
  await expect.poll(() => height(fitted)).toBe(empty);

  await page.evaluate(() => {
    globalThis.heard = new Promise((resolve) =>
      addEventListener("message", ({ data }) => data === "last" && resolve()),
    );
  });
  await fixed
    .contentFrame()
    .locator("html")
    .evaluate(() => [{ sandtabHeight: 999 }, "last"].map((message) => parent.postMessage(message, "*")));
  await page.evaluate(() => heard);
  expect([await height(fixed), await height(fitted), errors]).toEqual([240, empty, []]);
});

test("a cell takes requirements from the index in pypi-url", async () => {
  const attributes = `packages="shared >=1, <2, speedup" pypi-url="${testIndex().url}" embed="${embedUrl}"`;
  const { cells } = await visitCells(
    `<sandtab-cell ${attributes}>import shared, speedup; shared.VERSION</sandtab-cell>`,
  );
  expect(await run(cells[0])).toBe("'1.0'");
});
