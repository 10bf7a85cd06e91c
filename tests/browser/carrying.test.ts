// tests/e2e/upgrade.test.ts has two real builds. Here one build stands for both, or a script for the old one.

import { expect, inject, test } from "vitest";
import checks from "../fixtures/carried/checks.py?raw";
import javascriptUrl from "../fixtures/carried/format-1.javascript?url";
import parcelUrl from "../fixtures/carried/format-1.parcel?url";
import { JAVASCRIPT_CHECK, LOST } from "../support/carried.js";
import { evaluate, openSandbox } from "../support/sandbox.js";
import { frames, pretendUpgrade, rewriteTable, withDatabase } from "../support/stored.js";

const { origin: packageOrigin } = new URL(inject("packagesUrl"));

/** Runs the code in a new sandbox, and closes it. `reopen` gives the context again. */
async function saved(code, { files = {}, options, ...settings } = {}) {
  let sandbox = await openSandbox(options);
  const name = sandbox.testName;
  for (const [path, text] of Object.entries(files)) await sandbox.files().write(path, text);
  const context = await sandbox.createContext({ name: "kept", workspace: "default", ...settings });
  await evaluate(context, code);
  await sandbox.close();
  async function reopen() {
    await sandbox.close();
    sandbox = await openSandbox({ ...options, name });
    return sandbox.getContext(context.id);
  }
  return { name, reopen, close: () => sandbox.close() };
}

/** All that an engine has to be. `answers` is the text of what it posts for each call. */
const engineOf = (answers) => `onmessage = ({ ports: [port] }) => {
  port.onmessage = ({ data }) => port.postMessage((${answers})[data.pack.do]);
};`;

const bytesAt = async (url) => new Uint8Array(await (await fetch(url)).arrayBuffer());

test("a parcel of the first format loads", async () => {
  const { name, reopen } = await saved("import os\nos.mkdir('sub')");
  const parcel = `new Blob([new Uint8Array([${await bytesAt(parcelUrl)}])])`;
  await pretendUpgrade(name, engineOf(`{ begin: { value: [] }, end: { value: ${parcel} } }`));
  expect(await (await reopen()).run(checks)).toMatchObject({ stderr: "", recovery: { lostNames: LOST.python } });
});

test("a JavaScript checkpoint of the first format loads, and one of a later format is left alone", async () => {
  const { name, reopen, close } = await saved("let n", { language: "javascript" });
  const data = new Blob([await bytesAt(javascriptUrl)]);
  const setFormat = (format) =>
    rewriteTable(name, "checkpoints", (row) => ({ ...row, build: "other", data, carry: { format } }));
  await setFormat(1000);
  await expect((await reopen()).run("1")).rejects.toThrow("A newer version of Sandtab saved this context");
  await close();
  await setFormat(1);
  const [code, result] = JAVASCRIPT_CHECK;
  expect(await (await reopen()).run(code)).toMatchObject({ result, recovery: { lostNames: LOST.javascript } });
});

test("an old engine that fails, or gives nonsense, costs only the variables, and that is said", async () => {
  const { name, reopen, close } = await saved("x = 1");
  const faults = [
    ["{ begin: { failure: 'out of order' } }", "out of order"],
    ["{ begin: { value: 7 } }", "malformed reply"],
    ["{ begin: { value: [] }, end: { value: 'text' } }", "no parcel"],
    ["{ begin: { value: [] }, end: { value: new Blob(['not a parcel']) } }", "could not be carried over"],
  ];
  for (const [answers, cause] of faults) {
    await pretendUpgrade(name, engineOf(answers));
    const { result, recovery } = await (await reopen()).run("was = 'x' in dir()\nx = 1\nwas");
    expect(result).toBe("False");
    expect(recovery).toMatchObject({ message: expect.stringContaining(cause) });
    expect(recovery.lostNames).toContain("x");
    expect(frames()).toHaveLength(1);
    await close();
  }
});

test("a variable that hangs or ends its worker is lost alone, and the old engine has no network", async () => {
  const token = crypto.randomUUID();
  const outside = inject("outsideOrigin");
  const code = `
import itertools, os
class Endless:
    def __reduce__(self):
        sum(itertools.repeat(0))
class Fatal:
    def __reduce__(self):
        return os.abort, ()
class Curious:
    def __reduce__(self):
        import js
        request = js.XMLHttpRequest.new()
        request.open("GET", "${outside}/hit/${token}", False)
        try:
            request.send()
        except Exception:
            return str, (f"refused to {js.origin}",)
before = [1]
endless, fatal, curious = Endless(), Fatal(), Curious()
after = [before]`;
  const { name, reopen } = await saved(code, { options: { network: [outside] } });
  await pretendUpgrade(name);
  expect(await (await reopen()).run("after[0] is before, curious")).toMatchObject({
    result: "(True, 'refused to null')",
    recovery: { lostRuns: 0, lostNames: ["endless", "fatal"] },
  });
  expect(await (await fetch(`${outside}/hits/${token}`)).text()).toBe("0");
  expect(frames()).toHaveLength(1);
});

test("workspace modules are imported again, what they write is not kept, and one that is gone costs only its own", async () => {
  const files = {
    "shapes.py": "open('log.txt', 'w').write('imported')\nclass Dot: pass",
    "gone.py": "class Old: pass",
  };
  const code = `
import os, shapes, gone
old = [[1], gone.Old()]
dot, part = shapes.Dot(), old[0]
os.remove('gone.py')
os.symlink('log.txt', 'link')
with open('log.txt', 'w') as log:
    log.write('mine')
del log`;
  const { name, reopen } = await saved(code, { files });
  await pretendUpgrade(name);
  const context = await reopen();
  expect(await context.run("type(dot) is shapes.Dot, open('link').read(), part")).toMatchObject({
    result: "(True, 'mine', [1])",
    recovery: { lostNames: ["gone", "old"] },
  });
  expect(await context.files.readText("log.txt")).toBe("mine");
});

test("while a package cannot be downloaded, the variables wait for it", async () => {
  const token = crypto.randomUUID();
  const options = { packagesUrl: `${packageOrigin}/flaky/${token}/packages/` };
  const { name, reopen } = await saved("import tiny\nlate = tiny.lazy", { options });
  await pretendUpgrade(name);
  await withDatabase(name, async (db) => {
    const [{ wheels }] = await db.getAll("checkpoints");
    for (const { sha256 } of wheels) await db.delete("assets", sha256);
  });
  await fetch(`${packageOrigin}/fault/${token}/down`);
  const context = await reopen();
  const message = expect.stringContaining("They are kept for the next try");
  await expect(context.run("1")).rejects.toMatchObject({ code: "PACKAGE_UNAVAILABLE", message });
  await fetch(`${packageOrigin}/fault/${token}/corrupt`);
  await expect(context.run("1")).rejects.toThrow(/does not match its sha256.*They are kept/);
  await fetch(`${packageOrigin}/fault/${token}/none`);
  expect(await context.run("tiny.ANSWER, late()")).toMatchObject({
    result: "(42, 'late')",
    recovery: { lostNames: [] },
  });
});

test("another version of Python compiles a cell's functions again, and names what it cannot", async () => {
  const code = `
import dataclasses, importlib
importlib.import_module("_sandtab.carrying.pickler").MAGIC_NUMBER = b"else"
def adder(n):
    return lambda x: x + n
class Base:
    def name(self):
        return "base"
class Child(Base):
    def name(self):
        return super().name().upper()
add, child, Made = adder(2), Child(), dataclasses.make_dataclass("Made", ["a"])`;
  const { name, reopen } = await saved(code);
  await pretendUpgrade(name);
  expect(await (await reopen()).run("add(1), child.name()")).toMatchObject({
    result: "(3, 'BASE')",
    recovery: { lostNames: ["Made"] },
  });
});

test("names that begin with underscores are variables too", async () => {
  const { name, reopen } = await saved(
    "__cache, __version__, __rows = {1: 2}, '1.0', (n for n in [])\nn: int = 1\n__rows",
  );
  await pretendUpgrade(name);
  expect(await (await reopen()).run("__cache, __version__, n")).toMatchObject({
    result: "({1: 2}, '1.0', 1)",
    recovery: { lostNames: ["__rows"] },
  });
});
