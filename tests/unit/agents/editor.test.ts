// The editor on a workspace in memory. tests/agents/computer.test.ts has it on real ones.

import { structuredPatch } from "diff";
import fc from "fast-check";
import { toolkit } from "sandtab/agents";
import { expect, test } from "vitest";
import { SandboxError } from "../../../src/protocol/errors.js";
import { ancestorsOf, isWithin } from "../../../src/protocol/paths.js";
import { listChanges } from "../../../src/tools/computer/changes.js";

function workspace(given) {
  const stored = new Map(Object.entries(given).map(([path, data]) => [path, new Blob([data])]));
  const missing = (path) => Promise.reject(new SandboxError("FILE_NOT_FOUND", `File not found: ${path}`));
  const files = {
    readBlob: async (path) => stored.get(path) ?? missing(path),
    write: async (path, data) => void stored.set(path, new Blob([data])),
    remove: async (path) => void stored.delete(path),
    async list(folder = "") {
      if (stored.has(folder)) return [{ path: folder, type: "file" }];
      const all = new Set([...stored.keys()].flatMap((path) => [...ancestorsOf(path), path]));
      if (folder && !all.has(folder)) return missing(folder);
      const below = [...all].filter((path) => path !== folder && isWithin(path, folder)).sort();
      return below.map((path) => ({ path, type: stored.has(path) ? "file" : "folder" }));
    },
  };
  const context = { id: "c", profile: { network: [] }, files, run() {}, separateFiles: async () => {} };
  const kit = toolkit(context, { tools: ["edit"] });
  return {
    stored,
    bytes: async (path = "a") => Buffer.from(await stored.get(path).arrayBuffer()),
    edit: (command, input) => kit.call({ toolName: "edit", input: { command, path: "a", ...input } }),
    async patch(diff, type = "update_file", path = "a") {
      const [result] = await kit.answer("openai-responses", [
        { type: "apply_patch_call", operation: { type, path, diff } },
      ]);
      return result;
    },
  };
}

const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const crlf = (text) => text.replaceAll("\n", "\r\n");
const FORMS = {
  "UTF-8": (text) => Buffer.from(text),
  CRLF: (text) => Buffer.from(crlf(text)),
  "a byte order mark": (text) => Buffer.from(`\ufeff${crlf(text)}`),
  "Latin-1": (text) => Buffer.from(crlf(text), "latin1"),
  "UTF-16LE": utf16,
  "UTF-16BE": (text) => utf16(crlf(text)).swap16(),
  "a stray byte": (text) => Buffer.concat([Buffer.from(`${text}\n💀ñ`), Buffer.of(0xe9, 0x20, 0xed, 0x0a)]),
};

test.for(Object.keys(FORMS))("a file with %s is shown as text, and every edit keeps its form", async (name) => {
  const form = FORMS[name];
  const { edit, patch, bytes } = workspace({ a: form("café\nthé\nend") });
  expect((await edit("view")).text).toMatch(/^ {5}1\tcafé\n {5}2\tthé\n {5}3\tend/);
  expect((await edit("str_replace", { old_str: "café\nthé", new_str: "été\n$&\nthé" })).text).toContain("2\t$&\n");
  await edit("insert", { insert_line: 0, insert_text: "über" });
  expect(await patch("@@\n-über\n+à\n+la\n été\n")).toMatchObject({ status: "completed" });
  expect(await bytes()).toEqual(form("à\nla\nété\n$&\nthé\nend"));
});

test("a file with mixed line endings keeps each, and new lines take their neighbours'", async () => {
  const { edit, patch, bytes } = workspace({ a: "a\r\nb\nc\r\nd\n" });
  await edit("str_replace", { old_str: "c", new_str: "c1\nc2" });
  await patch(" a\n-b\n+b1\n+b2");
  await edit("str_replace", { old_str: "a\r\n", new_str: "a\n" });
  expect(String(await bytes())).toBe("a\nb1\nb2\nc1\r\nc2\r\nd\n");
});

test("whatever a file's bytes are, an edit changes only its own", async () => {
  const pieces = fc.oneof(fc.uint8Array({ min: 1, maxLength: 4 }), fc.constantFrom("é", "😀", "\r\n", "\n", "\ufffd"));
  const junk = fc.array(pieces, { maxLength: 8 }).map((it) => Buffer.concat(it.map((piece) => Buffer.from(piece))));
  const between = (before, word, after) => Buffer.concat([Buffer.from(" "), before, Buffer.from(word), after]);
  await fc.assert(
    fc.asyncProperty(junk, junk, async (before, after) => {
      const { edit, bytes } = workspace({ a: between(before, "<old>", after) });
      await edit("str_replace", { old_str: "<old>", new_str: "<new>" });
      expect(await bytes()).toEqual(between(before, "<new>", after));
    }),
    { numRuns: 300, seed: 1 },
  );
});

test.for([
  ["str_replace", { old_str: "nowhere" }, "old_str is not in the file."],
  ["str_replace", { old_str: "def f():\n    x = 1" }, "The nearest lines are:\n     1\tdef f():\n     2\t\tx = 1"],
  ["str_replace", { old_str: "x = 1" }, "2 times (line 2, 3)"],
  ["str_replace", { old_str: "", new_str: "a" }, "old_str: required"],
  ["str_replace", { old_str: "def", new_str: "→" }, 'Latin-1, which has no "→"'],
  ["insert", { insert_line: 5, insert_text: "a" }, "the file has 4 lines"],
  ["insert", { insert_text: "a" }, "insert_line: required"],
  ["create", {}, "file_text: required"],
  ["str_replace", { path: "b.bin", old_str: "a" }, "binary"],
  ["str_replace", { path: "lib/x.py", old_str: "a" }, "There is repo/lib/x.py"],
  ...["../a", "/etc/passwd", "/tmp/../a", "/tmpa", "/mnt/data/../a", "/mnt/database/a", "d/../../a"].map((path) => [
    "create",
    { path, file_text: "x" },
    "outside the workspace",
  ]),
])("%s with %j changes nothing, and says why", async ([command, input, why]) => {
  const { edit, stored } = workspace({
    a: Buffer.from("def f():\n\tx = 1\n\tx = 1\n# é\n", "latin1"),
    "b.bin": "a\0",
    "repo/lib/x.py": "a",
  });
  const before = [...stored.values()];
  const { error } = await edit(command, input);
  expect(error).toContain("Nothing was changed.");
  expect(error).toContain(why);
  expect([...stored.values()].map((it, index) => it === before[index])).toEqual([true, true, true]);
});

test("create makes an empty file too, insert ends its lines, and a missing new_str deletes", async () => {
  const { edit, bytes } = workspace({});
  expect((await edit("create", { path: "/workspace/a", file_text: "" })).text).toBe("Created /mnt/data/a.");
  expect((await edit("view")).text).toBe("The file is empty.");
  await edit("insert", { insert_line: 0, new_str: "one" });
  await edit("insert", { insert_line: 1, insert_text: "two\n" });
  await edit("str_replace", { old_str: "o\n", new_str: null });
  await edit("insert", { insert_line: 2, insert_text: "three" });
  expect(String(await bytes())).toBe("one\ntw\nthree");
  expect((await edit("create", { file_text: "x" })).text).toBe("Replaced /mnt/data/a.");
});

test("a view is cut at a line, and says how to read on", async () => {
  const lines = Array.from({ length: 5000 }, (_, index) => `line ${index + 1}`);
  const { edit } = workspace({ a: `${lines.join("\n")}\n`, wide: `${"x".repeat(5e6)}\nend` });
  const read = [];
  for (let range = []; range; ) {
    const { text } = await edit("view", { view_range: range });
    expect(text.length).toBeLessThan(16_200);
    read.push(...text.match(/(?<=\t).*/g));
    range = JSON.parse(/view_range (\[.*?\])/.exec(text)?.[1] ?? "null");
  }
  expect(read).toEqual(lines);
  expect((await edit("view", { view_range: [2, 3] })).text).toBe("     2\tline 2\n     3\tline 3");
  expect((await edit("view", { view_range: [5001, -1] })).error).toContain("has 5000 lines");
  expect((await edit("view", { view_range: [3, 2] })).error).toContain("view_range");
  expect((await edit("view", { path: "wide" })).text).toMatch(/^ +1\tx{2000}\[… the line goes on\]\n +2\tend$/);
});

test("a huge file can be viewed anywhere, and edited up to the limit", async () => {
  const megabyte = new Blob([`${"é".repeat(511)}.\n`.repeat(1024)]);
  const sized = (count) => new Blob([...Array(count).fill(megabyte), "last\n"]);
  const { edit, stored } = workspace({ a: sized(20), huge: sized(65) });
  expect((await edit("view", { path: "huge", view_range: [65 * 1024 + 1, -1] })).text).toBe(" 66561\tlast");
  expect(await edit("str_replace", { path: "huge", old_str: "last" })).toMatchObject({ code: "LIMIT_EXCEEDED" });
  expect((await edit("str_replace", { old_str: "last", new_str: "end" })).text).toMatch(/20481\tend$/);
  expect(stored.get("a").size).toBe(20 * 2 ** 20 + 4);
});

test("a folder is listed two levels deep, without the insides of .git and node_modules", async () => {
  const names = ["r/.git/HEAD", "r/node_modules/x/i.js", "r/src/a.py", "r/src/deep/b.py", "r/.gitignore", "other"];
  const { edit } = workspace(Object.fromEntries(names.map((name) => [name, ""])));
  expect((await edit("view", { path: "/mnt/data/r/" })).text.split("\n")).toEqual([
    "/mnt/data/r/, two levels deep:",
    ...[".git/", ".gitignore", "node_modules/", "src/", "src/a.py", "src/deep/"],
  ]);
  expect((await edit("view", { path: "/mnt/data" })).text).toContain("\nother\nr/\n");
});

const CLASSES = "class A:\n  def f():\n    x = 1\n\nclass B:\n  def f():\n    x = 1\n  def g():\n    x = 1\n";

test.for([
  ["@@ class B:\n-    x = 1\n+    y", [7]],
  ["@@ class B:\n@@ def g():\n-    x = 1\n+    y", [9]],
  ["@@ def g\n-    x = 1\n+    y\n*** End Patch\n", [9]],
  ["@@ class B:\n-    x = 1\n+    y\n@@ class B:\n-    x = 1\n+    y", [7, 9]],
  ["@@ class B:\n class B:\n def f():\n-    x = 1  \n+    y", [7]],
  ["@@\n-    x = 1\n+    y\n*** End of File", [9]],
  ["@@ -1,3 +1,3 @@\n-    x = 1\n+    y\n\n class B:", [3]],
  ["@@ no such header\n   def g():\n-    x = 1\n+    y", [9]],
])("the patch %j finds its place", async ([diff, changed]) => {
  const { patch, bytes } = workspace({ a: CLASSES });
  expect(await patch(diff)).toMatchObject({ status: "completed" });
  const wanted = CLASSES.split("\n").map((line, index) => (changed.includes(index + 1) ? "    y" : line));
  expect(String(await bytes())).toBe(wanted.join("\n"));
});

test.for([
  ["@@\n-class A:\n+class Z:\n@@\n-class C:\n+class D:", "Hunk 2 does not match"],
  ["@@\n-class B:\n+class Z:\n@@\n-class A:\n+class D:", "after hunk 1"],
  ["@@ class C:\n-    x = 1\n+    y", "Hunk 1 does not match"],
  ["@@ class C:\n+    y", "@@ line"],
  ["@@\n-x = 1\n+y", "Spaces and tabs must match too"],
  ["@@\n-class A:\n+class Z:\n*** Update File: b\n", "Line 4 of the diff"],
  ["@@\n class A:", "adds and removes no line"],
  [undefined, "diff: required"],
])("the patch %j is refused whole", async ([diff, why]) => {
  const { patch, bytes } = workspace({ a: CLASSES });
  expect(await patch(diff)).toMatchObject({ status: "failed", output: expect.stringContaining(why) });
  expect(String(await bytes())).toBe(CLASSES);
});

test("a patch made from any two texts turns the one into the other", async () => {
  const pairs = fc.array(fc.constantFrom("keep", "keep", "keep", "keep", "old", "new"), { maxLength: 40 });
  await fc.assert(
    fc.asyncProperty(pairs, fc.constantFrom("\n", "\r\n"), async (fates, ending) => {
      const without = (fate) => fates.flatMap((it, index) => (it === fate ? [] : `${index}\n`)).join("");
      const [before, after] = [without("new"), without("old")];
      fc.pre(before !== after && before !== "");
      const diff = structuredPatch("a", "a", before, after).hunks.flatMap(({ lines }) => ["@@", ...lines]);
      const { patch, bytes } = workspace({ a: before.replaceAll("\n", ending) });
      await patch(diff.join("\n"));
      expect(String(await bytes())).toBe(after.replaceAll("\n", ending));
    }),
    { numRuns: 200, seed: 1 },
  );
});

test("a patch creates and deletes files, but replaces none and deletes no folder", async () => {
  const { patch, bytes, stored } = workspace({ "d/x": "x" });
  expect(await patch("+one\n+\n+two\n", "create_file")).toMatchObject({ status: "completed" });
  expect((await patch("+other", "create_file")).output).toContain("exists already");
  expect((await patch("+a\nb", "create_file", "b")).output).toContain("Line 2");
  expect(String(await bytes())).toBe("one\n\ntwo\n");
  expect(await patch("", "create_file", "d/__init__.py")).toMatchObject({ status: "completed" });
  expect(await patch(undefined, "delete_file", "d")).toMatchObject({ status: "failed" });
  expect(await patch(undefined, "delete_file")).toMatchObject({ status: "completed" });
  expect([...stored.keys()]).toEqual(["d/x", "d/__init__.py"]);
});

test("changed files are listed briefly, without .git", () => {
  const many = (folder, count, change = "created") =>
    Array.from({ length: count }, (_, index) => ({ path: `${folder}/${index}.js`, change }));
  const few = [...many("r/src", 2, "modified"), { path: "r/.gitignore", change: "deleted" }];
  const files = [...many("r/.git/objects", 9), ...many("r/node_modules/a", 3), ...many("r/dist", 500), ...few];
  expect(listChanges(files)).toEqual([
    "r/.gitignore: deleted",
    "r/dist/: 500 created",
    "r/node_modules/: 3 created",
    "r/src/0.js: modified",
    "r/src/1.js: modified",
  ]);
});
