import { afterAll, describe, expect, test } from "vitest";
import { evaluate, openSandbox } from "../../support/sandbox.js";

const sandbox = await openSandbox({}, afterAll);

/** As `type(parameters) -> returns: first line of the documentation`. */
async function summary(context, expression) {
  const help = await context.help(expression);
  if (!help) return help;
  const call = help.call
    ? `(${help.call.parameters.join(", ")})${help.call.returns && ` -> ${help.call.returns}`}`
    : "";
  return `${help.type}${call}: ${help.documentation.split("\n")[0]}`;
}

describe("Python", async () => {
  const context = await sandbox.createContext({ name: "help" });
  await evaluate(
    context,
    `
import dataclasses, functools, json
touched = []
class Meta(type):
    def __getattr__(cls, name): touched.append(name); raise AttributeError(name)
class Spy(metaclass=Meta):
    "Watches."
    def __init__(self, depth=2): pass
    def __getattribute__(self, name): touched.append(name); return object.__getattribute__(self, name)
    def __repr__(self): touched.append("repr"); return "spy"
    def __bool__(self): touched.append("bool"); return True
    def __call__(self, stride): ...
    @property
    def stress(self):
        "In pascals."
        touched.append("stress")
    def solve(self, load: float, *, steps=1): "Solves it."
    @classmethod
    def make(cls, size): ...
    @staticmethod
    def plain(size): ...
spy = Spy()
def area(w: touched.append("annotation"), /, h: list[int] = (1, 2), *more, by=spy, **rest) -> float:
    """The area.

    In square metres."""
@functools.cache
def cached(n): "Kept."
half = functools.partial(cached, 1)
@dataclasses.dataclass
class Point:
    "A point."
    x: int = 0
class Child(Spy): pass
rows = {"a": [spy]}
count = 5
touched.clear()`,
  );

  test.each([
    [
      "area",
      "function(w: touched.append('annotation'), /, h: list[int] = (1, 2), *more, by=…, **rest) -> float: The area.",
    ],
    ["Spy", "Meta(depth=2): Watches."],
    ["Child", "Meta(depth=2): "],
    ["spy", "Spy(stride): Watches."],
    ["rows['a'][0].solve", "method(load: float, *, steps=1): Solves it."],
    ["Spy.solve", "function(self, load: float, *, steps=1): Solves it."],
    ["spy.make", "method(size): "],
    ["spy.plain", "function(size): "],
    ["spy.stress", "property: In pascals."],
    ["cached", "_lru_cache_wrapper(n): Kept."],
    ["half", expect.stringMatching(/^partial\(\): /)],
    ["Point", "type(x=0): A point."],
    ["spy.__sizeof__", expect.stringContaining("(): Size of object")],
    ["count", "int: 5"],
    ["len", "builtin_function_or_method(obj, /): Return the number of items in a container."],
    ["'a'.split", expect.stringContaining("(sep=None, maxsplit=-1): Return a list")],
    ["range", expect.stringMatching(/^type\(…\): range\(stop\)/)],
    ["json", expect.stringMatching(/^module: JSON/)],
    ...["spy.stress.real", "spy.missing", "Spy.missing", "spy.solve(1)", "rows['b']", "nobody", "1 +", ""].map((it) => [
      it,
      null,
    ]),
  ])("describes %j, running none of the user's code", async (expression, expected) => {
    await evaluate(context, "touched.clear()");
    expect(await summary(context, expression)).toEqual(expected);
    expect(await evaluate(context, "touched")).toBe("[]");
  });
});

describe("JavaScript", async () => {
  const context = await sandbox.createContext({ name: "help", language: "javascript" });
  await evaluate(
    context,
    `
const touched = [];
/**
 * The area.
 * @param w In metres.
 */
function area(w, h = touched.push("default"), ...more) { for (;;); }
/** Doubles. */
const twice = async (n) => n * 2;
const bare = ({ a, b }) => a;
/** A beam. */
class Beam {
  #load;
  constructor(span) {}
  get stress() { touched.push("stress"); return area; }
  /** Solves it. */
  solve(load) { return this.#load; }
}
class Child extends Beam {}
const rows = { a: [new Beam()] };
const trap = new Proxy(area, new Proxy({}, { get: (_, name) => void touched.push(name) }));
const count = 5;
touched.length = 0;`,
  );

  test.each([
    ["area", 'function(w, h = touched.push("default"), ...more): The area.'],
    ["twice", "function(n): Doubles."],
    ["bare", "function({ a, b }): "],
    ["Beam", "function(span): A beam."],
    ["Child", "function(span): "],
    ["rows.a[0]?.solve", "function(load): Solves it."],
    ["rows.a[0]", "Beam: "],
    ["Math.max", "function(…): "],
    ["trap", "function(…): "],
    ["count", "number: 5"],
    ...["rows.a[0].stress", "trap.name", "bare(1).twice", "nobody", "1 + count", ""].map((it) => [it, null]),
  ])("describes %j, running none of the user's code", async (expression, expected) => {
    expect(await summary(context, expression)).toEqual(expected);
    expect(await evaluate(context, "touched.length")).toBe("0");
  });
});
