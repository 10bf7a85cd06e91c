import { expect, inject, test } from "vitest";
import values from "../fixtures/carried/science.py?raw";
import checks from "../fixtures/carried/science-checks.py?raw";
import { evaluate, openSandbox } from "../support/sandbox.js";
import { pretendUpgrade } from "../support/stored.js";

test("arrays, frames, models, figures and SQL tables outlive an upgrade", { timeout: 300_000 }, async () => {
  const packagesUrl = inject("sciencePackagesUrl");
  const before = await openSandbox({ packagesUrl });
  const context = await before.createContext({ name: "analysis", timeoutMs: Infinity });
  await evaluate(context, values);
  await evaluate(context, "%%sql\nCREATE TABLE kept AS SELECT 7 AS n");
  await before.close();
  await pretendUpgrade(before.testName);
  const after = await openSandbox({ name: before.testName, packagesUrl });
  const carried = await after.getContext(context.id);
  expect(await carried.run(checks)).toMatchObject({
    stderr: "",
    recovery: { lostRuns: 0, lostNames: [] },
  });
  await evaluate(carried, "%%sql rows\nSELECT n FROM kept");
  expect(await evaluate(carried, "rows.n.tolist()")).toBe("[7]");
});
