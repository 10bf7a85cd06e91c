// Follows docs/guides/first-course.md in an empty folder, and works through the course by keyboard on a small screen.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, inject, onTestFinished, test } from "vitest";
import { serveStatic } from "../../scripts/static-server.js";
import { button, downloaded, launchVisitor, scratchFolder, sees } from "../e2e/playground/support.js";
import { writePackages } from "../support/wheels.js";
import { sh } from "./packed.js";

const guide = readFileSync("docs/guides/first-course.md", "utf8");
const folder = scratchFolder();

// Only the packages differ from the guide: they come from this machine, and not from the default CDN.
writePackages(join(folder, "wheels"));
for (const [, path, text] of guide.matchAll(/Save this as `(.+?)`[^`]*```\w+\n(.*?)```/gs)) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text.replaceAll("<sandtab-cell", `$& packages-url="${inject("packagesUrl")}"`));
}
for (const [command] of guide.matchAll(/^np[mx] .*/gm)) {
  const local = command.replace(/\S+\.tgz/, `--no-audit ${inject("tarball")}`);
  sh(local.replace(/sandtab site .*/, "$& --packages wheels"), folder, { SANDTAB_PYPI: "off", SANDTAB_NPM: "off" });
}

const server = await serveStatic({ "/": join(folder, "site") });
afterAll(() => server.close());
const { newProfile } = await launchVisitor();

async function newDevice(options) {
  const profile = await newProfile({ viewport: { width: 360, height: 700 }, ...options });
  onTestFinished(() => profile.close());
  const page = await profile.newPage();
  await page.goto(server.origin);
  return page;
}

async function tabTo(target, key = "Tab") {
  await target.waitFor();
  for (let presses = 0; !(await target.evaluate((it) => it.matches(":focus"))); presses++) {
    if (presses === 60) throw new Error(`${key} does not reach ${target}`);
    await target.page().keyboard.press(key);
  }
}

async function press(target, key) {
  await tabTo(target, key);
  await target.page().keyboard.press("Enter");
}

async function shown(scope, text) {
  await sees(scope, text);
  const page = scope.page?.() ?? scope;
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
}

async function expectInView(target) {
  const shownPart = (it) =>
    new Promise((resolve) => new IntersectionObserver(([entry]) => resolve(entry.intersectionRatio)).observe(it));
  await expect.poll(() => target.evaluate(shownPart)).toBeGreaterThan(0.98);
}

async function mend(cell, change) {
  const { keyboard } = cell.page();
  const editor = cell.getByRole("textbox", { name: "Code" });
  await tabTo(editor, (await editor.evaluate((it) => it.getRootNode().activeElement)) ? "Shift+Tab" : "Tab");
  await cell.locator(".prism-code-editor").waitFor();
  const code = change(await editor.inputValue());
  await keyboard.press("Control+a");
  await keyboard.insertText(code);
  await keyboard.press("Escape");
  await press(button(cell, "Check"));
  await shown(cell, "✓ Correct.");
}

test("a pupil steps, answers and hands in, and the teacher marks the file on another device", async () => {
  const page = await newDevice();
  const otherTab = await page.context().newPage();
  await otherTab.goto(server.origin);
  await page.bringToFront();
  await shown(page, "0 of 3 correct");
  await press(button(page, "Step").first());
  await sees(page, "Step 1 of 9");
  await tabTo(button(page, "Next"));
  for (let step = 0; step < 5; step++) await page.keyboard.press("Enter");
  await page.keyboard.press("ArrowLeft");
  await shown(page, "Step 5 of 9. Line 2 is next.");
  expect(await page.getByRole("table").textContent()).toBe("Global variablestotal3n3");

  const [greeting, double, square] = ["#greeting", "#double", "#square"].map((id) => page.locator(id));
  await press(button(greeting, "Check"));
  await shown(greeting, "Your code printed “Hello”, but “Hello, Ada” was expected.");
  await mend(greeting, () => 'print("Hello,", input("Who? "))');
  await press(button(double, "Check"));
  await shown(double, /It says `(.+?)`/.exec(guide)[1]);
  await mend(double, (code) => `${code} * 2`);
  await press(button(square, "Check"));
  await shown(square, "✗ That is not the whole square yet.");
  await mend(square, (code) => code.replace("3", "4"));
  await square.getByRole("img", { name: "Turtle drawing" }).waitFor();

  await tabTo(page.getByLabel("Your name"));
  await page.keyboard.type("Ada L");
  const { name, bytes } = await downloaded(page, () => press(button(page, "Save answers")));
  expect(name).toBe("Python-week-1-Ada-L.json");
  await shown(page, "3 of 3 correct");
  await sees(otherTab, "3 of 3 correct");
  await press(button(page, "Double: correct"), "Shift+Tab");
  expect(await double.evaluate((it) => it.shadowRoot.activeElement.value)).toContain("n * 2");

  const teacher = await newDevice();
  const [chooser] = await Promise.all([teacher.waitForEvent("filechooser"), press(button(teacher, "Load answers"))]);
  await chooser.setFiles({ name, mimeType: "text/plain", buffer: Buffer.from(`${bytes}`.replace("n * 2", "n * 3")) });
  await shown(teacher, "3 of 3 correct (from a file, and not checked here: 3)");
  expect(await teacher.getByLabel("Your name").inputValue()).toBe("Ada L");
  await press(button(teacher, "Check all"));
  await shown(teacher, /^2 of 3 correct$/);
  await teacher.reload();
  await shown(teacher, "double(4) gave 12, but 8 was expected.");
});

test("the programs run, also offline, and the snake plays by keys", async () => {
  const page = await newDevice({ serviceWorkers: "allow" });
  const screen = page.getByRole("log", { name: "Output" });
  const open = async (name, action = "Run") => {
    await press(page.getByRole("link", { name, exact: true }));
    await page.getByRole("heading", { name: `${name}.py`, level: 1 }).waitFor({ state: "attached" });
    await press(button(page, action));
  };
  await press(page.getByRole("link", { name: "Go on to the games" }));
  await open("guess");
  await tabTo(page.getByLabel("Guess, from 1 to 20:"));
  await page.keyboard.type("0\n");
  await shown(screen, "Higher");
  await page.keyboard.press("Control+c");
  await shown(page, "Stopped");
  await page.goBack();
  await page.getByText("Ready offline").first().waitFor({ state: "attached" });
  await open("star", "Step");
  await expectInView(button(screen, "Next"));
  await shown(screen, "Step 1 of");
  await page.goBack();
  await press(page.getByRole("link", { name: "snake" }));
  await page.getByRole("heading", { name: "snake.py", level: 1 }).waitFor({ state: "attached" });

  await server.close();
  await page.reload();
  await press(button(page, "Run"));
  await screen.locator("[role=application]:focus").waitFor();
  await expectInView(screen.getByRole("application"));
  await expectInView(button(screen, "Up"));
  await shown(screen, "↑");
  await page.keyboard.press("ArrowUp");
  await shown(screen, "Length 2");
  await shown(screen, "Game over");
});
