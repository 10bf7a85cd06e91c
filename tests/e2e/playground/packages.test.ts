import { expect, inject, test } from "vitest";
import {
  button,
  choose,
  downloaded,
  ipynb,
  launchVisitor,
  openPanel,
  outputOf,
  sees,
  shows,
  upload,
} from "./support.js";

const { visit } = await launchVisitor();

async function runNotebook(page, name, text) {
  await upload(page, button(await openPanel(page, "Notebooks"), "Open an .ipynb file"), { [`${name}.ipynb`]: text });
  await shows(page, name);
  await sees(page.locator(".cell"), "VERSION");
  await button(page, "Run all").click();
}

test("a notebook records its pins and gives them to whoever opens it, and Settings can turn the index off", async () => {
  const page = await visit();
  await runNotebook(page, "first", ipynb(["%pip install 'shared<2'", "import shared\nshared.VERSION"], "python"));
  await sees(outputOf(page, 1), "'1.0'");
  const exported = async () =>
    JSON.parse((await downloaded(page, () => choose(page, "More for this notebook", "Download as .ipynb"))).bytes);
  await expect
    .poll(async () => (await exported()).metadata.sandtab?.pins)
    .toMatchObject([{ name: "shared", version: "1.0" }]);

  const { metadata } = await exported();
  const second = { ...JSON.parse(ipynb(["%pip install -q shared\nimport shared\n'got ' + shared.VERSION"])), metadata };
  await runNotebook(page, "second", JSON.stringify(second));
  await sees(outputOf(page, 0), "'got 1.0'");

  const settings = (await openPanel(page, "Settings")).locator(".setting", { hasText: "Package index" });
  const address = settings.getByLabel("Package index");
  expect(await address.inputValue()).toBe(new URL("/pypi/simple/", inject("siteUrl")).href);
  await address.fill("https://ada:secret@127.0.0.1/simple");
  await button(settings, "Use").click();
  await sees(settings, "no user name");
  await button(settings, "Turn off").click();
  await Promise.all([page.waitForEvent("load"), button(settings, "Reload now").click()]);
  await runNotebook(page, "third", ipynb(["import slugify\nVERSION"], "python"));
  await sees(outputOf(page, 0), /python-slugify.*see Settings/);
});

test("a Deno notebook runs as TypeScript with the site's registry, and records its pins", async () => {
  const page = await visit();
  const code = 'import { uses } from "@acme/shout";\nconst VERSION: string = uses;\nVERSION';
  await runNotebook(page, "typed", ipynb([code], "typescript"));
  await sees(outputOf(page, 0), "'1.2.0'");
  const exported = async () =>
    JSON.parse((await downloaded(page, () => choose(page, "More for this notebook", "Download as .ipynb"))).bytes);
  await expect
    .poll(async () => (await exported()).metadata.sandtab?.pins)
    .toMatchObject([{ name: "@acme/shout", version: "1.0.0" }]);
});
