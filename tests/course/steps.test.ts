import { afterAll, expect, test } from "vitest";
import { userEvent } from "vitest/browser";
import { evaluate, sharedSandbox } from "../support/sandbox.js";
import { addCell, partOf, slot } from "./cells.js";

const { sandbox } = await sharedSandbox();
const python = await sandbox.createContext({ name: "steps" });
afterAll(() => python.stop());

const recordIn = (outputs) => outputs.map(({ data }) => data?.["application/vnd.sandtab.steps+json"]).find(Boolean);

/** Each step as one line of text. */
async function stepsOf(code, options) {
  const { steps, frames, variables, printed } = recordIn((await python.run(code, { steps: true, ...options })).outputs);
  const variable = (at) => variables[at].filter(Boolean).join("=");
  const frame = (at) =>
    [`${frames[at][0].replace("<module>", "")}:${frames[at][2]}`, ...frames[at][3].map(variable)].join(" ");
  return steps.map((it) =>
    [it.event, it.text, ...it.frames.map(frame), printed.slice(0, it.printed)].filter(Boolean).join(" | "),
  );
}

test("a run is recorded with its calls, variables, input and output", async () => {
  await evaluate(python, "unrelated = 1");
  expect(
    await stepsOf("def twice(n):\n    return 2 * n\nx = int(input('? '))\nprint(twice(x))", { stdin: ["4"] }),
  ).toEqual([
    "line | :1",
    "line | :3 twice=function twice",
    "line | :4 twice=function twice x=4 | ? 4\n",
    "line | :4 twice=function twice x=4 | twice:2 n=4 | ? 4\n",
    "return | 8 | :4 twice=function twice x=4 | twice:2 n=4 | ? 4\n",
    "end | :0 twice=function twice x=4 | ? 4\n8\n",
  ]);
  expect(await evaluate(python, "import sys\ntype(sys.stdout).__name__, input.__name__")).toBe(
    "('TextIOWrapper', 'input')",
  );
});

test("a step keeps the values that it had, points out shared objects, and calls none of the user's code", async () => {
  const steps = await stepsOf(`class P:
    def __repr__(self): raise SystemExit
a = [P()]
b = a
for i in range(2): a[0].v = i
{}[i]`);
  expect(steps.slice(3)).toEqual([
    "line | :3 P=class P",
    "line | :4 P=class P a=[P()]",
    "line | :5 P=class P a=[P()] b=[P()]=a",
    "line | :5 P=class P a=[P(v=0)] b=[P(v=0)]=a i=0",
    "line | :5 P=class P a=[P(v=1)] b=[P(v=1)]=a i=1",
    "line | :6 P=class P a=[P(v=1)] b=[P(v=1)]=a i=1",
    "raise | KeyError: 1 | :6 P=class P a=[P(v=1)] b=[P(v=1)]=a i=1",
    "end | KeyError: 1 | :0 P=class P a=[P(v=1)] b=[P(v=1)]=a i=1",
  ]);
});

test("it follows a script into its modules, a cell past an await, and a turtle's drawing", async () => {
  await python.files.write("shapes.py", "import turtle\ndef side(): turtle.forward(9)");
  const { outputs } = await python.run("import shapes\nshapes.side()\nshapes.side()", { script: "a.py", steps: true });
  const { sources, drawings } = recordIn(outputs);
  expect([Object.keys(sources), drawings.length]).toEqual([["/workspace/a.py", "/workspace/shapes.py"], 2]);
  expect(await stepsOf("import asyncio\nawait asyncio.sleep(0.01)\nlate = 1")).toContain("line | :3");
});

test("an endless loop shows its first 1,000 steps while it runs, and deep recursion its ends", async () => {
  const stop = new AbortController();
  const onOutput = (output) => recordIn([output]) && stop.abort();
  const looped = await python.run("while True: pass", { steps: true, signal: stop.signal, onOutput });
  expect(recordIn(looped.outputs)).toMatchObject({ isCut: true, steps: { length: 1000 } });
  const deep = await python.run("def f(n): return n and f(n - 1)\nf(900) + 7", { steps: true });
  expect(deep.result).toBe("7");
  expect(recordIn(deep.outputs).steps[900]).toMatchObject({ frames: { length: 20 }, hidden: 880 });
});

test("an exercise is stepped through by keyboard, both ways, and a traceback leads to a numbered line", async () => {
  const cell = addCell("n = 1\nprint(n)\nn = n / 0", slot("check", "pass"));
  const find = (selector) => cell.shadowRoot.querySelector(selector);
  const shown = () =>
    [".sandtab-steps > p", "[aria-current]", "table", ".sandtab-printed pre"].map((it) => find(it)?.textContent);
  partOf(cell, "step").click();
  await expect.poll(() => cell.shadowRoot.activeElement?.textContent).toBe("Next");
  await expect.poll(() => partOf(cell, "status").textContent).toBe("Failed");
  await userEvent.keyboard("{Enter}{ArrowRight}");
  expect(shown()).toEqual(["Step 3 of 5. Line 3 is next.", "n = n / 0", "Global variablesn1", "1\n"]);
  await userEvent.keyboard("{ArrowLeft}");
  expect(shown()).toEqual(["Step 2 of 5. Line 2 is next.", "print(n)", "Global variablesn1", ""]);

  expect(partOf(cell, "editor").dataset.lines).toBe("1\n2\n3");
  find(".sandtab-error button").click();
  await userEvent.keyboard(".5");
  expect(cell.code).toBe("n = 1\nprint(n)\nn = n / 0.5");
});
