import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { build } from "rolldown";
import { afterAll, beforeEach, expect, onTestFinished, test } from "vitest";
import { loopbackIndex } from "../../scripts/loopback-index.js";
import { serveStatic } from "../../scripts/static-server.js";
import { indexProjects, release } from "../support/index-projects.js";
import { writePackages } from "../support/wheels.js";

const LOCK = "pyodide-lock.json";
const root = mkdtempSync(join(tmpdir(), "sandtab-vendor-"));
afterAll(() => rmSync(root, { recursive: true }));
const cli = join(root, "cli.mjs");
await build({ input: "src/cli/main.ts", platform: "node", output: { file: cli } });

let source: string;
let target: string;
beforeEach(() => {
  const folder = mkdtempSync(join(root, "case-"));
  source = join(folder, "the source");
  target = join(folder, "public", "packages");
  writePackages(source);
});

function sandtab(...args) {
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      [cli, ...args],
      { env: { ...process.env, SANDTAB_PYPI: "off", SANDTAB_NPM: "off" } },
      (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr }),
    );
  });
}
const vendor = (names, from = source) => sandtab("vendor", target, ...names, "--from", from);
const lockOf = (folder) => JSON.parse(readFileSync(join(folder, LOCK), "utf8"));
const contents = () => readdirSync(target).map((name) => [name, readFileSync(join(target, name), "latin1")]);
const failure = (text) => ({ code: 1, stderr: expect.stringContaining(text) });

function editLock(folder, edit) {
  const lock = lockOf(folder);
  edit(lock);
  writeFileSync(join(folder, LOCK), JSON.stringify(lock));
}

test("copies a package with its dependencies, and cuts the lock down to them", async () => {
  expect(await vendor(["Tiny"])).toMatchObject({ code: 0, stdout: expect.stringContaining("+ tiny-dep 1.0") });
  const { info, packages } = lockOf(source);
  expect(lockOf(target)).toEqual({ info, packages: { tiny: packages.tiny, "tiny-dep": packages["tiny-dep"] } });
  expect(readdirSync(target)).toEqual([LOCK, packages.tiny.file_name, packages["tiny-dep"].file_name]);
  expect(readFileSync(join(target, packages.tiny.file_name))).toEqual(
    readFileSync(join(source, packages.tiny.file_name)),
  );
});

test("copies from a URL, and says what a server refused", async () => {
  const server = await serveStatic({ "/full/": source });
  onTestFinished(server.close);
  expect((await vendor(["tiny"], `${server.origin}/full`)).code).toBe(0);
  expect(Object.keys(lockOf(target).packages)).toEqual(["tiny", "tiny-dep"]);
  expect(await vendor(["tiny"], `${server.origin}/other/`)).toMatchObject(failure("the server answered 404"));
});

test("adds to what the folder has, and copies only what is missing or damaged", async () => {
  await vendor(["tiny", "other_name"]);
  writeFileSync(join(target, "tiny-1.0-py3-none-any.whl"), "damaged");
  writeFileSync(join(target, LOCK), `\ufeff${readFileSync(join(target, LOCK), "utf8").replaceAll("\n", "\r\n")}`);
  const { stdout } = await vendor(["tiny", "tiny-lazy"]);
  expect(stdout.match(/^\+ \S+/gm)).toEqual(["+ tiny", "+ tiny-lazy"]);
  expect(Object.keys(lockOf(target).packages)).toEqual(["other-name", "tiny", "tiny-dep", "tiny-lazy"]);
});

test("changes nothing when a hash is wrong or a name is unknown", async () => {
  await vendor(["tiny-dep"]);
  const before = contents();
  expect(await vendor(["tiny", "tampered"])).toMatchObject(failure("does not have the sha256"));
  expect(await vendor(["tiny", "othermod"])).toMatchObject(failure("othermod (that module is in other-name)"));
  expect(contents()).toEqual(before);
});

test("refuses another ABI, in the source or in the folder", async () => {
  await vendor(["tiny-dep"]);
  for (const folder of [target, source]) {
    editLock(folder, ({ info }) => Object.assign(info, { abi_version: "2024_0" }));
    expect(await vendor(["tiny"])).toMatchObject(failure(`${folder} lists packages for Pyodide ABI 2024_0`));
  }
});

test.each(["../up.whl", "a\\b.whl", "/root.whl", LOCK])("refuses the file name %s", async (name) => {
  editLock(source, ({ packages }) => Object.assign(packages.tiny, { file_name: name }));
  expect(await vendor(["tiny"])).toMatchObject(failure("is not a plain archive name"));
  expect(existsSync(target)).toBe(false);
});

async function withIndex() {
  const server = await serveStatic({}, loopbackIndex(indexProjects));
  onTestFinished(server.close);
  return (...names) => vendor([...names, "--index", `${server.origin}/pypi/simple`]);
}
const versions = () => Object.values(lockOf(target).packages).map(({ name, version }) => `${name} ${version}`);

test("resolves requirements, files and wheels from an index, in step with what the folder has", async () => {
  const vendor = await withIndex();
  const own = release("own", "0.1", ["tiny-lazy"]);
  writeFileSync(join(source, own.fileName), own.bytes);
  writeFileSync(join(source, "wants.txt"), "app[fast]>=2\n");
  expect(await vendor("-r", join(source, "wants.txt"), join(source, own.fileName))).toMatchObject({ code: 0 });
  expect(versions()).toEqual([
    "app 2.0",
    "own 0.1",
    "shared 2.0",
    "speedup 1.0",
    "tiny 1.0",
    "tiny-dep 1.0",
    "tiny-lazy 1.0",
  ]);
  expect(lockOf(target).packages.app).toMatchObject({ imports: ["app"], depends: ["shared", "tiny"] });

  const before = contents();
  expect(await vendor("legacy")).toMatchObject(failure("app 2.0 needs shared>=2"));
  expect(await vendor("needs-native")).toMatchObject(failure("native 1.0 needs compiling"));
  expect(contents()).toEqual(before);
});

test("takes a notebook's pins, installs and imports", async () => {
  const vendor = await withIndex();
  const sha256 = createHash("sha256")
    .update(release("shared", "1.0", [], { files: { "shared/only_in_one.py": "" } }).bytes)
    .digest("hex");
  const metadata = { sandtab: { pins: [{ name: "shared", version: "1.0", sha256 }, { name: "-r /etc/hosts" }] } };
  const code = [
    "%pip install -q 'app>=1' > log",
    "import os, othermod as other\nfrom slugify import slugify\nimport mine",
  ];
  const cells = code.map((text) => ({ cell_type: "code", source: text }));
  writeFileSync(join(source, "work.ipynb"), JSON.stringify({ nbformat: 4, nbformat_minor: 5, metadata, cells }));
  expect(await vendor(join(source, "work.ipynb"))).toMatchObject({ code: 0 });
  expect(versions()).toEqual(["app 1.0", "other-name 1.0", "python-slugify 1.0", "shared 1.0", "speedup 1.0"]);
});

test("explains its use", async () => {
  expect(await sandtab("--help")).toMatchObject({ code: 0, stdout: expect.stringContaining("Usage: sandtab vendor") });
  expect(await vendor([])).toMatchObject(failure("at least one package"));
  expect(await sandtab("copy")).toMatchObject(failure('There is no command "copy"'));
});
