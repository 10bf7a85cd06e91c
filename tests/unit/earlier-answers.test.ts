import { expect, test } from "vitest";
import { answersToRepeat, answersToTakeOver, draftOf } from "../../src/sessions/earlier-answers.js";

const form = (title, ...fields) => ({
  title,
  fields: fields.map((field) => ({ name: "n", type: "number", label: "Length", unit: "m", ...field })),
});

/** What becomes of `earlier` at the form `ui`: given again, shown, or not used. */
function meet(ui, ...earlier) {
  const session = { ui, earlier: earlier.map(([form, answers]) => ({ form, answers })) };
  const repeated = answersToRepeat(session);
  return repeated ? { repeated } : { shown: draftOf(session) };
}

const a = form("A", {});

test.each([
  ["the same form", a, { repeated: { n: 5 } }],
  ["a new default and a wider range", form("A", { default: 1, max: 9 }), { repeated: { n: 5 } }],
  ["a range that it is now outside", form("A", { default: 1, max: 4 }), { shown: { n: 5 } }],
  ["a new field", form("A", {}, { name: "extra", default: 1 }), { shown: { n: 5 } }],
  ["a new label", form("A", { label: "Width" }), { shown: { n: 5 } }],
  ["a new title", form("A at 6 m", {}), { shown: { n: 5 } }],
  ["a new unit", form("A", { unit: "ft" }), { shown: {} }],
  ["another form with the same field name", form("B", { label: "Width" }), { shown: undefined }],
])("an earlier answer meets %s", (_, ui, expected) => {
  expect(meet(ui, [a, { n: 5 }])).toEqual(expected);
});

test("an answer follows its form when one before it is no longer asked", () => {
  expect(meet(form("B", {}), [a, { n: 1 }], [form("B", {}), { n: 2 }])).toEqual({ repeated: { n: 2 } });
});

test("a field that was left empty does not take a new default unseen", () => {
  expect(meet(form("A", { default: 3 }), [a, { n: null }])).toEqual({ shown: { n: null } });
});

test("answers that were stored without their forms go by their field names", () => {
  expect(meet(a, [null, { other: 1 }], [null, { n: 2 }])).toEqual({ repeated: { n: 2 } });
});

test("revising a revision keeps the answers that it had not reached, and asks only at the new step", () => {
  const session = { inputs: [{ n: 1 }], forms: [a], earlier: [{ form: a, answers: { n: 2 }, mustAsk: true }] };
  const taken = (step) => answersToTakeOver(session, step).map(({ answers, mustAsk }) => [answers.n, Boolean(mustAsk)]);
  expect(taken(0).flat()).toEqual([1, true, 2, false]);
  expect(taken(undefined).flat()).toEqual([1, false, 2, true]);
  expect(() => taken(1)).toThrow("revise.step");
});
