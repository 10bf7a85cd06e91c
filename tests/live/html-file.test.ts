import { afterAll, expect, onTestFinished, test } from "vitest";
import { launchChromium, loadSandbox } from "../support/pages.js";
import { listen, scriptProbes } from "./probes.js";
import { inside, serveLibrary, withAllowlist } from "./support.js";

const browser = await launchChromium();
const servers = { plain: await serveLibrary(), withHeader: await serveLibrary(withAllowlist) };
afterAll(() => Promise.all(Object.values(servers).map((server) => server.close())));

const svg = (side) => `<svg xmlns="http://www.w3.org/2000/svg" width="${side}" height="${side}"><circle r="9"/></svg>`;

/** Stores the files, and shows site/index.html. */
async function show(files, options = {}, server = servers.plain) {
  const page = await browser.newPage();
  page.setDefaultTimeout(20_000);
  onTestFinished(() => page.close());
  await loadSandbox(page, `${server.origin}/`);
  await page.evaluate(`import("/lib/render.js").then(async ({ renderHtmlFile }) => {
    const files = sandbox.files();
    for (const [path, data] of ${JSON.stringify(Object.entries(files))}) {
      await files.write(path, typeof data === "string" ? data : Uint8Array.from(data));
    }
    const element = document.body.appendChild(Object.assign(document.createElement("div"), { id: "view" }));
    globalThis.open = (path) => renderHtmlFile(files, path, element, { ...${JSON.stringify(options)}, onLink: open });
    await open("/mnt/data/site/index.html");
  })`);
  return { page, view: inside(page.locator("#view")) };
}

const widthOf = (picture) => expect.poll(() => picture.evaluate((it) => it.naturalWidth));
const styleOf = (element, name) => element.evaluate((it, name) => getComputedStyle(it)[name], name);

const SITE = {
  "site/index.html": `<!doctype html><html lang="de"><head><link rel="stylesheet" href="css/a.css?v=2">
    <script defer src="late.js"></script><script src="/early.js"></script><script type="module" src="js/main.js"></script>
    </head><body class="dark" onload="order.push('load'); out.textContent = order.join()">
    <h1>Grüße</h1><img id="logo" src="../art/my%20logo.svg"><a href="two.html">Next</a><p id="out">still</p>
    <form onsubmit="localStorage.setItem('a', this.word.value); sent.textContent = localStorage.a"><input name="word">
    <button>Send</button></form><p id="sent"></p><div id="later"></div></body></html>`,
  "site/css/a.css": `@import "b.css"; /* url(no.png) */ body.dark { min-height: 100vh; padding: 9px; background: url(../../art/dot.svg) }`,
  "site/css/b.css": '@import url("a.css"); h1 { color: rgb(1, 2, 3) }',
  "site/early.js": 'var order = ["early"]',
  "site/late.js": 'order.push("late")',
  "site/js/main.js": `import { twice } from "./lib/twice.js";
    order.push("module " + twice(21));
    addEventListener("load", async () => {
      const { n } = await (await fetch("data.json")).json();
      const { status } = await fetch("missing.json");
      const request = new XMLHttpRequest();
      request.open("GET", "data.json");
      await new Promise((onload) => Object.assign(request, { onload }).send());
      const picture = Object.assign(new Image(), { src: new URL("../../art/dot.svg", import.meta.url) });
      await new Promise((onload) => Object.assign(picture, { onload }));
      const same = (await import("./lib/twice.js")).twice === twice;
      later.innerHTML = [n, status, request.responseText, picture.width, same].join() + '<img src="../art/dot.svg">';
    });`,
  "site/js/lib/twice.js": "export const twice = (n) => 2 * n",
  "site/data.json": '{"n":7}',
  "site/two.html": [...Buffer.from('<meta charset="iso-8859-1"><h1>Seite zwölf</h1><img src="gone.png">', "latin1")],
  "art/my logo.svg": svg(40),
  "art/dot.svg": svg(5),
};

test("a page has its styles and pictures at once, and its scripts when a person agrees", async () => {
  const { page, view } = await show(SITE, { height: 400 });
  await page.getByText("could send the workspace's files").waitFor();
  await widthOf(view.locator("#logo")).toBe(40);
  expect(await styleOf(view.getByText("Grüße"), "color")).toBe("rgb(1, 2, 3)");
  expect(await styleOf(view.locator("body"), "backgroundImage")).toContain("blob:");
  expect(await view.locator("#out").textContent()).toBe("still");

  await page.getByRole("button", { name: "Run the script" }).click();
  await view.getByText("early,late,module 42,load").waitFor();
  await view.getByText('7,404,{"n":7},5,true').waitFor();
  await widthOf(view.locator("#later img")).toBe(5);
  await view.getByRole("textbox").fill("kept");
  await view.getByRole("textbox").press("Enter");
  await view.locator("#sent").getByText("kept").waitFor();
  expect(await view.locator("body > p:not([id])").allTextContents()).toEqual([]);
  expect((await page.locator("#view iframe").boundingBox()).height).toBe(400);

  await view.getByText("Next").click();
  await view.getByText("Seite zwölf").waitFor();
  await view.getByText("There is no file site/gone.png").waitFor();
  expect(await page.getByRole("button").count()).toBe(0);
  expect(await page.evaluate(() => open("none.html").catch((error) => error.code))).toBe("FILE_NOT_FOUND");
});

test("a link within the page works as in a tab, and one that a script cancels is not followed", async () => {
  const markup = `<style>p:target { color: rgb(1, 2, 3) }</style><a href="two.html" onclick="return false">Stay</a>
    <a href="#end">Down</a><p id="end">End</p><script>onhashchange = () => end.append(location.hash)</script>`;
  const { page, view } = await show({ "site/index.html": markup, "site/two.html": "Two" }, { scripts: "always" });
  const entries = await page.evaluate(() => history.length);
  await view.getByText("Stay").click();
  await view.getByText("Down").click();
  expect(await styleOf(view.getByText("End#end"), "color")).toBe("rgb(1, 2, 3)");
  expect(await page.evaluate(() => history.length)).toBe(entries);
});

test("what cannot be loaded is named, and the rest of the page runs", async () => {
  const { view } = await show(
    {
      "site/index.html": `<script type="module" src="a.js"></script><script src="../../outside.js"></script>
        <script type="module">import "three"</script><script type="module">document.body.append("ran")</script>`,
      "site/a.js": 'import "./b.js"',
      "site/b.js": 'import "./a.js"',
    },
    { scripts: "always" },
  );
  for (const text of ["import each other", "outside.js was not loaded", "imports three", "ran"]) {
    await view.getByText(text).first().waitFor();
  }
});

test("a page that nobody has agreed to run opens no connection", async () => {
  const { url, seen } = await listen();
  const markup = `<meta http-equiv="refresh" content="0;url=${url}"><base href="${url}">
    ${["preconnect", "prefetch", "stylesheet", "icon"].map((rel) => `<link rel="${rel}" href="${url}">`).join("")}
    <style>@import "${url}"; p { background: url(${url}) }</style><script src="${url}"></script>
    <iframe src="${url}"></iframe><object data="${url}"></object><img src="${url}" onerror="fetch('${url}')">
    <a href="${url}">one</a> <a href="${url.slice("http:".length)}">two</a><p>shown</p>
    <img name="documentElement"><img name="querySelectorAll">`;
  const { page, view } = await show({ "site/index.html": markup }, { scripts: "never" });
  await page.getByText("this page runs none").waitFor();
  for (const text of ["one", "two", "shown"]) await view.getByText(text, { exact: true }).click();
  expect(await view.locator("link, base, iframe, object, [href]").count()).toBe(0);
  expect(seen).toEqual({ connections: 0, requests: 0 });
  await fetch(url);
  expect(seen.requests).toBe(1);
});

test("where the header holds, a file's script still waits, and then reaches neither the network nor the page", async () => {
  const { url, seen } = await listen();
  const { navigation, refresh, ...probes } = scriptProbes;
  const attempts = Object.values(probes).map((probe) => `try { ${probe} } catch {}`);
  const script = `const url = "${url}"; ${attempts.join("\n")}
    try { parent.parent.document.title } catch { setTimeout(() => document.body.prepend("sealed"), 500) }`;
  const files = { "site/index.html": '<body><script src="a.js"></script>', "site/a.js": script };
  const { page, view } = await show(files, {}, servers.withHeader);
  await page.getByText("cannot reach this page or the network").waitFor();
  await page.getByRole("button", { name: "Run the script" }).click();
  await view.getByText("sealed").waitFor();
  expect(seen).toEqual({ connections: 0, requests: 0 });
});
