// Runs every JavaScript and Python snippet of the manual. A line `expression; // <JSON>` is an assertion.

import { readdirSync, readFileSync } from "node:fs";
import { build } from "rolldown";
import { afterAll, expect, inject, onTestFinished, test } from "vitest";
import { indexedFilesOf, loopbackIndex } from "../../scripts/loopback-index.js";
import { serveStatic } from "../../scripts/static-server.js";
import { buildWheel } from "../support/build-wheel.js";
import { launchChromium } from "../support/pages.js";

const OUT = ".cache/docs-test";
const packages = process.env.SANDTAB_PACKAGES;

/** Its programs need a player, which tests/install/first-course.test.ts is. */
const PLAYED = "docs/guides/first-course.md";
const pages = [
  "README.md",
  ...readdirSync("docs", { recursive: true }).flatMap((name) => (name.endsWith(".md") ? `docs/${name}` : [])),
].filter((page) => page !== PLAYED);
const snippets = pages.flatMap((page) => {
  const text = readFileSync(page, "utf8");
  // Indented snippets, and those headed by a path, are steps that need another program.
  return [...text.matchAll(/^```(js|python)\n(?!\/\/ \.vitepress\/)(.*?)^```/gms)].map(
    ({ 1: language, 2: code, index }) => ({
      where: `${page}:${text.slice(0, index).split("\n").length}`,
      language,
      code: code.replace('"./sandtab/element.js"', '"sandtab/element"'),
    }),
  );
});

const imports = {
  sandtab: "/sandtab.js",
  "@modelcontextprotocol/client": "/bundled/client.js",
  ...Object.fromEntries(
    ["agents", "element", "mcp", "notebook", "render"].map((it) => [`sandtab/${it}`, `/lib/${it}.js`]),
  ),
};
const generated = {
  "/": [
    "text/html",
    `<!doctype html><script type="importmap">${JSON.stringify({ imports })}</script><div id="output"></div>`,
  ],
  // The library, with its two outside addresses pointed at this machine.
  "/sandtab.js": [
    "text/javascript",
    `import * as lib from "/lib/index.js";
    export * from "/lib/index.js";
    const packagesUrl = ${JSON.stringify(inject("sciencePackagesUrl"))};
    export const createSandbox = (options) => lib.createSandbox({ packagesUrl, ...options });
    export const connectSandbox = (_, options) => lib.connectSandbox("${inject("siteUrl")}embed.html", { packagesUrl, ...options });`,
  ],
  "/wheels/ourlib-1.0-py3-none-any.whl": ["application/zip", buildWheel("ourlib", { "ourlib.py": "" }).bytes],
};

await build({ input: { client: "@modelcontextprotocol/client" }, platform: "browser", output: { dir: OUT } });
const mounts = { "/lib/": "dist/lib", "/bundled/": OUT, ...(packages && { "/packages/": packages }) };
const index = loopbackIndex(indexedFilesOf(packages));
const server = await serveStatic(mounts, (request, response) => {
  const [type, body] = generated[request.url] ?? [];
  if (type) response.writeHead(200, { "Content-Type": type }).end(body);
  return Boolean(type) || index(request, response);
});
afterAll(() => server.close());
const profile = await (await launchChromium()).newContext();

/** What snippets take as given. */
const SETTING = `const { createSandbox } = await import("sandtab");
const sandbox = await createSandbox();
const functions = { search: () => [] };
await sandbox.files().write("data/sales.csv", "a\\n1\\n");
await sandbox.files().write("loads.csv", "1\\n");
const context = await sandbox.createContext({ name: "docs", functions });
const file = new File(['{"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": []}'], "a.ipynb");
const runButton = document.createElement("button");
globalThis.showDirectoryPicker = () => navigator.storage.getDirectory();
Object.assign(globalThis, { createSandbox, sandbox, context, functions, file, runButton, code: "print(1)", checks: [] });`;

function asModule({ language, code }) {
  const isGuest =
    language === "python" ||
    /import \{[^}]*\b(display|Markdown)\b[^}]*\} from "sandtab"|^import .* from "node:/m.test(code);
  if (!isGuest) return code.replace(/^(?:const \{ (\w+) \} = .*;|(.+);) \/\/ (".*"|[\d.]+|true|false)$/gm, withCheck);
  const target =
    language === "python"
      ? "context"
      : `await sandbox.createContext({ name: "js", language: "javascript", functions })`;
  return /^export /m.test(code)
    ? `await sandbox.files().write("s.js", ${JSON.stringify(code)});
      checks.push([(await sandbox.sessions.start({ filePath: "s.js" })).status, "waiting_input"]);`
    : `checks.push([(await (${target}).run(${JSON.stringify(code)})).stderr, ""]);`;
}

function withCheck(line, name, expression, expected) {
  return `${name ? `${line}\n` : ""}checks.push([${name ?? expression}, ${expected}]);`;
}

test.for(snippets)("$where runs", async (snippet) => {
  const page = await profile.newPage();
  onTestFinished(() => page.close());
  await page.goto(server.origin);
  for (const source of [SETTING, asModule(snippet)]) {
    await page.evaluate(
      `import(URL.createObjectURL(new Blob([${JSON.stringify(source)}], { type: "text/javascript" }))).then(() => {})`,
    );
  }
  const checks = await page.evaluate("checks");
  expect(checks.map(([found]) => found)).toEqual(checks.map(([, expected]) => expected));
});
