import { expect, test } from "vitest";
import { withFiles } from "../support/node-commands.js";
import { realPackages } from "../support/package-index.js";
import { REAL_BACKENDS } from "../support/python-projects.js";
import { evaluate, sharedSandbox } from "../support/sandbox.js";

const { context } = await sharedSandbox(realPackages());

test.for(Object.entries(REAL_BACKENDS))("pip install -e takes a project that is built by %s", async ([, files]) => {
  const python = await context();
  const edit = "sed -i s/one/two/ $(find p -name __init__.py)";
  const { stdout, stderr } = await python.exec(
    withFiles(files, `pip install -qe 'p[more]'; ${edit}; my-app; pip freeze`),
  );
  expect(stdout.replace(/==.*/g, ""), stderr).toBe("two\n-e /workspace/p\nsix\ntabulate\n");
  expect(await evaluate(python, "import my_app; my_app.WORD")).toBe("'two'");
});

test("setuptools builds an archive of sources, and says when a project needs a compiler", async () => {
  const python = await context();
  const archive = "tar czf app.tar.gz p; pip install -q app.tar.gz; my-app";
  expect(await python.exec(withFiles(REAL_BACKENDS["setup.py"], archive))).toMatchObject({
    stdout: "one\n",
    stderr: "",
  });
  const setup = "from setuptools import *; setup(name='fast', ext_modules=[Extension('fast', ['fast.c'])])";
  const { exitCode, stderr } = await python.exec(withFiles({ "c/setup.py": setup, "c/fast.c": "" }, "pip install ./c"));
  expect([exitCode, stderr]).toEqual([1, expect.stringContaining("needs compiling")]);
});
