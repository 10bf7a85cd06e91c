import { expect, test } from "vitest";
import { checkAnswers } from "../../src/protocol/forms.js";
import { ambiguityOf, parseNumber } from "../../src/render/number-text.js";

const check = (field, given) => {
  const { answers, problems } = checkAnswers({ title: "", fields: [{ name: "a", label: "A", ...field }] }, given);
  return problems.size > 0 ? [...problems].flat().join(" ") : answers;
};

test.each([
  [{ type: "number", default: 2 }, {}, { a: 2 }],
  [{ type: "number", default: 2 }, { a: 0 }, { a: 0 }],
  [{ type: "number" }, {}, { a: null }],
  [{ type: "number", default: 2 }, { a: null }, { a: 2 }],
  [{ type: "number", default: 2, required: true }, {}, { a: 2 }],
  [{ type: "number", default: 2, required: true }, { a: null }, "a is required"],
  [{ type: "number", step: 0.1 }, { a: 0.1 * 3 }, { a: 0.1 * 3 }],
  [{ type: "number", step: 2, min: 1 }, { a: 4 }, "a must go in steps of 2 from 1"],
  [{ type: "number" }, { a: "3" }, "a must be a number"],
  [{ type: "number", max: 1 }, { a: 2 }, "a must be at most 1"],
  [{ type: "text", required: true }, { a: "  " }, "a is required"],
  [{ type: "checkbox", default: true }, { a: false }, { a: false }],
  [{ type: "select", options: ["x"] }, { a: "y" }, "a must be one of: x"],
  [{ type: "multiselect", options: ["x"] }, {}, { a: [] }],
  [{ type: "text" }, { b: "" }, "b is not a field of this form"],
  [{ type: "text", name: "toString" }, {}, { toString: "" }],
])("%j given %j", (field, given, expected) => {
  expect(check(field, given)).toEqual(expected);
});

test("a typed number is read as it was meant, or not at all", () => {
  const meant = {
    "7,5": 7.5,
    " -0,125 ": -0.125,
    "−3": -3,
    "1.500": 1.5,
    ",5": 0.5,
    "2,5e3": 2500,
    "1234,567": 1234.567,
  };
  for (const [text, number] of Object.entries(meant)) expect(parseNumber(text), text).toBe(number);
  for (const text of ["1,500", "1,000.5", "1.000,5", "1 000", "7 m", "0x10", "10²", "-", "Infinity"])
    expect(parseNumber(text), text).toBeNaN();
  expect([ambiguityOf("1,500"), ambiguityOf("1,50")]).toEqual([
    "could mean 1500 or 1.5: write one of those",
    undefined,
  ]);
});
