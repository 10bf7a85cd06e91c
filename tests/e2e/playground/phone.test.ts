import { expect, test } from "vitest";
import { button, cell, choose, launchVisitor, openNotebook, openPanel, sees, upload } from "./support.js";

const { visit, newProfile } = await launchVisitor();

/** Runs in the page. As in WCAG, a link or a button inside a line of text is excused. */
function findTooSmall() {
  const isShown = (element) => element.checkVisibility() && !element.closest("[inert], .unseen, .skip");
  const nameOf = (element) => element.ariaLabel || element.textContent.trim() || element.outerHTML.slice(0, 80);
  const found = [];
  for (const control of document.querySelectorAll("button, input, select, textarea, summary, a[href]")) {
    if (!isShown(control) || getComputedStyle(control).display === "inline") continue;
    const isTicked = control.matches("[type=checkbox], [type=radio]");
    const { width, height } = ((isTicked && control.labels[0]) || control).getBoundingClientRect();
    if (Math.round(Math.min(width, height)) < 44) found.push(`${nameOf(control)}: ${width} by ${height} px`);
  }
  const texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { parentElement: element, data } = texts.currentNode;
    const size = Number.parseFloat(getComputedStyle(element).fontSize);
    if (data.trim() && isShown(element) && !element.closest("math, sub, sup") && size < 12)
      found.push(`${data}: ${size} px`);
  }
  for (const bar of document.querySelectorAll("html, .rail, .toolbar, .status-bar, .panel-head, dialog")) {
    if (bar.scrollWidth > bar.clientWidth) found.push(`${bar.className || bar.tagName} is too wide`);
  }
  return found;
}

test("on a phone every target is 44 px or more, and every label 12 px", async () => {
  const profile = await newProfile({ viewport: { width: 360, height: 700 }, isMobile: true, hasTouch: true });
  const page = await visit({ profile });
  const found = new Set();
  async function measure(where) {
    for (const problem of await page.evaluate(findTooSmall)) found.add(`${where}: ${problem}`);
  }
  async function measureAndClose(where) {
    await measure(where);
    await page.keyboard.press("Escape");
  }

  const json = { output_type: "display_data", metadata: {}, data: { "application/json": { a: [1] } } };
  const saved = { cell_type: "code", source: "1", execution_count: 1, outputs: [json] };
  await openNotebook(page, "Pocket", [{ cell_type: "markdown", source: "# Title" }, "typo", "prompt('Age?')", saved]);
  await button(cell(page, 1), "Run cell").tap();
  await sees(page, "ReferenceError");
  await cell(page, 1).locator(".still-code").tap();
  await measure("editing");
  await button(cell(page, 2), "Run cell").tap();
  await page.locator(".question").waitFor();
  await measure("question");
  await button(page, "Stop").tap();
  for (const name of ["More for this notebook", "More for this cell", "Share"]) {
    await button(page, name).tap();
    await measureAndClose(name);
  }
  await choose(page, "More for this notebook", "Keyboard shortcuts");
  await measureAndClose("shortcuts");
  await upload(page, button(await openPanel(page, "Files"), "Upload"), { "a.txt": "a" });
  await sees(page, "Added 1 file.");
  for (const name of ["Files", "Notebooks", "Variables", "Health", "Settings", "Contexts"]) {
    await openPanel(page, name);
    await measure(name);
  }
  await button(page, "New").tap();
  await measureAndClose("new context");
  await (await openPanel(page, "Sessions")).getByRole("button", { name: "Pipe losses" }).first().tap();
  await button(page, "Run").waitFor();
  await measure("file");
  await button(page, "Run").tap();
  await button(page, "Continue").tap();
  await button(page, "Revise step 1").waitFor();
  await measure("session");
  await openPanel(page, "Sessions");
  await measure("sessions");
  expect([...found]).toEqual([]);
});
