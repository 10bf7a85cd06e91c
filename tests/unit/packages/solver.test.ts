import fc from "fast-check";
import { expect, test } from "vitest";
import { solve } from "../../../src/packages/resolve/solver.js";

const NAMES = ["a", "b", "c", "d", "e"];
const VERSIONS = [2, 1, 0];

const demand = fc.record({
  name: fc.constantFrom(...NAMES),
  versions: fc.subarray(VERSIONS, { minLength: 1 }),
  extras: fc.constantFrom([], [], ["x"]),
});
const release = fc.record({ "": fc.array(demand, { maxLength: 2 }), x: fc.array(demand, { maxLength: 1 }) });
const universe = fc.record(Object.fromEntries(NAMES.map((name) => [name, fc.tuple(release, release, release)])));

/** The names that the roots reach under this choice of versions, or undefined if it breaks a demand. */
function reach(projects, roots, versionOf) {
  const demands = new Set(roots);
  for (const { name, versions, extras } of demands) {
    if (!versions.includes(versionOf(name))) return undefined;
    for (const extra of ["", ...extras]) for (const it of projects[name][versionOf(name)][extra]) demands.add(it);
  }
  return [...new Set([...demands].map(({ name }) => name))].sort();
}

test("it finds a solution exactly when trying every choice does, and chooses nothing that is not needed", async () => {
  const property = fc.asyncProperty(
    universe,
    fc.array(demand, { minLength: 1, maxLength: 3 }),
    async (projects, roots) => {
      const { chosen } = await solve(roots, {
        async *candidates(name, demands) {
          yield* VERSIONS.filter((it) => demands.every(({ versions }) => versions.includes(it))).map((it) => [
            name,
            it,
          ]);
        },
        meets: ([, version], { versions }) => versions.includes(version),
        dependencies: async ([name, version], extra) => projects[name][version][extra],
        onBacktrack() {},
      });
      const choices = Array.from({ length: 3 ** NAMES.length }, (_, n) => n.toString(3).padStart(NAMES.length, "0"));
      const isPossible = choices.some((digits) =>
        reach(projects, roots, (name) => Number(digits[NAMES.indexOf(name)])),
      );
      expect(chosen !== undefined).toBe(isPossible);
      if (chosen) expect(reach(projects, roots, (name) => chosen.get(name)?.[1])).toEqual([...chosen.keys()].sort());
    },
  );
  await fc.assert(property, { numRuns: 1000, seed: 1 });
});
