import { expect, test } from "vitest";
import { release } from "../../support/index-projects.js";
import { testIndex } from "../../support/package-index.js";
import { evaluate, openSandbox } from "../../support/sandbox.js";

const FREEZE = "%pip freeze";
const frozen = async (python) => (await python.run(FREEZE)).stdout.trim().split("\n").join(" ");

test("what comes from an index is pinned, and outlives restart, fork and reload with the index down", async () => {
  const index = testIndex("html");
  const options = { indexes: { pypi: index.url } };
  const sandbox = await openSandbox(options);
  const python = await sandbox.createContext({ name: "pinned", packages: ["legacy"] });
  const own = release("own", "0.1", ["tiny-lazy"]);
  await python.files.write(own.fileName, own.bytes);
  const installed = await python.run(`%pip install "app>=1" ${own.fileName}\nimport app, slugify\napp.VERSION`);
  expect(installed, installed.stderr).toMatchObject({ result: "'1.0'", stdout: expect.stringContaining("app-1.0") });
  await python.files.remove(own.fileName);
  const all = "app==1.0 legacy==1.0 own==0.1 python-slugify==1.0 shared==1.0 speedup==1.0 tiny-lazy==1.0";

  const { error } = await python.run("%pip install tiny app==2.0");
  expect(error).toMatchObject({ name: "PackageError", message: expect.stringMatching(/legacy 1\.0 needs shared<2/) });
  expect(await frozen(python)).toBe(all);
  const { pins } = await python.info();
  expect(pins).toContainEqual({ name: "app", version: "1.0", sha256: expect.stringMatching(/^[\da-f]{64}$/) });

  const asked = await index.requests();
  expect(asked.filter(({ cookie, referer }) => cookie || referer)).toEqual([]);
  await using second = await sandbox.createContext({ name: "second", packages: ["legacy", "app>=1"] });
  expect(await frozen(second)).toBe("app==1.0 legacy==1.0 shared==1.0");
  expect(await index.requests()).toEqual(asked);

  await index.setDown(true);
  expect((await python.run("%pip install native")).error.message).toMatch(/native: it is down/);
  const fork = await python.fork();
  await sandbox.close();
  const again = await openSandbox({ ...options, name: sandbox.testName });
  const copy = await again.getContext(fork.id);
  expect(await evaluate(copy, "import own, shared\napp.VERSION, own.VERSION")).toBe("('1.0', '0.1')");
  await copy.restart();
  expect(await frozen(copy)).toBe(all);
  expect((await copy.info()).pins).toEqual(pins);
});

test("allow narrows guest code and not the page, and an index without CORS is named as that", async () => {
  const index = testIndex();
  const sandbox = await openSandbox({
    indexes: { pypi: index.url, allow: ["Legacy"] },
    preload: { packages: ["shared<2"] },
  });
  const python = await sandbox.createContext({ name: "narrow" });
  expect(await evaluate(python, "%pip install -q legacy\nimport sys, tiny\n'shared' in sys.modules")).toBe("True");
  expect((await python.run("import slugify")).error.message).toMatch(/python-slugify is not among those/);
  expect((await python.run("import speedup")).error.message).toMatch(/%pip install speedup/);
  expect(JSON.stringify(await index.requests())).not.toMatch(/slugify|speedup/);
  await python.install(["speedup"]);
  await expect(python.install(["absent"])).rejects.toThrow(/There is no package absent/);

  const closed = await openSandbox({ indexes: { pypi: testIndex("closed").url } });
  await expect(closed.prefetch(["app"])).rejects.toThrow(/refuses this page by CORS/);
  await expect(openSandbox({ indexes: { pypi: "http://ada:secret@127.0.0.1/" } })).rejects.toThrow(/no credentials/);
});
