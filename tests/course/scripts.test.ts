import { expect, test } from "vitest";
import { evaluate, sharedSandbox } from "../support/sandbox.js";

const { context } = await sharedSandbox();

test("a script runs as __main__ beside its modules, waits for its threads, and leaves its variables", async () => {
  const python = await context();
  await python.files.write("week 1/helper.py", "NAME = 'helper'");
  const code = `import helper, os, sys, threading, time
print(__name__, __file__, sys.argv, os.getcwd(), helper.NAME)
if ${"Suspending" in WebAssembly ? "True" : "False"}:
    threading.Thread(target=lambda: (time.sleep(0.3), print("late"))).start()
else:
    print("late")
total = 3
total`;
  expect(await python.run(code, { script: "week 1/a.py", folder: "week 1" })).toMatchObject({
    stdout: "__main__ /workspace/week 1/a.py ['a.py'] /workspace/week 1 helper\nlate\n",
    result: null,
  });
  expect(await evaluate(python, "total")).toBe("3");
});

test("a script's traceback names only its file, and it has none of a notebook's syntax", async () => {
  const python = await context();
  const { error } = await python.run("x = 1\nx / 0", { script: "a.py" });
  expect(error.traceback).toMatch(/^Traceback.*\n {2}File "\/workspace\/a.py", line 2, in <module>\n {4}x \/ 0\n/);
  for (const code of ["%pwd", "await x"]) {
    expect((await python.run(code, { script: "a.py" })).error.name).toBe("SyntaxError");
  }
  await expect(python.run("", { script: "../a.py" })).rejects.toThrow("../a.py");
});

test.for([
  ["python", 'print("old"); print("\\033[2J\\033[Hnew")'],
  ["python", 'print("old\\033[H\\033[Jnew")'],
  ["python", 'print("old\\033cnew")'],
  ["python", 'import os; print("old"); os.system("clear"); print("new")'],
  ["javascript", 'console.log("old\\x1b[2Jnew")'],
])("clearing the screen clears the outputs, and not stdout: %s %s", async ([language, code], { skip }) => {
  skip(code.includes("system") && !("Suspending" in WebAssembly));
  const { outputs, stdout } = await (await context(language)).run(code);
  expect(outputs).toEqual([expect.objectContaining({ text: expect.stringMatching(/^[^o]*new\n$/) })]);
  expect(stdout).toMatch(/old.*new/s);
});
