import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium } from "playwright";
import { afterAll, afterEach, expect, inject, onTestFinished } from "vitest";
import { chromiumArgs, findChromium } from "../../../scripts/browsers.js";

/** A folder that is removed when the file's tests are over. Call it at the top level. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "sandtab-playground-"));
  afterAll(() => rmSync(folder, { recursive: true }));
  return folder;
}

/** Builds a site that carries a folder of packages, as a deployed one would, and gives its folder. Call it at the top level. */
export function buildSite(packages = "", contents = "") {
  const folder = scratchFolder();
  const args = ["node_modules/vite/bin/vite.js", "build", "--outDir", folder, "-l", "error"];
  execFileSync(process.execPath, args, {
    env: {
      ...process.env,
      NODE_ENV: "production",
      SANDTAB_PACKAGES: packages,
      SANDTAB_CONTENTS: contents,
      SANDTAB_PYPI: "/pypi/simple/",
      SANDTAB_NPM: "/npm/",
    },
  });
  return folder;
}

export const LOOPBACK_ONLY = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];

/** It resolves no host name unless allowed, so nothing can reach the default CDN. */
export function launchBrowser({ mayUseInternet = false } = {}) {
  const args = [...chromiumArgs, ...(mayUseInternet ? [] : LOOPBACK_ONLY)];
  return chromium.launch({ executablePath: findChromium(), args });
}

/**
 * A person's browser for a whole file, so that Python boots from scratch once. A test fails if its page throws. Call it
 * at the top level.
 */
export async function launchVisitor({ siteUrl = inject("siteUrl"), mayUseInternet = false } = {}) {
  const browser = await launchBrowser({ mayUseInternet });
  afterAll(() => browser.close());
  const errors = [];
  afterEach(() => expect(errors.splice(0)).toEqual([]));

  async function newProfile(options = {}) {
    const profile = await browser.newContext({ serviceWorkers: "block", ...options });
    profile.setDefaultTimeout(45_000);
    profile.on("weberror", (event) => errors.push(event.error().stack));
    return profile;
  }

  const usual = await newProfile();

  /** Opens a tab, which closes when the test ends. */
  async function visit({ url = siteUrl, profile = usual } = {}) {
    const page = await profile.newPage();
    onTestFinished(() => page.close());
    await page.goto(url);
    await page.locator(".toolbar").waitFor();
    return page;
  }
  return { visit, newProfile };
}

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });
export const cell = (page, index) => page.locator(".cell").nth(index);
export const outputOf = (page, index) => cell(page, index).locator(".cell-outputs");
export const sees = (scope, text) => scope.getByText(text).first().waitFor();
export const saved = (page) => page.locator(".status-bar").getByText("Saved").waitFor();

export async function openPanel(page, name) {
  const tab = page.getByRole("navigation").getByRole("button", { name });
  if ((await tab.getAttribute("aria-expanded")) !== "true") await tab.click();
  return page.getByRole("complementary", { name });
}

export async function choose(page, menu, item) {
  await button(page, menu).click();
  await page.getByRole("menuitem", { name: item }).first().click();
}

export const agree = (page, action) => button(page.getByRole("dialog"), action).click();

/** Each cell's text as the page shows it, editor or not. */
export function sources(page) {
  return page.locator(".cell").evaluateAll((cells) =>
    cells.map((element) => {
      const lines = [...element.querySelectorAll(".view-line")].sort((a, b) => a.offsetTop - b.offsetTop);
      const still = element.querySelector(".still-code, .prose")?.cloneNode(true);
      for (const lineEnd of still?.querySelectorAll("br") ?? []) lineEnd.replaceWith("\n");
      const text = still ? still.textContent : lines.map((line) => line.textContent).join("\n");
      return text.replaceAll("\u00a0", " ").trim();
    }),
  );
}

export async function upload(page, trigger, files) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), trigger.click()]);
  await chooser.setFiles(
    typeof files === "string"
      ? files
      : Object.entries(files).map(([name, data]) => ({
          name,
          mimeType: "application/octet-stream",
          buffer: Buffer.from(data),
        })),
  );
}

export async function downloaded(page, action) {
  const [download] = await Promise.all([page.waitForEvent("download"), action()]);
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

/** The text of an .ipynb file. A string is a code cell. */
export function ipynb(cells, language = "javascript") {
  const code = (source) => ({ cell_type: "code", source, outputs: [], execution_count: null });
  return JSON.stringify({
    nbformat: 4,
    nbformat_minor: 4,
    metadata: { kernelspec: { name: language, display_name: language, language } },
    cells: cells.map((it) => ({ metadata: {}, ...(typeof it === "string" ? code(it) : it) })),
  });
}

export const shows = (page, name) =>
  page.getByRole("heading", { name, exact: true }).first().waitFor({ state: "attached" });

/** Opens a notebook as a person would, from a file. */
export async function openNotebook(page, name, cells, language) {
  const trigger = button(await openPanel(page, "Notebooks"), "Open an .ipynb file");
  await upload(page, trigger, { [`${name}.ipynb`]: ipynb(cells, language) });
  await shows(page, name);
  await page.locator(".cell").first().waitFor();
}

export async function newNotebook(page, language) {
  await openPanel(page, "Notebooks");
  await choose(page, "New", `${language} notebook`);
  await page.locator(".monaco-editor.focused").waitFor();
}

/** Puts the caret at the end of a cell. */
export async function edit(page, index) {
  await page.locator(".monaco-editor").first().waitFor();
  await cell(page, index).focus();
  await page.keyboard.press("Enter");
  await page.keyboard.press("Control+End");
}

export async function run(page, index) {
  await button(cell(page, index), "Run cell").click();
  await page.locator(".cell[aria-busy=true]").first().waitFor({ state: "detached" });
}

export async function runAll(page) {
  await button(page, "Run all").click();
  await page.locator(".cell[aria-busy=true]").first().waitFor({ state: "detached" });
}

/** Stores the variables too, which otherwise happens a moment later. */
export async function saveNow(page) {
  await page.locator(".cell.selected").press("Control+s");
  await sees(page, "All saved.");
}
