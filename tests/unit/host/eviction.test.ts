import { expect, test } from "vitest";
import { planEviction } from "../../../src/storage/eviction.js";

const stored = [
  { key: "wasm", size: 9, holdsVariables: false },
  { key: "wheel", size: 3, holdsVariables: false },
  { key: "old", size: 10, holdsVariables: true },
  { key: "new", size: 10, holdsVariables: true },
];

test.each([
  ["a small write takes downloads alone", 2, Infinity, "wasm | wheel"],
  ["downloads are tried before variables that might also be needed", 13, Infinity, "wasm | wheel | old"],
  ["space that is known to be free spares the variables", 20, 10, "wasm wheel"],
  ["a site over its quota must free the excess too", 1, -25, "wasm wheel | old new"],
  ["nothing goes for a write that cannot be made to fit", 40, Infinity, ""],
])("%s", (_, bytes, freeBytes, steps) => {
  const keys = planEviction(stored, bytes, freeBytes).map((step) => step.map(({ key }) => key).join(" "));
  expect(keys.join(" | ")).toBe(steps);
});
