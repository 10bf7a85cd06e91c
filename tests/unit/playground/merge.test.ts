import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeCells } from "../../../src/app/notebook/merge.js";

const cell = (id, source = id) => ({ cell_type: "raw", id, source, metadata: {} });
const base = ["a", "b", "c", "d"].map((id) => cell(id));
const [a, b, c, d] = base;

const edits = fc.array(fc.tuple(fc.constantFrom("edit", "add", "delete", "move"), fc.nat(9), fc.nat(9)), {
  maxLength: 6,
});

function apply(steps, side) {
  const cells = [...base];
  for (const [step, [kind, from, to]] of steps.entries()) {
    const [at, text] = [from % cells.length, `${side}${step}`];
    if (kind === "add" || cells.length === 0) cells.splice(from, 0, cell(text));
    else if (kind === "edit") cells[at] = { ...cells[at], source: text };
    else if (kind === "delete") cells.splice(at, 1);
    else cells.splice(to, 0, ...cells.splice(at, 1));
  }
  return cells;
}

test("whatever either tab wrote survives, under unique ids, and nothing that both deleted returns", () => {
  const property = fc.property(edits, edits, (myEdits, theirEdits) => {
    const [mine, theirs] = [apply(myEdits, "mine"), apply(theirEdits, "theirs")];
    const { cells } = mergeCells(base, mine, theirs);
    const kept = [...mine, ...theirs].filter((it) => !base.includes(it) || (mine.includes(it) && theirs.includes(it)));
    expect(cells.map((it) => it.source).sort()).toEqual([...new Set(kept.map((it) => it.source))].sort());
    expect(new Set(cells.map((it) => it.id)).size).toBe(cells.length);
  });
  fc.assert(property, { seed: 7, numRuns: 2000 });
});

test("when one tab changed nothing, the result is exactly the other's", () => {
  const property = fc.property(edits, (steps) => {
    const cells = apply(steps, "x");
    expect(mergeCells(base, cells, base)).toEqual({ cells, conflicted: false });
    expect(mergeCells(base, base, cells)).toEqual({ cells, conflicted: false });
  });
  fc.assert(property, { seed: 7, numRuns: 1000 });
});

test("a move in one tab and an insertion in the other both hold", () => {
  const added = cell("new");
  expect(mergeCells(base, [d, a, b, c], [a, b, added, c, d])).toEqual({
    cells: [d, a, b, added, c],
    conflicted: false,
  });
});

test("two rewrites of a cell, an edit of a deleted cell and two reorderings are each reported", () => {
  expect(mergeCells([a], [cell("a", "1")], [cell("a", "2")]).conflicted).toBe(true);
  expect(mergeCells([a], [], [cell("a", "2")]).conflicted).toBe(true);
  expect(mergeCells(base, [b, a, c, d], [a, b, d, c]).conflicted).toBe(true);
});
