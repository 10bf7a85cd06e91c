import { afterAll, expect, test } from "vitest";
import { evaluate, openSandbox } from "../../support/sandbox.js";

const sandbox = await openSandbox({}, afterAll);
const python = await sandbox.createContext({ name: "introspect" });
await sandbox.files().write("data/sales.csv", "");
await sandbox.files().write("my_module.py", "");
await evaluate(
  python,
  `
import collections, dataclasses, os
touched = []
class Beam:
    def __init__(self): self.span = "long"
    @property
    def stress(self): touched.append("stress"); return "high"
    def __getattr__(self, name): touched.append(name); raise AttributeError(name)
    def solve(self, load, *, steps=1): touched.append("solve")
    def __call__(self, stride): ...
    def __repr__(self): raise ValueError
beam = Beam()
rows = {"first name": [beam], "age": 3}
𠀀size = 1
_private = 1`,
);

test.each([
  ["row", "row", ["rows:variable"]],
  ["x = 1\nBe", "Be", ["Beam:class"]],
  ["whi", "whi", ["while:keyword"]],
  ["beam.", "", ["solve:function", "span:property", "stress:property"]],
  ["beam.span.upp", "upp", ["upper:function"]],
  ["print(os.path.isd", "isd", ["isdevdrive:function", "isdir:function"]],
  ["rows['first name'][0].sp", "sp", ["span:property"]],
  ["'a'.zf", "zf", ["zfill:function"]],
  ['rows["fi', "fi", ["first name:key"]],
  ["beam.solve(1, ste", "ste", ["steps=:parameter"]],
  ["f'{beam.sp", "sp", ["span:property"]],
  ["open('data/sa", "sa", ["sales.csv:file"]],
  ["import my_m", "my_m", ["my_module:module"]],
  ["from collections import Ord", "Ord", ["OrderedDict:class"]],
  ["%time", "time", ["time:keyword", "timeit:keyword"]],
  ["'😀'; 𠀀s", "𠀀s", ["𠀀size:variable"]],
  ["beam.stress.upp", "upp", []],
  ["beam.solve(1).re", "re", []],
  ["beam(stri", "stri", []],
  ["beam.missing.a", "a", []],
  ["x  # bea", "", []],
])("completes %j, running none of the user's code", async (before, typed, expected) => {
  const { start, matches } = await python.complete(`${before})\nrest`, before.length);
  expect(matches.map(({ text, kind }) => `${text}:${kind}`)).toEqual(expected);
  expect(start).toBe(before.length - typed.length);
  expect(await evaluate(python, "touched")).toBe("[]");
});

test("lists variables, with short previews of huge, circular and broken values", async () => {
  await evaluate(
    python,
    `
class Counted:
    count = 0
    def __repr__(self): Counted.count += 1; return "c"
many = [Counted()] * 1_000_000
boxed = dataclasses.make_dataclass("Box", ["items"])(collections.deque(many))
text = "x" * 10_000_000
big = 1 << 100_000
loop = {"one": (1,)}
loop["self"] = loop`,
  );
  const variables = Object.fromEntries((await python.variables()).map(({ name, ...rest }) => [name, rest]));
  expect(variables).toMatchObject({
    beam: { type: "Beam", preview: "<Beam: its repr raised ValueError>" },
    big: { type: "int", preview: "<int of 100,001 bits>" },
    boxed: { type: "Box", preview: expect.stringMatching(/^Box\(items=deque\(\[c, c, .*…$/) },
    loop: { type: "dict", preview: "{'one': (1,), 'self': ...}" },
    text: { type: "str", preview: `'${"x".repeat(118)}…` },
  });
  expect(Object.keys(variables).filter((name) => /^(_|os$|display$)/.test(name))).toEqual([]);
  expect(await evaluate(python, "Counted.count < 100, touched")).toBe("(True, [])");
});
