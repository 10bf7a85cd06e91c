import { expect, test } from "vitest";
import { button, launchVisitor, openNotebook, outputOf, runAll } from "./support.js";

const { visit } = await launchVisitor();

const screenOf = async (page) => (await page.locator(".xterm-rows > div").allTextContents()).join("\n").trimEnd();
const shows = (page, pattern) => expect.poll(() => screenOf(page)).toMatch(pattern);

async function openTerminal(page) {
  await button(page, "Terminal").click();
  await shows(page, /\$$/);
}

/** It does not wait, so later lines are typed ahead. */
const enter = (page, ...lines) => page.keyboard.type(lines.map((line) => `${line}\n`).join(""));

test("commands share the notebook's files, and keep their folder, variables and status", async () => {
  const page = await visit();
  const scripts = [];
  page.on("request", (request) => scripts.push(request.url()));
  await openNotebook(page, "Shell", ["require('fs').readFileSync('my data/a.txt', 'utf8')"]);
  expect(scripts.join()).not.toContain("dock");
  await openTerminal(page);
  await enter(page, "mkdir 'my data'; n=41; f() { echo $((n + 1)); }; alias g=f", "cd my\t", "g > a.txt; false");
  await enter(page, "echo status $?", "for x in 1 2", "do echo x$x; done");
  await shows(page, /status 1\n.*x1\nx2\n~\/my data \$$/s);
  await runAll(page);
  expect(await outputOf(page, 0).textContent()).toContain("42");

  await page.keyboard.press("Control+s");
  await page.reload();
  await shows(page, /^~\/my data \$$/);
  await page.keyboard.press("ArrowUp");
  await page.keyboard.press("Enter");
  await shows(page, /x1\nx2\n/);

  const other = await visit();
  await openTerminal(other);
  expect(await screenOf(other)).toBe("~ $");
  await enter(page, "cd");
  await shows(page, /~ \$$/);
});

test("a program reads input(), Ctrl+C stops it, and its output can neither type nor link", async () => {
  const page = await visit();
  await openTerminal(page);
  await enter(page, `python -c "print('Hi', input('Name' + '? '))"`);
  await shows(page, /Name\?$/);
  await enter(page, "Zoë");
  await shows(page, /Name\? Zoë\nHi Zoë\n/);

  await enter(page, "echo go$((1)); while :; do :; done");
  await shows(page, /go1$/);
  await page.keyboard.press("Control+c");
  await enter(page, "echo $?");
  await shows(page, /\^C\n.*\n130\n/);

  await enter(page, String.raw`clear; printf '\e[c\e[6n\e]8;;http://127.0.0.1/\alink\e]8;;\a\n'; cat < /dev/null`);
  await shows(page, /^link\n\S+ \$$/);
  expect(await page.locator(".xterm-rows [class*=underline]").count()).toBe(0);
  await page.keyboard.press("Control+`");
  await expect.poll(() => page.evaluate(() => document.activeElement.id)).toBe("terminal-toggle");
});
