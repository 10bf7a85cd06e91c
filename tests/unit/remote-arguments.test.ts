import fc from "fast-check";
import { expect, test } from "vitest";
import { pack, packedSchema, unpack } from "../../src/remote/stand-ins.js";

const cross = (value, signal) => unpack(packedSchema.parse(structuredClone(pack(value).packed)), signal);

test("whatever can be cloned arrives as a clone would", () => {
  const kinds = { withBigInt: true, withDate: true, withMap: true, withSet: true, withSparseArray: true };
  fc.assert(
    fc.property(fc.anything({ ...kinds, withTypedArray: true, withNullPrototype: true }), (value) => {
      expect(cross(value)).toEqual(structuredClone(value));
    }),
    { seed: 1, numRuns: 500 },
  );
});

test("what cannot be cloned arrives as something of its kind", () => {
  class Point {
    x = 1;
  }
  const here = new AbortController().signal;
  const there = new AbortController().signal;
  const value = { call() {}, list: [Symbol("s"), Promise.resolve(), new Point()], signal: here };
  const { call, list, signal } = cross(value, there);
  expect(call).toBeTypeOf("function");
  expect(list[0]).toBeTypeOf("symbol");
  expect(list.slice(1).map((it) => it.constructor.name)).toEqual(["Promise", "Point"]);
  expect(list[2].x).toBe(1);
  expect(signal).toBe(there);
  expect(pack(value).signal).toBe(here);
});

test("a cycle stays a cycle, and __proto__ stays a key", () => {
  const value = JSON.parse('{ "__proto__": { "polluted": true } }');
  value.self = value;
  const copy = cross(value);
  expect(copy.self).toBe(copy);
  expect(Object.keys(copy)).toEqual(["__proto__", "self"]);
  expect(copy.polluted).toBeUndefined();
});
