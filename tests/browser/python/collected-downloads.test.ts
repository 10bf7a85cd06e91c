import { expect, test } from "vitest";
import { evaluate, openSandbox } from "../../support/sandbox.js";

/** Makes garbage until a Blob that is dropped now has been collected. */
async function collectGarbage() {
  let isCollected = false;
  const registry = new FinalizationRegistry(() => {
    isCollected = true;
  });
  registry.register(new Blob(), null);
  while (!isCollected) await new Promise((resolve) => setTimeout(resolve, 100, [registry, new ArrayBuffer(1e8)]));
}

test("on a first visit, the standard library can still be read once the page has let go of its download", async () => {
  const sandbox = await openSandbox();
  const python = await sandbox.createContext({ name: "late" });
  await sandbox.prefetch();
  for (let round = 0; round < 3; round++) await collectGarbage();
  expect(await evaluate(python, "import colorsys\ncolorsys.rgb_to_hsv(1, 0, 0)")).toBe("(0.0, 1.0, 1)");
});
