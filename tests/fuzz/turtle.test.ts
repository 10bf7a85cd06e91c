// Takes the same generated walks with our turtle, and with the TNavigator of this machine's CPython.

import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { loadPyodide } from "pyodide";
import { expect, test } from "vitest";
import { bundlePythonPart } from "../../scripts/vite/python-parts.js";

const PYTHON = process.env.SANDTAB_REFERENCE_PYTHON ?? "python3";
const numRuns = Number(process.env.SANDTAB_FUZZ_RUNS ?? 200);

const number = fc.oneof(fc.integer({ min: -720, max: 720 }), fc.double({ min: -500, max: 500, noNaN: true }));
const call = (names, ...args) => fc.tuple(fc.constantFrom(...names), ...args);
const move = fc.oneof(
  call(["forward", "back", "left", "right", "setheading", "setx", "sety", "circle"], number),
  call(["goto", "distance"], number, number),
  call(["circle"], number, fc.integer({ min: -400, max: 400 }), fc.option(fc.integer({ min: 1, max: 9 }))),
  call(["home", "radians", "degrees"]),
  call(["degrees"], fc.constantFrom(400, 12)),
);
const walk = fc.tuple(fc.constantFrom("standard", "logo"), fc.array(move, { maxLength: 30, size: "max" }));
const walks = fc.sample(walk, { numRuns, seed: Number(process.env.SANDTAB_FUZZ_SEED ?? 1) });

/** Each position and direction on the way. A heading of 0 and one of almost 360 are the same direction. */
const program = (setUp) => `import json, math, sys
from unittest import mock
${setUp}
def places(mode, moves):
    walker = new_walker(mode)
    for name, *arguments in moves:
        answer = getattr(walker, name)(*arguments) or 0
        turn = walker.heading() / walker._fullcircle * math.tau
        yield [*walker.pos(), math.cos(turn), math.sin(turn), answer if name == "distance" else 0]
answers = json.dumps([list(places(*it)) for it in json.loads(${JSON.stringify(JSON.stringify(walks))})])
`;

test("positions and headings are CPython's", async () => {
  const pyodide = await loadPyodide();
  pyodide.FS.mkdir("turtles");
  for (const [name, text] of Object.entries(JSON.parse(bundlePythonPart("python-turtles").source))) {
    pyodide.FS.writeFile(`turtles/${name}`, text);
  }
  const ours = pyodide.runPython(
    `${program(`
for name in ("_sandtab", "_sandtab.event_loop", "_sandtab_js"): sys.modules[name] = mock.Mock()
import importlib.util, os, turtles
os.environ["SANDTAB_TURTLE"] = "instant"
turtle = importlib.util.module_from_spec(turtles.spec())
turtle.__loader__.exec_module(turtle)
def new_walker(mode):
    turtle.clearscreen()
    turtle.mode(mode)
    return turtle.Turtle()`)}answers`,
  );
  const input = `${program(`
sys.modules["tkinter"] = mock.Mock(**{name: type(name, (), {}) for name in ("Canvas", "Frame", "Tk")})
from turtle import TNavigator as new_walker`)}print(answers)`;
  const theirs = execFileSync(PYTHON, { input, maxBuffer: 2 ** 28 });

  const [a, b] = [ours, theirs].map((text) => JSON.parse(text).flat(2));
  expect(a.length).toBeGreaterThan(20 * numRuns);
  expect(a.length).toBe(b.length);
  expect(a.filter((value, at) => !(Math.abs(value - b[at]) < 1e-6))).toEqual([]);
});
