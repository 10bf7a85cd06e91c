import { test } from "vitest";
import cases from "../../fixtures/cases/javascript.json";
import { runCase } from "../../support/cases.js";
import { sharedSandbox } from "../../support/sandbox.js";

const { context } = await sharedSandbox();

test.each(cases)("$id", async (example) => runCase(await context("javascript"), example));
