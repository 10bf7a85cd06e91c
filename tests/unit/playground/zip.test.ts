import { randomBytes } from "node:crypto";
import fc from "fast-check";
import { strToU8, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { asIntended, withoutImpliedFolders, ZIP_LIMITS } from "../../../src/app/transfer/entries.js";
import { packExport, unpackExport } from "../../../src/app/transfer/export-format.js";
import { readZip, writeZip } from "../../../src/app/transfer/zip.js";

const zipOf = (files) =>
  Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)]))));

async function unzip(bytes) {
  const files = asIntended(await readZip(new Blob([bytes]), "x.zip"), "x.zip");
  return Object.fromEntries(await Promise.all(files.map(async ({ path, data }) => [path, await data?.text()])));
}

/** Sets a field of the zip's first file, in its header and in the directory, where it lies two bytes further on. */
function patched(zip, offset, value, bytes = 4) {
  zip.writeUIntLE(value, offset - 2, bytes);
  zip.writeUIntLE(value, zip.indexOf("PK\x01\x02", 0, "latin1") + offset, bytes);
  return zip;
}
const [FLAGS, METHOD, CHECKSUM, ORIGINAL_SIZE] = [8, 10, 16, 24];

test("a zip from Windows or macOS gives the same files as a clean one", async () => {
  const messy = {
    "a\\b.txt": "1",
    "./c.txt": "2",
    "/d.txt": "3",
    "a/": "",
    "e\\": "",
    "__MACOSX/a/._b.txt": "x",
    "a/.DS_Store": "x",
  };
  expect(await unzip(zipOf(messy))).toStrictEqual({
    "a/b.txt": "1",
    "c.txt": "2",
    "d.txt": "3",
    a: undefined,
    e: undefined,
  });
  expect(await unzip(patched(zipOf({ "données 表.csv": "1" }), FLAGS, 0, 2))).toEqual({ "données 表.csv": "1" });
  const dos = zipOf({ "Gr12e.csv": "1" }).toString("latin1").replaceAll("Gr12e", "Gr\x94\xe1e");
  expect(await unzip(Buffer.from(dos, "latin1"))).toEqual({ "Größe.csv": "1" });
});

test("what is written is read back exactly", async () => {
  const files = { "é/表.txt": "\r\n", empty: "", "big.txt": "abc".repeat(200_000) };
  const zip = await writeZip(Object.entries(files).map(([path, text]) => ({ path, data: new Blob([text]) })));
  expect(await unzip(await zip.arrayBuffer())).toEqual(files);
});

test.each([
  ["leads outside", () => zipOf({ "ok.txt": "", "a/../../b": "" })],
  ["leads outside", () => zipOf({ "..\\b": "" })],
  [
    "unpacks to more than 1 GB",
    () => patched(Buffer.from(zipSync({ bomb: randomBytes(2 ** 21) })), ORIGINAL_SIZE, 2 ** 30 + 1),
  ],
  ["is damaged", () => patched(zipOf({ bomb: "0".repeat(5_000_000) }), ORIGINAL_SIZE, 10)],
  ["is damaged", () => patched(zipOf({ cut: "0".repeat(5000) }), ORIGINAL_SIZE, 1000)],
  ["is damaged", () => zipOf({ a: "text" }).subarray(0, 40)],
  ["is damaged", () => patched(zipOf({ a: "text" }), CHECKSUM, 1)],
  ["another method than Deflate", () => patched(zipOf({ lzma: "text" }), METHOD, 14, 2)],
  ["needs a password", () => patched(zipOf({ a: "text" }), FLAGS, 1, 2)],
  ["not a zip", () => Buffer.from("a,b\n")],
  [
    "more than 20,000 files",
    () => zipOf(Object.fromEntries(Array.from({ length: ZIP_LIMITS.entries + 1 }, (_, n) => [`f${n}`, ""]))),
  ],
])("a bad zip is refused whole: %s", async (why, make) => {
  await expect(unzip(make())).rejects.toThrow(why);
});

describe("an export", () => {
  const open = async (zip) => unpackExport(await readZip(new Blob([zip]), "x.zip"));
  const described = async (items) =>
    (
      await Promise.all(
        items.map(async (it) => JSON.stringify([it.workspace, it.name, it.path, await it.data?.text()])),
      )
    ).sort();
  const fileAt = (path, workspace = "default") => ({ workspace, path, data: new Blob([JSON.stringify(path)]) });

  async function expectRoundTrip(contents, limits = ZIP_LIMITS) {
    const parts = packExport(contents, limits);
    for (const entries of parts) {
      expect(entries.length).toBeLessThanOrEqual(limits.entries);
      expect(entries.reduce((sum, { data }) => sum + (data?.size ?? 0), 0)).toBeLessThanOrEqual(limits.bytes);
      // Unpacked by hand, on any system, nothing lands outside the folder.
      for (const { path } of entries) expect(path).not.toMatch(/\\|(^|\/)\.\.(\/|$)/);
    }
    const read = await Promise.all(parts.map(async (entries) => open(await writeZip(entries))));
    for (const kind of ["notebooks", "files"]) {
      expect(await described(read.flatMap((part) => part[kind]))).toEqual(await described(contents[kind]));
    }
    return read;
  }

  test("gives back whatever a workspace can hold", async () => {
    const paths = [
      "..\\results.csv",
      "out\\table.csv",
      "a\\",
      "Thumbs.db",
      "__MACOSX/._a",
      " a ",
      "a\n",
      "\ud800",
      "\ufeffa",
      "C:",
      "sandtab-export.json",
    ];
    const folders = ["empty", "b/c\\d"].map((path) => ({ workspace: "default", path }));
    const notebooks = ["a/b", "a:b", "\udc00"].map((name) => ({ name, workspace: "default", data: new Blob([name]) }));
    await expectRoundTrip({ notebooks, files: [...paths.map((it) => fileAt(it)), fileAt("a", "../x"), ...folders] });
    await expectRoundTrip({ notebooks: [], files: [] });

    const unit = fc.constantFrom(..."a. \\%:\r\u00e9\u0301", "\udc00", "..", "%5C");
    const segment = fc.string({ unit, minLength: 1, maxLength: 4 }).filter((it) => it !== "." && it !== "..");
    const path = fc.array(segment, { minLength: 1, maxLength: 3 }).map((it) => it.join("/"));
    const property = fc.asyncProperty(fc.uniqueArray(path), async (all) => {
      await expectRoundTrip({ notebooks: [], files: all.map((it) => fileAt(it)) });
    });
    await fc.assert(property, { seed: 1, numRuns: 30 });
  });

  test("is split into zips within the limits, and a notebook stays with its file", async () => {
    const files = Array.from({ length: 9 }, (_, n) => ({
      ...fileAt(`${n}.ipynb`),
      data: new Blob(["x".repeat(2000)]),
    }));
    const notebooks = [{ name: "8", ...files[8] }];
    for (const limits of [
      { entries: 4, bytes: 1e6 },
      { entries: 100, bytes: 8000 },
    ]) {
      const parts = await expectRoundTrip({ notebooks, files }, limits);
      expect(parts).toHaveLength(4);
      expect(parts[0].files[0].path).toBe(parts[0].notebooks[0].path);
    }
  });

  const version1 = {
    "notebooks/A.ipynb": "{}",
    "files/default/data/a.csv": "1",
    "sandtab-export.json": '{"version":1,"notebooks":[{"file":"notebooks/A.ipynb","name":"A","workspace":"default"}]}',
  };
  const renamed = (rename) => Object.fromEntries(Object.entries(version1).map(([path, text]) => [rename(path), text]));

  test.each([
    ["as it was written", version1],
    ["zipped again on macOS", { ...renamed((path) => `my/${path}`), "my/": "", "__MACOSX/my/._files": "x" }],
    ["zipped again on Windows", renamed((path) => path.replaceAll("/", "\\"))],
  ])("of version 1 opens %s", async (_, files) => {
    const contents = await open(zipOf(files));
    expect(await described(contents.notebooks)).toEqual(['["default","A",null,"{}"]']);
    expect(await described(contents.files)).toEqual(['["default",null,"data/a.csv","1"]']);
  });

  test("of version 1 keeps the odd names that it was written with", async () => {
    const odd = { "files/default/..\\r.csv": "", "files/default/Thumbs.db": "", "files/default/x\\": "" };
    const { files } = await open(zipOf({ ...odd, ...version1 }));
    expect(files.filter((it) => it.data).map((it) => it.path)).toEqual(["..\\r.csv", "Thumbs.db", "x\\", "data/a.csv"]);
  });

  test("in a folder beside other files is part of an ordinary zip", async () => {
    expect(await open(zipOf({ ...renamed((path) => `old/${path}`), "data.csv": "" }))).toBeUndefined();
  });

  test.each([
    { "sandtab-export.json": "{" },
    { "sandtab-export.json": '{"version":3,"notebooks":[]}' },
    { "sandtab-export.json": '{"version":2,"notebooks":[null]}' },
    { "sandtab-export.json": '{"version":2,"notebooks":[],"renamed":[{"file":"notebooks/A.ipynb"}]}' },
    { "files/default/../up": "" },
  ])("is refused whole with %j", async (damage) => {
    await expect(open(zipOf({ ...version1, ...damage }))).rejects.toThrow("damaged");
  });

  test("names only the folders that are empty", () => {
    const entries = [{ path: "a" }, { path: "a/b" }, { path: "c" }, fileAt("c/d")];
    expect(withoutImpliedFolders(entries).map(({ path }) => path)).toEqual(["a/b", "c/d"]);
  });
});
