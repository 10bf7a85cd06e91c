import { expect, inject, test } from "vitest";
import { buildWheel } from "../../support/build-wheel.js";
import { evaluate, openSandbox, sharedSandbox } from "../../support/sandbox.js";

const { context } = await sharedSandbox();

const INSTALLED = "sorted(d.name for d in __import__('importlib.metadata').metadata.distributions())";

async function upload(python, ...description) {
  const { fileName, bytes } = buildWheel(...description);
  await python.files.write(fileName, bytes);
  return fileName;
}

test("an import fetches a package with its dependencies, data and metadata", async () => {
  const python = await context();
  const code = "import tiny, importlib.resources as r\ntiny.ANSWER, r.files(tiny).joinpath('data.txt').read_text()";
  expect(await evaluate(python, code)).toBe("(42, 'packaged data\\n')");
  expect(await evaluate(python, INSTALLED)).toBe("['tiny', 'tiny-dep']");
  expect(await evaluate(python, "tiny.lazy()")).toBe("'late'");
  expect(await evaluate(python, "import importlib\nimportlib.import_module('othermod').NAME")).toBe("'other'");
});

test("a workspace module can import a package, and can take a package's name", async () => {
  const python = await context();
  await python.files.write("mine.py", "from tiny_dep import VALUE");
  await python.files.write("othermod.py", "NAME = 'local'");
  expect(await evaluate(python, "import mine, othermod\nmine.VALUE, othermod.NAME")).toBe("(41, 'local')");
  expect(await evaluate(python, INSTALLED)).toBe("['tiny-dep']");
});

test("a library's optional imports fetch nothing, and its plain ones do", async () => {
  const python = await context();
  const source = "import tiny_dep\ntry:\n    import tiny_lazy\nexcept ImportError:\n    tiny_lazy = None\n";
  await python.install([await upload(python, "picky", { "picky.py": source })]);
  expect(await evaluate(python, "import picky\npicky.tiny_dep.VALUE, picky.tiny_lazy")).toBe("(41, None)");
});

test("one package that fails does not keep another in the cell from loading", async () => {
  const python = await context();
  const code =
    "try:\n    import tampered\nexcept ModuleNotFoundError as error:\n    print(error)\nimport tiny_dep\ntiny_dep.VALUE";
  expect(await python.run(code)).toMatchObject({ result: "41", stdout: expect.stringContaining("sha256") });
  expect(await evaluate(python, "import importlib.util\nimportlib.util.find_spec('tampered') is None")).toBe("True");
});

test("a failed download says why, and a later try works", async () => {
  const { origin } = new URL(inject("packagesUrl"));
  const token = crypto.randomUUID();
  const sandbox = await openSandbox({ packagesUrl: `${origin}/flaky/${token}/packages/` });
  const python = await sandbox.createContext({ name: "flaky" });
  await fetch(`${origin}/fault/${token}/down`);
  expect(await evaluate(python, "import mimetypes, pydoc, sqlite3, unittest\n'standard'")).toBe("'standard'");
  const { error } = await python.run("import tiny");
  expect(error).toMatchObject({ name: "ModuleNotFoundError", message: expect.stringMatching(/tiny.*unreachable/) });
  await fetch(`${origin}/fault/${token}/none`);
  expect(await evaluate(python, "import tiny\ntiny.ANSWER")).toBe("42");
});

test("install takes lock names with versions, and says what it cannot do", async () => {
  const python = await context();
  await python.install(["Tiny_Dep >=0.9, <2", "other-name~=1.0", "tiny; sys_platform == 'win32'"]);
  expect(await evaluate(python, INSTALLED)).toBe("['other-name', 'tiny-dep']");
  await python.files.write("cut-1.0-py3-none-any.whl", "PK");
  const refusals = {
    "tiny-dep==2.*": /tiny-dep==2\.\* cannot be had: the version here is 1\.0/,
    "never-built": /never-built is not built for Pyodide/,
    "absent-1.0-py3-none-any.whl": /no wheel absent-1\.0/,
    "cut-1.0-py3-none-any.whl": /not a zip file/,
    "native-1.0-cp314-cp314-win_amd64.whl": /built for win_amd64/,
    "two words": /not a requirement/,
  };
  for (const [requirement, message] of Object.entries(refusals)) {
    await expect(python.install([requirement])).rejects.toThrow(message);
  }
});

test("a wheel brings what it requires here, and replaces its earlier self", async () => {
  const python = await context();
  const requires = ["tiny-dep (>=1)", "never-built; python_version < '3.10'", "tiny-lazy; extra == 'more'"];
  await python.install([await upload(python, "own", { "own.py": "N = 1" }, requires)]);
  expect(await evaluate(python, INSTALLED)).toBe("['own', 'tiny-dep']");
  await python.install(["own[more]"]);
  expect(await evaluate(python, INSTALLED)).toBe("['own', 'tiny-dep', 'tiny-lazy']");
  await python.install([await upload(python, "own", { "own.py": "N = 2" })]);
  expect(await evaluate(python, "import own\nown.N")).toBe("2");
});

test("a wheel given by URL brings what it requires", async () => {
  const python = await context("python", { packages: [`${inject("packagesUrl")}loose-1.0-py3-none-any.whl`] });
  expect(await evaluate(python, INSTALLED)).toBe("['loose', 'tiny-dep']");
});

test("a package can be uninstalled and installed again, also by Pyodide's own loader", async () => {
  const python = await context();
  const gone = "import importlib.util as u, os, site\nos.path.exists(site.getsitepackages()[0] + '/tiny_dep')";
  await python.install(["tiny-dep"]);
  expect((await python.run("%pip uninstall -y tiny_dep")).stdout).toBe("Successfully uninstalled tiny-dep-1.0\n");
  expect(await evaluate(python, gone)).toBe("False");
  await python.restart();
  expect(await evaluate(python, INSTALLED)).toBe("[]");
  const load = "import pyodide_js\nawait pyodide_js.loadPackage(['tiny-dep'])\nlist(pyodide_js.loadedPackages.to_py())";
  expect(await evaluate(python, load)).toBe("['tiny-dep']");
  expect(await evaluate(python, gone)).toBe("True");
});

test("a folder hides no package unless a module is taken from it, and help fetches its topics", async () => {
  const python = await context();
  for (const path of ["tiny/notes.py", "tiny_lazy/data.csv", "othermod/mine.py"])
    await python.files.write(path, "N = 1");
  const code = "import tiny\nfrom othermod import mine\ntiny.ANSWER, tiny.lazy(), mine.N";
  expect(await evaluate(python, code)).toBe("(42, 'late', 1)");
  expect((await python.run("help('for')")).stdout).toContain("It loops.");
  expect((await python.run("import docx")).error.message).toMatch(/in the package python-docx.*indexes\.pypi/);
});
