import { readFileSync } from "node:fs";
import { expect, inject, test } from "vitest";
import { newProfile, publishedPolicies, serveHost } from "../support/host-page.js";
import { launchChromium } from "../support/pages.js";

const browser = await launchChromium();
const host = await serveHost({ "/examples/": "examples", "/dist/": "dist" });

const cell = (attributes, code, check = "") =>
  `<sandtab-cell context="page" packages-url="${inject("packagesUrl")}" ${attributes}><pre>${code}</pre>${
    check && `<pre slot="check"><code>${check}</code></pre>`
  }</sandtab-cell>`;
const press = (cell, name) => cell.getByRole("button", { name }).click();
const verdictOf = (cell) => expect.poll(() => cell.locator("[part~=verdict]").textContent());
const answer = (cell, code) => cell.evaluate((it, code) => Object.assign(it, { code }).check(), code);
const messageFor = async (cell, code) => (await answer(cell, code)).message;
const run = (cell) => cell.evaluate(async (it) => (await it.run()).result);
const codeOf = (cell) => cell.evaluate((it) => it.code);

async function visitCells(body, query) {
  const { visit, errors } = await newProfile(browser);
  const page = await visit(host.pageUrl({ body, ...query }));
  return { page, errors, cells: await page.locator("sandtab-cell").all() };
}

test("examples/lesson can be worked through on a phone, and is as it was left after a reload", async () => {
  const { profile, visit, errors } = await newProfile(browser, { viewport: { width: 360, height: 700 } });
  await profile.route("**/lesson/", (route) => {
    const page = readFileSync("examples/lesson/index.html", "utf8");
    const body = page.replace(" setup>", ` setup packages-url="${inject("packagesUrl")}">`);
    return route.fulfill({ contentType: "text/html", body });
  });
  const page = await visit(`${host.origin}/examples/lesson/`);
  const exercises = await page.locator("[remember]").all();
  const [mean] = exercises;
  expect(exercises).toHaveLength(3);
  const shown = () => mean.locator("[slot]:visible").evaluateAll((all) => all.map(({ slot }) => slot));
  expect(await shown()).toEqual([]);

  await press(mean, "Check");
  await verdictOf(mean).toBe("✗ mean gives nothing back yet. Does it have a return?");
  await press(mean, "Hint");
  expect(await shown()).toEqual(["hint"]);
  await press(mean, "Hint");
  await press(mean, "Solution");
  expect(await shown()).toEqual(["hint", "hint", "solution"]);

  for (const exercise of exercises) {
    expect(await exercise.evaluate((it) => it.check())).toMatchObject({ passed: false });
    await exercise.getByRole("textbox").fill(await exercise.locator("[slot=solution]").textContent());
    await verdictOf(exercise).toBe("");
    await press(exercise, "Check");
    await verdictOf(exercise).toBe("✓ Correct.");
  }
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
  await page.evaluate(readFileSync("node_modules/axe-core/axe.min.js", "utf8"));
  expect(await page.evaluate(async () => (await axe.run()).violations.map(({ id }) => id))).toEqual([]);

  await press(exercises[2], "Reset");
  await page.reload();
  await verdictOf(mean).toBe("✓ Correct.");
  expect(await codeOf(mean)).toContain("sum(values)");
  await verdictOf(exercises[2]).toBe("");
  expect([await codeOf(exercises[2]), errors]).toEqual(["def smooth(values, size):\n    return values", []]);
});

test("a Python check sees the variables, output and result, shows nothing of itself, and binds nothing", async () => {
  const check = `print("secret")
x = "the check's"
assert double(2) == 4, "Twice 2 is 4"
assert (_output, _result) == ("hi\\n", [6]) and "def" in _code`;
  const { page, cells, errors } = await visitCells(
    cell("", "x = 1") + cell("", "", check) + cell("", "x, '_code' in dir()"),
  );
  await page.evaluate(() => {
    globalThis.heard = [];
    for (const type of ["sandtab-run", "sandtab-check"]) addEventListener(type, (it) => heard.push([type, it.detail]));
  });
  const right = "def double(n): return 2 * n\nprint('hi')\n[double(3)]";
  expect(await answer(cells[1], right)).toEqual({ passed: true, message: "Correct." });
  expect(await page.evaluate(() => heard)).toMatchObject([
    ["sandtab-run", { code: "x = 1" }],
    ["sandtab-run", { code: right, result: { result: "[6]" } }],
    ["sandtab-check", { code: right, passed: true, outputs: [{ text: "hi\n" }, { output_type: "execute_result" }] }],
  ]);
  expect(await cells[1].getByRole("log").textContent()).toBe("hi\n[6]");
  expect(await run(cells[2])).toBe("(1, False)");

  // The right answer from before must not stand in for this one.
  expect(await messageFor(cells[1], "print('hi')\n[6] # def")).toContain("name 'double' is not defined");
  expect(await messageFor(cells[1], "def double(n): return n")).toBe("Twice 2 is 4");
  expect(await messageFor(cells[1], "def double(n): return 4")).toBe(
    "(_output, _result) gave ('', None), but ('hi\\n', [6]) was expected.",
  );
  expect(await messageFor(cells[1], "1 / 0")).toContain("ZeroDivisionError");
  expect(errors).toEqual([]);
});

test("a JavaScript check does the same, in whichever way it says no", async () => {
  const check = `const x = 5; function helper() {}
assert(double(2) === 4, "Twice 2 is 4");
console.assert(_output === "hi\\n", "Say hi");
if (!Array.isArray(_result)) throw new Error("Give a list");
await _result[0] === 6`;
  const js = 'language="js"';
  const { cells } = await visitCells(cell(js, "let x = 1") + cell(js, "", check) + cell(js, "x + typeof helper"));
  const [double, hi] = ["const double = (n) => 2 * n;", "console.log('hi');"];
  expect(await messageFor(cells[1], `${double + hi}[6]`)).toBe("Correct.");
  expect(await messageFor(cells[1], `${hi}[6]`)).toContain("double is not a function");
  expect(await messageFor(cells[1], "const double = (n) => n")).toBe("Twice 2 is 4");
  expect(await messageFor(cells[1], `${double}[6]`)).toBe("Say hi");
  expect(await messageFor(cells[1], `${double + hi}6`)).toBe("Give a list");
  expect(await messageFor(cells[1], `${double + hi}[7]`)).toBe("That is not right yet.");
  expect(await run(cells[2])).toBe("'1undefined'");
});

test("an endless loop fails, whether the answer or the check enters it, and so does one that is stopped", async () => {
  const { cells } = await visitCells(cell('timeout="1"', "", "assert f()") + cell("", "while True: pass", "pass"));
  const tooLong = { passed: false, message: expect.stringContaining("took too long") };
  expect(await answer(cells[0], "while True: pass")).toEqual(tooLong);
  expect(await answer(cells[0], "def f():\n  while True: pass")).toEqual(tooLong);
  expect(await messageFor(cells[0], "def f(): return True")).toBe("Correct.");

  await press(cells[1], "Check");
  await cells[1].getByText("Running…").waitFor();
  await press(cells[1], "Stop");
  await verdictOf(cells[1]).toMatch(/^✗/);
});

test("checks asked for at once each judge their own code", async () => {
  const { cells } = await visitCells(cell('language="js"', "1", "_result === 2"));
  const passed = await cells[0].evaluate(async (it) => {
    void it.run();
    const verdicts = ["2", "2", "3"].map((code) => Object.assign(it, { code }).check());
    return (await Promise.all(verdicts)).map(({ passed }) => passed);
  });
  expect(passed).toEqual([true, true, false]);
  await verdictOf(cells[0]).toMatch(/^✗/);
});

test("an answer is judged on the earlier exercises as they now stand, and Reset can be undone", async () => {
  const js = 'language="js"';
  const { cells, errors } = await visitCells(
    cell(js, "let n = 1", "n === 2") + cell(js, "n *= 10") + cell(js, "n + 1", "_result === 21"),
  );
  expect(await messageFor(cells[2], "n + 1")).toBe("That is not right yet.");
  await cells[0].evaluate((it) => void Object.assign(it, { code: "let n = 2" }));
  expect(await messageFor(cells[2], "n + 1")).toBe("Correct.");
  await answer(cells[0], "let n = 3");
  expect(await run(cells[2])).toBe("31");

  await answer(cells[0], "let n = 2");
  await cells[0].getByRole("button", { name: "Reset" }).dblclick();
  expect(await codeOf(cells[0])).toBe("let n = 1");
  await press(cells[0], "Undo");
  await verdictOf(cells[0]).toBe("✓ Correct.");
  expect([await codeOf(cells[0]), errors]).toEqual(["let n = 2", []]);
  expect(await cells[0].getByRole("button", { name: "Undo" }).count()).toBe(0);
});

test("autorun needs no press, and a new check keeps the reader's edit but not the verdict", async () => {
  const body = (check) => cell('language="js" id="a" remember autorun', "1", check);
  const { page, cells } = await visitCells(body("true"));
  await expect.poll(() => cells[0].locator("[part=output]").textContent()).toBe("1");
  await answer(cells[0], "2");
  await page.goto(host.pageUrl({ body: body("false") }));
  await expect.poll(() => cells[0].locator("[part=output]").textContent()).toBe("2");
  await verdictOf(cells[0]).toBe("");
});

test("pointing at Run fetches Python, and starts no worker", async () => {
  const { page, cells } = await visitCells(cell("", "1"));
  await Promise.all([page.waitForResponse(/\.wasm/), cells[0].getByRole("button", { name: "Run" }).hover()]);
  expect(await page.locator("iframe[data-sandtab]").count()).toBe(0);
  expect(await run(cells[0])).toBe("1");
});

test("input() shows its prompt, and what is typed for getpass is never shown", async () => {
  const code = "from getpass import getpass\nprint(input('Name: '), len(getpass('Key: ')))";
  const { page, cells } = await visitCells(cell("", code));
  await press(cells[0], "Run");
  for (const [prompt, type, line] of [
    ["Name:", "text", "Ada"],
    ["Key:", "password", "hunter2"],
  ]) {
    expect(await cells[0].getByLabel(prompt).getAttribute("type")).toBe(type);
    expect(await cells[0].getByRole("log", { includeHidden: true }).textContent()).not.toContain(prompt);
    await page.keyboard.type(`${line}\n`);
  }
  await cells[0].getByText("Ada 7").waitFor();
  await expect.poll(() => cells[0].getByRole("status").first().textContent()).toMatch(/^Done/);
  expect(await cells[0].getByRole("log").textContent()).toMatch(/^Name: Ada\nKey: ········\n'?Ada 7'?\n?$/);
});

test("the editor highlights, indents, matches brackets, undoes and completes, under the strict policy", async () => {
  const embed = new URL("embed.html", inject("siteUrl"));
  const { page, cells, errors } = await visitCells(
    cell(`embed="${embed}"`, "harvest = {'plums': 3}") + cell("editor", ""),
    { csp: publishedPolicies(embed.origin).embedded },
  );
  const { keyboard } = page;
  const field = cells[1].getByRole("textbox");
  const option = (name) => cells[1].getByRole("option", { name, exact: true });
  await field.click();
  await cells[1].locator(".pce-line").waitFor();
  await keyboard.type("if 1:\nlen(har");
  await option("harvest").waitFor();
  await keyboard.press("Tab");
  await keyboard.type(")");
  expect(await codeOf(cells[1])).toBe("if 1:\n    len(harvest)");
  expect(await cells[1].locator(".keyword").allTextContents()).toEqual(["if"]);
  await expect.poll(() => cells[1].locator(".active-bracket").allTextContents()).toEqual(["(", ")"]);
  await keyboard.press("Shift+Tab");
  expect(await codeOf(cells[1])).toBe("if 1:\nlen(harvest)");
  await keyboard.press("Control+z");
  expect(await codeOf(cells[1])).toBe("if 1:\n    len(harvest)");

  await run(cells[1]);
  await keyboard.type("\nharvest.");
  await option("keys").click();
  await keyboard.type("\n");
  await keyboard.press("Tab");
  expect(await codeOf(cells[1])).toBe("if 1:\n    len(harvest)\n    harvest.keys\n        ");

  for (const key of ["Escape", "Tab"]) await keyboard.press(key);
  expect(await cells[1].locator("button:focus").textContent()).toBe("Run");
  for (const key of ["Shift+Tab", "Tab"]) await keyboard.press(key);
  expect(await cells[1].locator("button:focus").textContent()).toBe("Run");
  expect([await page.evaluate(() => violations), errors]).toEqual([[], []]);
});

test("data-cells makes cells of generators' blocks, moves none of a framework's, and follows navigation", async () => {
  const blocks = {
    mkdocs: '<pre><code class="language-python">a = 1\n</code></pre>',
    material: `<div class="language-py highlight"><table><tr><td class="linenos"><pre>1</pre></td>
      <td><pre><button>Copy</button><code>b = 2</code></pre></td></tr></table></div>`,
    sphinx: `<div class="doctest highlight-default"><div class="highlight"><pre>>>> for n in a, b:
...     print(n)
...
1
...
>>> a + b
3</pre></div></div>`,
    shell: '<div class="highlight-bash"><div class="highlight"><pre>ls</pre></div></div>',
    vitepress: `<div class="language-js"><button></button><span class="lang">js</span>
      <pre><code><span>6 * 7</span></code></pre><div class="line-numbers-wrapper">1</div></div>`,
  };
  const script = `<script data-cells=".highlight, [class*=language-]" data-packages-url="${inject("packagesUrl")}"></script>`;
  const { page, errors } = await visitCells(`${script}<main>${Object.values(blocks).join("")}</main>`);
  const cells = page.locator("sandtab-cell");
  const codes = () => expect.poll(() => cells.evaluateAll((all) => all.map(({ code }) => code)));
  await codes().toEqual(["a = 1", "b = 2", "for n in a, b:\n    print(n)\n\na + b", "6 * 7"]);
  await press(cells.nth(2), "Run");
  await expect.poll(() => cells.nth(2).locator("[part=output]").textContent()).toBe("1\n2\n3");
  expect(await run(cells.nth(3))).toBe("42");
  expect(await page.locator("main > .language-js").evaluate((it) => it.outerHTML)).toBe(blocks.vitepress);

  await page.locator("main").evaluate((it) => {
    it.innerHTML =
      '<div class="language-python"><div><pre><code><span>"a" in dir()<br></span></code></pre></div></div>';
  });
  await codes().toEqual(['"a" in dir()']);
  expect([await run(cells), errors]).toEqual(["False", []]);
});
