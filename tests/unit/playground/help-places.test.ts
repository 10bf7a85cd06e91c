import { expect, test } from "vitest";
import { activeParameter, callAt, chainAt } from "../../../src/app/editor/help/places.js";

const at = (find, marked, language) => find(marked.replace("|", ""), marked.indexOf("|"), language);

test.each([
  ["python", "np.sum(|", "np.sum 0"],
  ["python", "f(g(1, 2), [3, 4], ',)', |)", "f 3"],
  ["python", "f(1,  # a, (\n  axis=[1, |", "f 1 axis"],
  ["python", "f(a == |", "f 0"],
  ["python", "f((1, |", "f 0"],
  ["python", "rows[0].get('a, |", "rows[0].get 0"],
  ["python", "', '.join(|", "', '.join 0"],
  ["python", "f(7 // 2, |", "f 1"],
  ["python", "f(df.head().sum(|", undefined],
  ["python", "def f(|", undefined],
  ["python", "f(1)|", undefined],
  ["javascript", "a?.b(`(,`, /* , */ { c: 1, |", "a?.b 1"],
  ["javascript", "f(...g(|", "g 0"],
  ["javascript", "each(() => { |", undefined],
])("finds the call in %s %j", (language, code, expected) => {
  const call = at(callAt, code, language);
  expect(call && [call.callee, call.index, call.keyword ?? []].flat().join(" ")).toBe(expected);
});

test.each([
  ["x = os.pa|th.join", "os.path"],
  ["größe|", "größe"],
  ["f().re|al", undefined],
  ["'le|n'", undefined],
  ["# le|n", undefined],
  ["1|2", undefined],
])("finds the name in %j", (code, expected) => {
  expect(at(chainAt, code, "python")?.text).toBe(expected);
});

test("matches an argument to its parameter", () => {
  const parameters = ["a", "/", "b: int = 1", "*rest", "key=None", "**more"];
  const calls = [{ index: 1 }, { index: 5 }, { index: 0, keyword: "key" }, { index: 0, keyword: "other" }];
  expect(calls.map((call) => activeParameter(parameters, call))).toEqual([2, 3, 4, 5]);
  expect(activeParameter(["a", "*", "b"], { index: 1 })).toBe(-1);
});
