import { createCell } from "sandtab/notebook";
import { describe, expect, test } from "vitest";
import { CellModel } from "../../../src/app/notebook/cell.js";
import { CellList } from "../../../src/app/notebook/cell-list.js";
import { joinCells, splitCell } from "../../../src/app/notebook/split-merge.js";
import { search } from "../../../src/app/palette/search.js";

const listOf = (letters) => new CellList([...letters].map((letter) => createCell("code", letter)));
const textOf = (cells) => cells.value.map((cell) => cell.source.value).join("");

describe("a selection of several cells", () => {
  test("stretches both ways from where it began, and moves as one up to the ends", () => {
    const cells = listOf("abcde");
    const [a, b, c, d] = cells.all.value;
    cells.focus(c);
    cells.extendTo(d);
    expect(textOf(cells.selection)).toBe("cd");
    cells.extendTo(b);
    expect(textOf(cells.selection)).toBe("bc");
    cells.moveSelection(0);
    cells.moveSelection(-1);
    expect([textOf(cells.all), textOf(cells.selection)]).toEqual(["bcade", "bc"]);
    cells.moveSelection(5);
    cells.moveSelection(6);
    expect([textOf(cells.all), textOf(cells.selection)]).toEqual(["adebc", "bc"]);
    cells.undo();
    cells.undo();
    expect(textOf(cells.all)).toBe("abcde");
    cells.focus(a);
    expect(textOf(cells.selection)).toBe("a");
  });

  test("shrinks to one cell when another tab deletes its far end", () => {
    const cells = listOf("abc");
    cells.extendTo(cells.all.value[2]);
    cells.replace(cells.snapshot().slice(1));
    expect(textOf(cells.selection)).toBe("c");
  });
});

describe("undoing a change to the cells", () => {
  test("brings back all that were deleted, selected, and can be redone", () => {
    const cells = listOf("abc");
    cells.splice(0, 3, []);
    expect(cells.selected.value).toBeUndefined();
    cells.undo();
    expect([textOf(cells.all), textOf(cells.selection)]).toEqual(["abc", "abc"]);
    cells.redo();
    expect(textOf(cells.all)).toBe("");
  });

  test("keeps a cell that was typed in since", () => {
    const cells = listOf("abc");
    const merged = new CellModel(createCell("code", "ab"));
    cells.splice(0, 2, [merged]);
    merged.setSource("X");
    cells.undo();
    expect(textOf(cells.all)).toBe("abXc");
  });

  test("happens once, and gives no two cells one id", () => {
    const cells = listOf("abc");
    const stored = cells.snapshot();
    const change = cells.splice(1, 1, []);
    cells.replace(stored);
    cells.undo(change);
    cells.undo(change);
    expect(textOf(cells.all)).toBe("abbc");
    expect(new Set(cells.snapshot().map(({ id }) => id)).size).toBe(4);
  });
});

test("a split keeps indentation and tags, and leaves the outputs with the last part", () => {
  const outputs = [{ output_type: "stream", name: "stdout", text: "1" }];
  const cell = { ...createCell("code", "if a:\n  b\n\nc"), outputs, execution_count: 3, metadata: { tags: ["t"] } };
  expect(splitCell(cell, [9, 6, 6])).toMatchObject([
    { source: "if a:", outputs: [], execution_count: null, metadata: { tags: ["t"] } },
    { source: "  b", outputs: [] },
    { source: "c", outputs, execution_count: 3 },
  ]);
});

test("a merge keeps both of two pictures with one name", () => {
  const withPicture = (id, data) => ({
    ...createCell("markdown", "![](attachment:image.png)"),
    id,
    attachments: { "image.png": { "image/png": data } },
  });
  const cells = [withPicture("a", "first"), createCell("markdown", ""), withPicture("b", "second")];
  expect(joinCells(cells, cells[0])).toMatchObject({
    source: "![](attachment:image.png)\n\n![](attachment:b-image.png)",
    attachments: { "image.png": { "image/png": "first" }, "b-image.png": { "image/png": "second" } },
  });
});

test("the palette finds words in any order, the closest label first", () => {
  const items = ["Restart and run all", "Run all above", "Run all", "Prune stalls", "Stop"].map((label) => ({ label }));
  const found = (query) => search(items, query).map(({ label }) => label);
  expect(found(" RUN all")).toEqual(["Run all", "Run all above", "Restart and run all", "Prune stalls"]);
  expect(found("abo run")).toEqual(["Run all above"]);
  expect(found("")).toHaveLength(5);
});
