import { expect, test } from "vitest";
import { testRegistry } from "../support/package-index.js";
import { evaluate, openSandbox, sharedSandbox } from "../support/sandbox.js";
import { USES } from "./uses.js";

const { context } = await sharedSandbox({ indexes: { npm: testRegistry().url } });

test.each(USES)("%s", async (_, code, result) => {
  expect(await evaluate(await context("typescript"), code)).toBe(result);
});

test("a native addon says so", async () => {
  const { error } = await (await context("javascript")).run("require('bcrypt')");
  expect(error.message).toContain("bcrypt@6.0.0 needs a native addon");
});

test("imports come back after a reload with no registry, and what cannot is named", async () => {
  const registry = testRegistry();
  const first = await openSandbox({ indexes: { npm: registry.url } });
  const made = await first.createContext({ name: "kept", language: "javascript", packages: ["zod@4"] });
  await evaluate(
    made,
    `import _, { sum } from "lodash-es"; import { z } from "zod"; import * as d3 from "d3-array";
    const Papa = require("papaparse"), schema = z.string(), total = (rows) => sum(rows.map(Number))`,
  );
  await first.close();
  await registry.setDown(true);
  const second = await openSandbox({ name: first.testName, indexes: { npm: registry.url } });
  const code = "[total(Papa.parse('1,2').data[0]), _.last([4]), d3.max([5]), z.number().parse(6)]";
  const { result, recovery } = await (await second.getContext(made.id)).run(code);
  expect([result, recovery.lostNames]).toEqual(["[ 3, 4, 5, 6 ]", ["schema"]]);
});
