import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { createCell, createNotebook, parseNotebook, serializeNotebook } from "sandtab/notebook";
import { expect, test } from "vitest";
import { damagedNotebook, version3, version4 } from "../support/notebooks.js";

/** What Python's nbformat makes of each text. See oracle.py. */
function ask(question, texts) {
  const options = { input: JSON.stringify(texts), maxBuffer: Infinity, encoding: "utf8" };
  return JSON.parse(execFileSync("python3", [`${import.meta.dirname}/oracle.py`, question], options));
}

function resave(text) {
  try {
    return [serializeNotebook(parseNotebook(text))];
  } catch (error) {
    if (error.code !== "INVALID_PARAMS") throw error;
    return [];
  }
}

test("whatever we save is valid, even from a damaged file", () => {
  const cells = ["code", "markdown", "raw"].map((type) => createCell(type, "a\nb"));
  const made = ["python", "javascript", "typescript"].map((language) =>
    serializeNotebook({ ...createNotebook(language), cells }),
  );
  const numRuns = Number(process.env.SANDTAB_FUZZ_RUNS ?? 2000);
  const repaired = fc.sample(damagedNotebook, { seed: 2, numRuns }).flatMap(resave);
  expect(repaired.length).toBeGreaterThan(numRuns / 2);
  expect(ask("problem", [...made, ...repaired]).filter(Boolean)).toEqual([]);
});

test("the check does find an invalid notebook", () => {
  const repeated = { ...version4, cells: [version4.cells[0], version4.cells[0]] };
  const problems = ask(
    "problem",
    [repeated, { ...version4, extra: 1 }].map((it) => JSON.stringify(it)),
  );
  expect(problems).toEqual([expect.stringContaining("intro"), expect.stringContaining("extra")]);
});

test.each([version3, version4])("version $nbformat opens with the cells that nbformat reads", (notebook) => {
  const text = JSON.stringify(notebook);
  const withoutIds = ({ cells }) => cells.map(({ id: _, ...cell }) => cell);
  expect(withoutIds(parseNotebook(text))).toEqual(withoutIds(ask("read", [text])[0]));
});
