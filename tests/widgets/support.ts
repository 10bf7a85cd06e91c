import { inject } from "vitest";
import { inside } from "../live/support.js";
import { loadSandbox } from "../support/pages.js";

export const VIEW = "application/vnd.jupyter.widget-view+json";
export const STATE = "application/vnd.jupyter.widget-state+json";

export const packageOptions = () => ({
  packagesUrl: inject("sciencePackagesUrl"),
  indexes: { pypi: new URL("/pypi/simple/", inject("packagesUrl")).href },
});

/** A tab with the globals `sandbox`, `context` and `render`. Tabs of one profile that give the same key share a context. */
export async function openTab(page, url, key, options = {}) {
  await loadSandbox(page, url, { ...packageOptions(), ...options });
  await page.evaluate(`(async () => {
    globalThis.render = await import("./lib/render.js");
    globalThis.context = await sandbox.createContext({ name: "widgets", key: "${key}", packages: ["ipywidgets"] });
  })()`);
  return page;
}

/** Shows outputs in a new element with this id, and gives what is in its first frame. */
export async function show(page, id, outputs, { live = true, ...options } = {}) {
  await page.evaluate(
    ([id, outputs, live, options]) => {
      const element = document.body.appendChild(Object.assign(document.createElement("div"), { id }));
      new render.OutputArea(element, { context: live ? context : undefined, ...options }).set(outputs);
    },
    [id, outputs, live, options],
  );
  return inside(page.locator(`#${id}`));
}

/** Runs a cell that must succeed with nothing on stderr. */
export async function run(page, code) {
  const result = await page.evaluate((code) => context.run(code), code);
  if (!result.success || result.stderr) throw new Error(result.stderr);
  return result;
}

export const evaluate = async (page, code) => (await run(page, code)).result;

export const runAndShow = async (page, id, code, options) => show(page, id, (await run(page, code)).outputs, options);

export const sees = (scope, text) => scope.getByText(text).first().waitFor();
