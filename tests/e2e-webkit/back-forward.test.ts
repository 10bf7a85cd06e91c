import { expect, inject, onTestFinished, test } from "vitest";
import { serveStatic } from "../../scripts/static-server.js";
import { openInWebKit } from "../support/providers.js";

// WebKit is the one engine that caches a page which holds a Web Lock. No driver controls it, so its pages report.
const open = `import { createSandbox } from "/lib/index.js";
  const report = (value) => fetch("/report?" + encodeURIComponent(JSON.stringify(value)));
  const sandbox = await createSandbox({ packagesUrl: "${inject("packagesUrl")}" });
  const context = await sandbox.createContext({ name: "js", language: "javascript", key: "js" });`;
const pages = {
  "/first": `${open}
    addEventListener("pageshow", async ({ persisted }) => persisted && report(["back", (await context.run("++n")).result]));
    await context.run("var n = (globalThis.n ?? 0) + 1");
    await context.checkpoint();
    await report(["first"]);
    location.href = "/second";`,
  "/second": `${open}
    const { result } = await context.run("++n");
    await context.checkpoint();
    await report(["second", result]);
    history.back();`,
};

test("a page in the back/forward cache holds no context, and comes back to what the next page did", async () => {
  const reports = [];
  const server = await serveStatic({ "/lib/": "dist/lib" }, (request, response) => {
    const [path, query] = request.url.split("?");
    if (path === "/report") reports.push(JSON.parse(decodeURIComponent(query)));
    else if (!pages[path]) return false;
    response.writeHead(200, { "Content-Type": "text/html" });
    response.end(`<!doctype html><script type="module">${pages[path] ?? ""}</script>`);
    return true;
  });
  const close = await openInWebKit(`${server.origin}/first`);
  onTestFinished(() => close().then(server.close));
  await expect.poll(() => reports.length).toBeGreaterThanOrEqual(3);
  expect(reports).toEqual([["first"], ["second", "2"], ["back", "3"]]);
});
