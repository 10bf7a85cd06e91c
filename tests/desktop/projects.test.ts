import { describe, expect, test } from "vitest";
import { withFiles } from "../support/node-commands.js";
import { testIndex } from "../support/package-index.js";
import { OWN_BACKEND } from "../support/python-projects.js";
import { evaluate, openSandbox, sharedSandbox } from "../support/sandbox.js";

const indexes = { pypi: testIndex().url };
const { context } = await sharedSandbox({ indexes });

async function withProject(language) {
  const shell = await context(language);
  await shell.exec(withFiles(OWN_BACKEND, ""));
  return shell;
}

async function printed(shell, command) {
  const { stdout, stderr } = await shell.exec(command);
  expect(stderr).toBe("");
  return stdout;
}

describe.each(["python", "javascript"])("in a %s context", (language) => {
  test("a project is installed in an environment with its extras and commands, and without what built it", async () => {
    const shell = await withProject(language);
    await printed(
      shell,
      "cd p; python -m venv .venv && . .venv/bin/activate && python -I -m pip install -U pip tiny-dep && pip install '.[more]'",
    );
    const later =
      "sed -i s/one/two/ src/own.py; which python own; .venv/bin/own; echo $?; pip freeze; deactivate; echo $PATH; ls /tmp";
    expect(await printed(shell, later)).toBe(`/workspace/p/.venv/bin/python
/workspace/p/.venv/bin/own
one
3
own @ file:///workspace/p
tiny-dep==1.0
tiny-lazy==1.0
/usr/local/bin:/usr/bin:/bin
`);
  });

  test("a stop ends a build, and nothing is installed", async () => {
    const shell = await withProject(language);
    await shell.exec(`FIRST='open("begun", "w").close()\nwhile True: pass' pip install ./p &`);
    const stop = "until [ -e p/begun ]; do sleep 0.1; done; kill $!; wait; pgrep -c python; pip freeze";
    expect((await shell.exec(stop)).stdout).toBe("0\n");
  });
});

test("an editable project follows its files through a reload and a restart, until it is uninstalled", async () => {
  const first = await openSandbox({ indexes });
  const made = await first.createContext({ name: "editable" });
  await made.exec(withFiles({ ...OWN_BACKEND, "requirements.txt": "-e p" }, ""));
  expect(await evaluate(made, "%pip install -r requirements.txt\nimport own; own.WORD")).toBe("'one'");
  await first.close();

  const python = await (await openSandbox({ name: first.testName, indexes })).getContext(made.id);
  expect(await printed(python, "sed -i s/one/two/ p/src/own.py; own; pip freeze")).toBe(
    "two\n-e /workspace/p\ntiny-dep==1.0\n",
  );
  await python.restart();
  expect(await evaluate(python, "import own; own.WORD")).toBe("'two'");
  const gone = "%pip uninstall -y own\nimport sys; '/workspace/p/src' in sys.path";
  expect(await evaluate(python, gone)).toBe("False");
});

test("what cannot be built says why, and installs nothing", async () => {
  const shell = await withProject("python");
  for (const [command, cause] of [
    ["pip install tiny ./absent", "There is no folder or archive ./absent"],
    ["pip install tiny p/src", "neither pyproject.toml nor setup.py"],
    ["pip install -e git+https://host.test/a", "-e takes a project's folder"],
    ["FIRST=1/0 pip install tiny ./p", "ZeroDivisionError"],
    ["sed -i s/speedup/native/ p/pyproject.toml; pip install ./p", "Its build needs native"],
  ]) {
    const { stdout, stderr } = await shell.exec(`${command}; echo $?; pip freeze`);
    expect.soft([stdout, stderr]).toEqual(["1\n", expect.stringContaining(cause)]);
  }
});
