import { expect, test } from "vitest";
import { evaluate, sharedSandbox } from "../support/sandbox.js";

const { context } = await sharedSandbox();

const typing = (...lines) => ({ onInput: () => lines.shift() ?? null });

test("the debugger is answered through onInput, and keeps to the user's frames and cell", async () => {
  const python = await context();
  const code = "def g(x):\n    breakpoint()\n    return x\ng(3)";
  const continued = await python.run(code, typing("where", "x = 4", "p x * 11", "c"));
  expect(continued).toMatchObject({ result: "4", stderr: "" });
  expect(continued.stdout).toContain("44\n");
  expect(continued.stdout.match(/^[> ] \S+\(\d+\)|<cell \d>\(\d\)/gm)).toEqual([
    "<cell 1>(2)",
    "<cell 1>(4)",
    "<cell 1>(2)",
  ]);

  const stepped = await python.run("import pdb\npdb.set_trace()\nprint(6 * 7)", typing(...Array(20).fill("step")));
  expect(stepped.success, stepped.stderr).toBe(true);
  expect(stepped.stdout).not.toContain(".py");
  expect(await python.run("1")).toMatchObject({ result: "1", stdout: "" });

  expect((await python.run("g(1)", typing("q"))).error.name).toBe("BdbQuit");
  await python.run("def h(y): return 1 / y\nh(0)");
  expect((await python.run("%debug", typing("p y + 123", "q"))).stdout).toContain("123\n");
  expect((await python.run("%debug h(5)", typing("step", "args", "c"))).stdout).toContain("y = 5");

  const onInput = () => new Promise(() => python.interrupt());
  expect(await python.run("g(1)", { onInput })).toMatchObject({ abortReason: "interrupt" });
  expect(await evaluate(python, "g(2)", typing("c"))).toBe("2");
});
