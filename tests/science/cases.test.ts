import { afterAll, test } from "vitest";
import cases from "../fixtures/cases/libraries.json";
import { runCase } from "../support/cases.js";
import { realPackages } from "../support/package-index.js";
import { openSandbox } from "../support/sandbox.js";

// The cases share a context, since importing their packages afresh would take minutes.
const sandbox = await openSandbox(realPackages(), afterAll);
const python = await sandbox.createContext({ name: "cases" });

test.for(cases)("$id", async (each) => {
  if (each.packages) await python.install(each.packages);
  await runCase(python, each);
});
