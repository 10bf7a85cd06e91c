import { signal } from "@preact/signals";
import { expect, test } from "vitest";
import { replaced } from "../../../src/app/find/pattern.js";
import { Search } from "../../../src/app/find/search.js";
import { CellList } from "../../../src/app/notebook/cell-list.js";
import { createCell } from "../../../src/notebook/index.js";

function searching(query, ...sources) {
  const cells = new CellList(sources.map((source) => createCell("code", source)));
  const texts = () => cells.all.value.map((cell) => cell.source.value);
  return { cells, texts, search: new Search(cells, signal(query)) };
}

test.each([
  [{ text: "a.b" }, "a.b A.B axb", "$&\\n", "$&\\n $&\\n axb"],
  [{ text: "df", matchesCase: true }, "df DF", "t", "t DF"],
  [{ text: "caf", isWholeWord: true }, "caf café caf_1 (caf)", "x", "x café caf_1 (x)"],
  [{ text: "a|b", isRegex: true, isWholeWord: true }, "a ab b", "x", "x ab x"],
  [{ text: "(\\w+)\\-(\\w+)", isRegex: true }, "a-b", "$2\\n$1\\\\n", "b\na\\n"],
  [{ text: "^", isRegex: true }, "a\nb", "# ", "# a\n# b"],
  [{ text: ".", isRegex: true }, "😀", "x", "x"],
])("%j in %j", (query, text, replacement, expected) => {
  expect(replaced(text, query, replacement)).toBe(expected);
});

test("it starts at the caret, and wraps round in both directions", () => {
  const { search, cells } = searching({ text: "x" }, "x", "", "x + x");
  search.startAt(cells.all.value[2], 1);
  const visited = [1, 1, -1, -1].map((by) => {
    search.step(by);
    return search.index.value;
  });
  expect(visited).toEqual([0, 1, 0, 2]);
});

test("Replace goes on past what it put in, and sees the text round a match", () => {
  const { search, texts } = searching({ text: "(?<=\\.)a", isRegex: true }, "a.a\r\nb.a", "c.a");
  for (const _ of [1, 2, 3]) search.replaceCurrent("a.a");
  expect(texts()).toEqual(["a.a.a\nb.a.a", "c.a.a"]);
});

test("Replace all has no limit, and undoing it spares a cell that was edited since", () => {
  const many = "x".repeat(10_001);
  const { search, cells, texts } = searching({ text: "x" }, many, "x", "z");
  expect(search.replaceAll("y")).toEqual({ matches: 10_002, cells: 2 });
  cells.all.value[1].setSource("y = 1");
  expect(search.undo()).toBe(1);
  expect(texts()).toEqual([many, "y = 1", "z"]);
});

test("a wrong regular expression is named, and replaces nothing", () => {
  const { search } = searching({ text: "a)(b", isRegex: true, isWholeWord: true }, "ab");
  expect(search.problem.value).toBe("This is not a regular expression: Unmatched ')'");
  expect(search.replaceAll("x").matches).toBe(0);
});
