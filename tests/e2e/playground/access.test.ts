import axe from "axe-core";
import { expect, test } from "vitest";
import { button, cell, launchVisitor, openNotebook, openPanel, outputOf, runAll, sees } from "./support.js";

const { visit, newProfile } = await launchVisitor();

async function expectAccessible(page, where) {
  if (!(await page.evaluate("'axe' in globalThis"))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => globalThis.axe.run({ iframes: false, resultTypes: ["violations"] }));
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(
    serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`)),
    where,
  ).toEqual([]);
  expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), where).toBe(true);
}

test.each([
  ["light", { width: 1280, height: 800 }],
  ["dark", { width: 375, height: 700 }],
])("axe finds nothing serious in %s at %o", async (colorScheme, viewport) => {
  const page = await visit();
  await page.emulateMedia({ colorScheme });
  await page.setViewportSize(viewport);
  const cells = [
    { cell_type: "markdown", source: "# Title\n$x^2$ and a [link](Welcome.ipynb)" },
    "const a = [1, 'b']; // c\na",
    "typo",
  ];
  await openNotebook(page, `Seen in ${colorScheme}`, cells);
  await runAll(page);
  await page.locator(".monaco-editor").first().waitFor();
  await button(page, "More for this notebook").click();
  await expectAccessible(page, "notebook and menu");
  await page.keyboard.press("Escape");
  await button(page, "Share").click();
  await expectAccessible(page, "Share");
  await page.keyboard.press("Escape");
  for (const name of ["Notebooks", "Files", "Variables", "Health", "Settings", "Contexts"]) {
    await openPanel(page, name);
    await expectAccessible(page, name);
  }
  await button(page, "New").click();
  await expectAccessible(page, "New context");
  await page.keyboard.press("Escape");
  await (await openPanel(page, "Sessions")).getByRole("button", { name: "Pipe losses" }).click();
  await button(page, "Run").click();
  await button(page, "Continue").click();
  await button(page, "Revise step 1").waitFor();
  await expectAccessible(page, "session");
});

test("a notebook is made, run and left with the keyboard alone", async () => {
  const page = await visit();
  const { keyboard } = page;
  async function tabTo(name, key = "Tab") {
    const focused = () => page.evaluate(() => document.activeElement.ariaLabel ?? document.activeElement.textContent);
    for (let presses = 0; (await focused()) !== name; presses++) {
      expect(presses, `reaching ${name}`).toBeLessThan(30);
      await keyboard.press(key);
    }
  }
  await tabTo("New");
  await keyboard.press("Enter");
  await tabTo("JavaScript notebook", "ArrowDown");
  await keyboard.press("Enter");
  await page.locator(".monaco-editor.focused").waitFor();
  await keyboard.type("6 * 7");
  await keyboard.press("Escape");
  await tabTo("Run all", "Shift+Tab");
  await keyboard.press("Enter");
  await sees(outputOf(page, 0), "42");
  await tabTo("Add text");
});

test("on a phone a cell is edited in a native field, and run by touch", async () => {
  const profile = await newProfile({ viewport: { width: 375, height: 700 }, isMobile: true, hasTouch: true });
  const page = await visit({ profile });
  await openNotebook(page, "Pocket", ["1"]);
  await cell(page, 0).locator(".still-code").tap();
  await page.locator("textarea.editor:focus").fill("6 * 7");
  await button(page, "Run cell").tap();
  await sees(outputOf(page, 0), "42");
});
