import { expect, test } from "vitest";
import { evaluate, sharedSandbox } from "../../support/sandbox.js";

const { context } = await sharedSandbox();

const PYTHON = [
  ["b = a + len(rows)", "a rows", "b"],
  ["rows = [r for r in rows if r > a]", "a rows", "rows"],
  ["for a in range(3): print(a, 'b')  # rows", "", "a"],
  ["def scale(b): return b * a", "", "scale"],
  ["scale(2)", "a scale", ""],
  ["class Box:\n    size = b\n    @property\n    def area(self): return scale(1)\nbox = Box()", "a b scale", "Box box"],
  ["box.area", "a box scale", ""],
  ["sum(r * b for r in rows)", "b rows", ""],
  // The second list takes the address that the first one had before the run.
  ["rows = [1]\nrows = [2]", "", "rows"],
  ["import math", "", ""],
  ["%%time\nc = b", "b", "c"],
  ["%timeit -n1 -r1 rows.copy()", "rows", ""],
  ["del c\nmissing", "missing", "c"],
];
const JAVASCRIPT = [
  ["const b = a + rows.length + Math.PI", "a rows", "b"],
  ["rows = rows.filter((r) => r > a)", "a rows", "rows"],
  ["for (const a of [1]) console.log(a, 'b', { rows: 1 }.rows)", "", ""],
  ["a = 5; a + 1", "", "a"],
  ["a += 1; ({ rows })", "a rows", "a"],
  ["missing", "missing", ""],
];

test.each([
  ["python", "import math\na, rows = 1, [1, 2]", PYTHON],
  ["javascript", "let a = 1, rows = [1, 2]", JAVASCRIPT],
])("a %s run tells which variables it read and bound, when asked", async (language, setUp, cases) => {
  const ctx = await context(language);
  await evaluate(ctx, setUp);
  const found = [];
  for (const [code] of cases) {
    const { read, bound } = (await ctx.run(code, { trackNames: true })).names;
    found.push([code, read.join(" "), bound.join(" ")]);
  }
  expect(found).toEqual(cases);
  expect(await ctx.run("a")).not.toHaveProperty("names");
});
