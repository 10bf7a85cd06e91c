import { expect, test } from "vitest";
import { cell, launchVisitor, openNotebook, outputOf, run, saveNow, sees } from "./support.js";

const { visit, newProfile } = await launchVisitor();

test("pointing at the cells wakes a sleeping context", async () => {
  const page = await visit();
  await openNotebook(page, "Warm", ["var n = 41", "n + 1"]);
  await run(page, 0);
  await saveNow(page);
  await page.mouse.move(0, 0);
  await page.reload();
  const state = page.locator(".toolbar");
  await sees(state, /asleep/i);
  await cell(page, 1).hover();
  await state.getByText(/asleep/i).waitFor({ state: "detached" });
  await run(page, 1);
  await sees(outputOf(page, 1), "42");
});

test("a reader who saves data gets Python only by running it", async () => {
  const profile = await newProfile();
  await profile.addInitScript(() => Object.defineProperty(navigator, "connection", { value: { saveData: true } }));
  const fetched = [];
  profile.on("request", (request) => fetched.push(...(request.url().match(/\.(wasm|image)$/g) ?? [])));
  const page = await visit({ profile });
  await cell(page, 1).hover();
  await page.locator(".monaco-editor").first().waitFor();
  expect(fetched).toEqual([]);
  await run(page, 1);
  await sees(outputOf(page, 1), "1229 primes");
  expect(fetched.sort()).toEqual([".image", ".wasm"]);
});
