import { expect, test } from "vitest";
import { evaluate, sharedSandbox } from "../../support/sandbox.js";

const { sandbox, context } = await sharedSandbox();
const workspace = () => sandbox.files(crypto.randomUUID());
const paths = async (files, folder) => (await files.list(folder)).map(({ path }) => path);

test("keeps bytes and names exactly", async () => {
  const files = workspace();
  const bytes = Uint8Array.from({ length: 256 }, (_, n) => n);
  const names = ["e\u0301.bin", "\u00e9.bin", "A.bin", "a.bin", " spaced \\ name ", "__proto__", "深/い/🙂"];
  for (const [index, name] of names.entries()) await files.write(name, bytes.subarray(index));
  for (const [index, name] of names.entries()) expect(await files.read(name)).toEqual(bytes.subarray(index));
  await files.write("./a//b/../text.txt", new Blob(["\uFEFFone\r\ntwo"]));
  expect(await files.readText("a/text.txt")).toBe("one\r\ntwo");
});

test("a slice of a Blob is stored as that slice", async () => {
  const ctx = await context("javascript");
  const { files } = ctx;
  await files.write("whole", "abcdef");
  await files.write("of stored", (await files.readBlob("whole")).slice(1, 3));
  await files.write("of new", new Blob(["abcdef"]).slice(1, 3));
  await evaluate(
    ctx,
    "import { files } from 'sandtab'; await files.write('of guest', new Blob(['abcdef']).slice(1, 3))",
  );
  await evaluate(ctx, "await files.write('of large', new Blob([new Uint8Array(9e6), 'bcd']).slice(9e6, -1))");
  // WebKit reads what it put on disk only once the original has been collected.
  for (let round = 0; round < 3; round++) {
    Array.from({ length: 50 }, () => new ArrayBuffer(2e7).byteLength);
    await new Promise((resolve) => setTimeout(resolve, 300));
  }
  for (const path of ["of stored", "of new", "of guest", "of large"])
    expect(await files.readText(path), path).toBe("bc");
});

test("calls take effect in the order in which they were made, whatever their size", async () => {
  const files = workspace();
  const [, , text] = await Promise.all([
    files.write("f", new Uint8Array(5e6)),
    files.write("f", "later"),
    files.readText("f"),
  ]);
  expect(text).toBe("later");
});

test("lists at any depth, and removes a folder with its contents but not its namesakes", async () => {
  const files = workspace();
  for (const path of ["data/a.csv", "data/raw/b.csv", "data.txt", "data2/c.csv"]) await files.write(path, "12");
  expect(await files.list("data")).toMatchObject([
    { path: "data/a.csv", type: "file", size: 2 },
    { path: "data/raw", type: "folder", size: 0 },
    { path: "data/raw/b.csv", type: "file", size: 2 },
  ]);
  await files.remove("data");
  expect(await paths(files)).toEqual(["data.txt", "data2", "data2/c.csv"]);
});

test("a refused write leaves the old contents whole", async () => {
  const files = workspace();
  await files.write("dir/a.txt", "old");
  const megabyte = new Blob([new Uint8Array(2 ** 20)]);
  const refusals = [
    [() => files.write("../a.txt", "x"), "PATH_NOT_ALLOWED"],
    [() => files.write("/etc/passwd", "x"), "PATH_NOT_ALLOWED"],
    [() => files.write("dir", "x"), "PATH_NOT_ALLOWED"],
    [() => files.write("dir/a.txt/b", "x"), "PATH_NOT_ALLOWED"],
    [() => files.remove("."), "PATH_NOT_ALLOWED"],
    [() => files.write("dir/a.txt", 5), "INVALID_PARAMS"],
    [() => files.write("dir/a.txt", new Blob(Array(513).fill(megabyte))), "LIMIT_EXCEEDED"],
    [() => files.read("dir"), "FILE_NOT_FOUND"],
    [() => files.list("absent"), "FILE_NOT_FOUND"],
    [() => files.remove("absent"), "FILE_NOT_FOUND"],
  ];
  for (const [call, code] of refusals) await expect(call(), String(call)).rejects.toMatchObject({ code });
  expect(await files.readText("dir/a.txt")).toBe("old");
});

test("what one run wrote is stored when it resolves, and seen by the next run of any context there", async () => {
  const python = await context("python");
  const js = await context("javascript", { workspace: python.workspace });
  const events = [];
  const unsubscribe = sandbox.on("files", (event) => events.push(event));
  await python.files.write("in.txt", "a");
  await python.files.write("gone.txt", "a");
  const first = await python.run(
    "import os\nos.remove('gone.txt')\nwith open('in.txt', 'a') as f: f.write('b')\nwith open('out.txt', 'w') as f: f.write('xyz')",
  );
  expect(first.files).toEqual([
    { path: "gone.txt", size: 0, change: "deleted" },
    { path: "in.txt", size: 2, change: "modified" },
    { path: "out.txt", size: 3, change: "created" },
  ]);
  unsubscribe();
  expect(events.at(-1)).toEqual({ workspace: python.workspace, paths: ["gone.txt", "in.txt", "out.txt"] });
  await evaluate(
    js,
    "import { files } from 'sandtab'; await files.write('out.txt', await files.readText('in.txt') + '!')",
  );
  expect(await python.run("open('out.txt').read()")).toMatchObject({ result: "'ab!'", files: [] });
  expect(await evaluate(await context("python"), "import os; os.listdir()")).toBe("[]");
});

test("a folder that one context removes keeps what another put there meanwhile", async () => {
  const ctx = await context("javascript", { functions: { other: () => ctx.files.write("dir/theirs", "2") } });
  await ctx.files.write("dir/ours", "1");
  await evaluate(ctx, "import { files, call } from 'sandtab'; await files.remove('dir'); await call('other')");
  expect(await paths(ctx.files)).toEqual(["dir", "dir/theirs"]);
  expect(await evaluate(ctx, "await files.readText('dir/theirs')")).toBe("'2'");
});

test("deleteWorkspace stops its contexts and erases its files, and no others", async () => {
  const [doomed, spared] = await Promise.all([context("javascript"), context("javascript")]);
  await Promise.all([doomed.files.write("a", "1"), spared.files.write("a", "1")]);
  await sandbox.deleteWorkspace(doomed.workspace);
  await expect(doomed.run("1")).rejects.toMatchObject({ code: "CONTEXT_NOT_FOUND" });
  expect([await paths(doomed.files), await paths(spared.files)]).toEqual([[], ["a"]]);
  expect(await evaluate(spared, "1")).toBe("1");
});
