import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { diskTools } from "../support/disk.js";
import { evaluate, openSandbox } from "../support/sandbox.js";

const disk = diskTools();

describe.runIf("showDirectoryPicker" in window)("a folder on disk", async () => {
  const sandbox = await openSandbox({}, afterAll);

  async function folderWith(files, name = crypto.randomUUID()) {
    const root = await disk.open(name);
    await disk.write(root, files);
    const { workspace } = await sandbox.folders.open(root);
    onTestFinished(async () => {
      vi.restoreAllMocks();
      vi.unstubAllGlobals();
      await sandbox.deleteWorkspace(workspace);
      await disk.remove(await navigator.storage.getDirectory(), name);
    });
    const context = (language = "python") => sandbox.createContext({ name: "test", language, workspace });
    /** Each file in the bin, as "reason path: text". */
    async function bin() {
      const lines = [];
      for (const { id, reason } of await sandbox.archive.list({ workspace })) {
        for (const { path, data } of await sandbox.archive.read(id))
          lines.push(`${reason} ${path}: ${await data?.text()}`);
      }
      return lines.sort();
    }
    return { root, workspace, files: sandbox.files(workspace), context, bin, onDisk: () => disk.read(root) };
  }

  /** Has a method of the browser's fail for the handle of this name. */
  function failing(prototype, method, name, error) {
    const real = prototype[method];
    return vi.spyOn(prototype, method).mockImplementation(function (...args) {
      return this.name === name ? Promise.reject(new DOMException("", error)) : real.apply(this, args);
    });
  }

  test("is read and written by the page, Python, JavaScript and the shell", async () => {
    const { files, context, onDisk, bin } = await folderWith({ "data/in.csv": "1\n", "lib.py": "n = 2" });
    const [python, script] = [await context(), await context("javascript")];
    await files.write("page/note.txt", "3");
    const code =
      "import lib\nopen('out.txt', 'w').write(open('data/in.csv').read() * lib.n + open('page/note.txt').read())";
    expect((await python.run(code)).files).toEqual([{ path: "out.txt", size: 5, change: "created" }]);
    await evaluate(script, "const fs = require('fs'); fs.writeFileSync('js.txt', fs.readFileSync('out.txt'))");
    expect((await python.exec("echo 4 >> data/in.csv; mkdir empty; wc -c < js.txt")).stdout).toBe("5\n");
    expect(await evaluate(python, "open('data/in.csv').read()")).toBe(String.raw`'1\n4\n'`);
    expect(await onDisk()).toEqual({
      "data/in.csv": "1\n4\n",
      "empty/": null,
      "js.txt": "1\n1\n3",
      "lib.py": "n = 2",
      "out.txt": "1\n1\n3",
      "page/note.txt": "3",
    });
    expect(await bin()).toEqual([]);
  });

  test("keeps all that code deletes or overwrites, in a bin that code can neither see nor touch", async () => {
    const before = { "a.txt": "a", "b.txt": "b", "c.txt": "c", "tree/deep/d.txt": "d", "tree/e.txt": "e" };
    const { workspace, context, onDisk, bin } = await folderWith(before);
    const shell = await context("javascript");
    await shell.exec("rm -r tree; echo new > a.txt; mv b.txt c.txt");
    expect(await onDisk()).toEqual({ "a.txt": "new\n", "c.txt": "b" });
    const kept = ["deleted tree/deep/d.txt: d", "deleted tree/e.txt: e", "replaced a.txt: a", "replaced c.txt: c"];
    expect(await bin()).toEqual(kept);

    expect((await shell.exec("ls -A; cat c.txt")).stdout).toBe("a.txt\nc.txt\nb");
    expect((await shell.exec("mkdir .Sandtab-Bin; echo > .Sandtab-Bin/.gitignore")).stderr).toContain("reserved");
    for (let round = 0; round < 8; round++) await shell.exec(`echo ${round} > a.txt`);
    const ofA = (await bin()).filter((line) => line.includes("a.txt"));
    expect(ofA).toEqual([..."23456"].map((it) => `replaced a.txt: ${it}\n`).concat("replaced a.txt: a"));

    const items = await sandbox.archive.list({ workspace });
    await sandbox.archive.restore(items.find(({ path }) => path === "tree").id);
    await sandbox.archive.restore(
      items.find(({ reason, fileCount }) => reason === "replaced" && fileCount === 2).id,
      "a.txt",
    );
    expect(await onDisk()).toEqual({ "a.txt": "a", "c.txt": "b", "tree/deep/d.txt": "d", "tree/e.txt": "e" });
    expect(await bin()).toEqual(expect.arrayContaining(["replaced a.txt: 7\n", "replaced c.txt: c"]));
    expect((await shell.exec("cat tree/e.txt a.txt")).stdout).toBe("ea");
  });

  test.each([true, false])("moves and swaps files (where the system can rename: %s)", async (canRename) => {
    const { files, context, onDisk, bin } = await folderWith({ a: "1", b: "2", "dir/c": "3", d: "4", "e/f": "5" });
    if (!canRename)
      vi.spyOn(FileSystemFileHandle.prototype, "move").mockRejectedValue(new DOMException("", "NotSupportedError"));
    const shell = await context("javascript");
    const moves = "mv a t; mv b a; mv t b; mv dir new; mv d t; mkdir d; mv t d/d; mv e/f t; rmdir e; mv t e";
    expect((await shell.exec(moves)).stderr).toBe("");
    await files.move("new", "page/new");
    expect(await onDisk()).toEqual({ a: "2", b: "1", "page/new/c": "3", "d/d": "4", e: "5" });
    expect((await shell.exec("cat a b page/new/c d/d e")).stdout).toBe("21345");
    expect(await bin()).toEqual([]);
  });

  test("loses nothing on a disk that ignores case", async () => {
    for (const method of ["getFileHandle", "getDirectoryHandle", "removeEntry"]) {
      const real = FileSystemDirectoryHandle.prototype[method];
      vi.spyOn(FileSystemDirectoryHandle.prototype, method).mockImplementation(async function (name, options) {
        const names = await Array.fromAsync(this.keys());
        return real.call(this, names.find((it) => it.toLowerCase() === name.toLowerCase()) ?? name, options);
      });
    }
    const { context, onDisk } = await folderWith({ "notes.txt": "mine", "a.txt": "a", "data/x": "x" });
    const shell = await context("javascript");
    const { conflicts } = await shell.exec("echo code > NOTES.txt; mv a.txt A.txt; mv data Data");
    expect(conflicts).toMatchObject([{ copy: "NOTES (conflict 1).txt" }]);
    expect(await onDisk()).toEqual({
      "notes.txt": "mine",
      "NOTES (conflict 1).txt": "code\n",
      "A.txt": "a",
      "Data/x": "x",
    });
    expect((await shell.exec("ls")).stdout).toBe("A.txt\nData\nNOTES (conflict 1).txt\nnotes.txt\n");
  });

  test.each([true, false])("shows what other programs do (where the browser reports it: %s)", async (isObserved) => {
    if (!isObserved)
      vi.stubGlobal(
        "FileSystemObserver",
        class {
          observe = () => Promise.reject();
          disconnect() {}
        },
      );
    const { root, workspace, context } = await folderWith({ "old.txt": "1", "gone/x": "" });
    const shell = await context("javascript");
    await shell.exec("true");
    const heard = [];
    onTestFinished(sandbox.on("files", (it) => it.workspace === workspace && heard.push(...it.paths)));
    await disk.write(root, { "old.txt": "22", "new/deep/y": "y" });
    await disk.remove(root, "gone");
    await expect
      .poll(() => [...new Set(heard)].sort())
      .toEqual(["gone", "gone/x", "new", "new/deep", "new/deep/y", "old.txt"]);
    await expect.poll(async () => (await shell.exec("ls; cat old.txt new/deep/y")).stdout).toBe("new\nold.txt\n22y");
  });

  test("keeps both when code and another program change one file", async () => {
    const { root, context, onDisk } = await folderWith({
      "doc.txt": "0",
      "log.txt": "0",
      "doomed.txt": "0",
      "same.txt": "0",
    });
    const onInput = () =>
      disk.write(root, { "doc.txt": "theirs", "log.txt": "theirs", "doomed.txt": "theirs", "same.txt": "same" });
    const code = `const fs = require("fs"); await prompt();
      fs.writeFileSync("doc.txt", "ours"); fs.appendFileSync("log.txt", "+"); fs.rmSync("doomed.txt"); fs.writeFileSync("same.txt", "same")`;
    const { conflicts } = await (await context("javascript")).run(code, { onInput });
    expect(conflicts.map(({ path }) => path).sort()).toEqual(["doc.txt", "doomed.txt"]);
    expect(await onDisk()).toEqual({
      "doc.txt": "theirs",
      "doc (conflict 1).txt": "ours",
      "log.txt": "theirs+",
      "doomed.txt": "theirs",
      "same.txt": "same",
    });
  });

  test("keeps both when another program saves in the middle of our write", async () => {
    const { root, context, onDisk } = await folderWith({ "doc.txt": "0" });
    const real = FileSystemFileHandle.prototype.createWritable;
    let opened = 0;
    vi.spyOn(FileSystemFileHandle.prototype, "createWritable").mockImplementation(async function () {
      // The first is the copy for the bin.
      if (this.name === "doc.txt" && ++opened === 2) await disk.write(root, { "doc.txt": "theirs" });
      return real.call(this);
    });
    expect((await (await context("javascript")).exec("echo ours > doc.txt")).conflicts).toHaveLength(1);
    expect(await onDisk()).toEqual({ "doc.txt": "theirs", "doc (conflict 1).txt": "ours\n" });
  });

  test("says that a write failed, leaves the file whole, and keeps what was to be written", async () => {
    const { workspace, files, context, onDisk, bin } = await folderWith({ "locked.csv": "old" });
    const spy = failing(FileSystemFileHandle.prototype, "createWritable", "locked.csv", "NoModificationAllowedError");
    const { error } = await (await context()).run(
      "open('locked.csv', 'w').write('new'); open('free.csv', 'w').write('free')",
    );
    expect(error.message).toMatch(/"locked.csv" could not be changed.*another program has it open.*in the bin/);
    await expect(files.write("locked.csv", "page")).rejects.toMatchObject({ code: "STORAGE_FAILED" });
    expect(await onDisk()).toEqual({ "locked.csv": "old", "free.csv": "free" });
    expect(await bin()).toEqual(["unwritten locked.csv: new"]);
    spy.mockRestore();
    await sandbox.archive.restore((await sandbox.archive.list({ workspace }))[0].id);
    expect(await onDisk()).toEqual({ "locked.csv": "new", "free.csv": "free" });
    expect(await bin()).toEqual(["replaced locked.csv: old"]);
  });

  test.each(["needs_permission", "missing"])("says when it is %s, and loses nothing", async (status) => {
    const name = crypto.randomUUID();
    const { workspace, files, context, onDisk, bin } = await folderWith({ "a.txt": "a" }, name);
    const awake = await context("javascript");
    await evaluate(awake, "const fs = require('fs'), n = 7");
    const heard = [];
    onTestFinished(sandbox.on("folder", (it) => heard.push(it.status)));
    onTestFinished(sandbox.on("files", (it) => heard.push(...it.paths)));
    if (status === "missing") await disk.remove(await navigator.storage.getDirectory(), name);
    else vi.spyOn(FileSystemHandle.prototype, "queryPermission").mockResolvedValue("prompt");
    await expect.poll(() => heard).toEqual([status]);

    await expect(files.readText("a.txt")).rejects.toMatchObject({
      code: "STORAGE_FAILED",
      details: { problem: status },
    });
    await expect(context("javascript").then((it) => it.run("1"))).rejects.toThrow(name);
    const { error } = await awake.run("fs.writeFileSync('result.txt', String(n)); fs.appendFileSync('a.txt', '+')");
    expect(error.message).toContain(name);
    expect(await bin()).toEqual(["unwritten a (added).txt: +", "unwritten result.txt: 7"]);
    expect(await evaluate(awake, "n")).toBe("7");

    vi.restoreAllMocks();
    if (status === "missing") await disk.write(await disk.open(name), { "a.txt": "a" });
    expect(await sandbox.folders.reconnect(workspace)).toMatchObject({ status: "open" });
    await sandbox.archive.restore((await sandbox.archive.list({ workspace }))[0].id, "result.txt");
    expect(await onDisk()).toEqual({ "a.txt": "a", "result.txt": "7" });
    expect(await evaluate(await context("javascript"), "require('fs').readFileSync('result.txt', 'utf8')")).toBe("'7'");
  });

  test("opens without looking below the top, and code reads only what it asks for", async () => {
    const { root, workspace, context } = await folderWith({ f10: "", f9: "", "sub/deep/x": "x" });
    const huge = await (await root.getFileHandle("huge.bin", { create: true })).createWritable();
    await huge.write({ type: "write", position: 40 * 2 ** 20, data: "end" });
    await huge.close();
    const listings = vi.spyOn(FileSystemDirectoryHandle.prototype, "entries");
    const { entries, total } = await sandbox.folders.browse(workspace, { limit: 3 });
    expect([entries.map(({ path }) => path), total]).toEqual([["sub", "f9", "f10"], 4]);
    expect(listings.mock.contexts.map(({ name }) => name)).not.toContain("sub");

    const python = await context();
    const writes = vi.spyOn(FileSystemFileHandle.prototype, "createWritable");
    await evaluate(python, "import os\nos.rename('huge.bin', 'sub/huge.bin')");
    expect(await evaluate(python, "f = open('sub/huge.bin', 'rb'); f.seek(-3, 2); f.read()")).toBe("b'end'");
    expect(writes).not.toHaveBeenCalled();
  });

  test("holds a SQLite database, a log that a timer appends to and reads, and a file moved out to /tmp", async () => {
    const { context, onDisk } = await folderWith({ "log.txt": "", "out.txt": "out" });
    const [python, other, script] = [await context(), await context(), await context("javascript")];
    const connect = "import sqlite3\ndb = sqlite3.connect('t.db', autocommit=True)\n";
    await evaluate(python, `${connect}db.execute('create table t(n)'); db.execute('insert into t values (1)')`);
    await evaluate(other, `${connect}db.execute('insert into t values (2)')`);
    expect(await evaluate(python, "db.execute('select sum(n) from t').fetchone()")).toBe("(3,)");

    await evaluate(python, "import shutil\nshutil.move('out.txt', '/tmp/out.txt')");
    expect(await evaluate(python, "open('/tmp/out.txt').read()")).toBe("'out'");

    const loop = `const fs = require("fs"), sizes = [];
      const timer = setInterval(() => {
        fs.appendFileSync("log.txt", "x");
        sizes.push(fs.readFileSync("log.txt").length);
        if (fs.statSync("log.txt").size === 150) clearInterval(timer);
      }, 20)`;
    await evaluate(script, loop);
    await expect.poll(async () => (await onDisk().catch(() => ({})))["log.txt"]?.length).toBe(150);
    expect(await evaluate(script, "sizes.every((size, index) => size === index + 1) && sizes.length")).toBe("150");
  });

  test("is remembered, shared between tabs, and only forgotten when its workspace is deleted", async () => {
    const { root, workspace, files, context, onDisk } = await folderWith({ "a.txt": "a" });
    const tab = await openSandbox({ name: sandbox.testName }, () => {});
    onTestFinished(() => tab.close());
    expect(await tab.folders.list()).toEqual([{ workspace, name: root.name, status: "open" }]);
    expect((await tab.folders.open(await disk.open(root.name))).workspace).toBe(workspace);
    const shell = await context("javascript");
    await shell.exec("true");
    await Promise.all([tab.files(workspace).write("b.txt", "b"), files.write("c.txt", "c")]);
    expect((await shell.exec("cat *")).stdout).toBe("abc");
    await shell.fork({ workspace: "copy" });
    expect(await tab.files("copy").readText("b.txt")).toBe("b");

    await tab.deleteWorkspace(workspace);
    await expect(files.write("d.txt", "")).rejects.toMatchObject({ details: { problem: "closed" } });
    expect(await sandbox.folders.list()).toEqual([]);
    expect(await onDisk()).toEqual({ "a.txt": "a", "b.txt": "b", "c.txt": "c" });
    await expect(sandbox.folders.open({ kind: "directory" })).rejects.toMatchObject({ code: "INVALID_PARAMS" });
  });

  test("empties its bin of what is 30 days old, and of nothing else", async () => {
    const named = (days) =>
      `${new Date(Date.now() - days * 86_400_000).toISOString().slice(0, 10)} 00.00.00.000 deleted 0000000a`;
    const inBin = { [`${named(31)}/old`]: "", [`${named(28)}/recent`]: "", "theirs/file": "" };
    const { root } = await folderWith(
      Object.fromEntries(Object.keys(inBin).map((path) => [`.sandtab-bin/${path}`, ""])),
    );
    const left = async () => Object.keys(await disk.read(await root.getDirectoryHandle(".sandtab-bin"))).sort();
    await expect.poll(left).toEqual([`${named(28)}/recent`, "theirs/file"]);
  });
});
