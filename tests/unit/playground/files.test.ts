import { randomBytes } from "node:crypto";
import { strToU8, zipSync } from "fflate";
import { expect, test } from "vitest";
import { toEditorText, toFileText } from "../../../src/app/editor/line-ends.js";
import { fileNameOf, freeName, freePath, resolveLink } from "../../../src/app/notebook/names.js";
import { readNotebookFile } from "../../../src/app/transfer/ipynb.js";
import { MAX_ZIP_ENTRIES, readZip, writeZip } from "../../../src/app/transfer/zip.js";

const zipOf = (files) =>
  Buffer.from(zipSync(Object.fromEntries(Object.entries(files).map(([path, text]) => [path, strToU8(text)]))));

async function unzip(bytes) {
  const files = await readZip(new Blob([bytes]), "x.zip");
  return Object.fromEntries(await Promise.all(files.map(async ({ path, data }) => [path, await data.text()])));
}

/** Sets a field of the zip's first directory entry. */
function patched(zip, offset, value, bytes = 4) {
  zip.writeUIntLE(value, zip.indexOf("PK\x01\x02", 0, "latin1") + offset, bytes);
  return zip;
}
const [FLAGS, METHOD, ORIGINAL_SIZE] = [8, 10, 24];

test("a zip from Windows or macOS gives the same files as a clean one", async () => {
  const messy = {
    "a\\b.txt": "1",
    "./c.txt": "2",
    "/d.txt": "3",
    "a/": "",
    "__MACOSX/a/._b.txt": "x",
    "a/.DS_Store": "x",
  };
  expect(await unzip(zipOf(messy))).toEqual({ "a/b.txt": "1", "c.txt": "2", "d.txt": "3" });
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
  ["another method than Deflate", () => patched(zipOf({ lzma: "text" }), METHOD, 14, 2)],
  ["not a zip", () => Buffer.from("a,b\n")],
  [
    "more than 20000 files",
    () => zipOf(Object.fromEntries(Array.from({ length: MAX_ZIP_ENTRIES + 1 }, (_, n) => [`f${n}`, ""]))),
  ],
])("a bad zip is refused whole: %s", async (why, make) => {
  await expect(unzip(make())).rejects.toThrow(why);
});

test.each(["latin1", "utf16le"])("a notebook saved as %s is refused, not misread", async (encoding) => {
  const bytes = Buffer.from('{"nbformat": 4, "cells": [{"source": "Größe"}]}', encoding);
  await expect(readNotebookFile(new Blob([bytes]), "x.ipynb")).rejects.toThrow(/x\.ipynb.*not UTF-8/);
});

test.each([
  ["\ufeffa\r\nb", "0a\nb\nc", "\ufeff0a\r\nb\r\nc"],
  ["a\rb\r", "a\nnew\nb\n", "a\rnew\rb\r"],
  ['h\r\n"x\ny"\r\nz\r\n', 'H\n"x\ny"\nZ\n', 'H\r\n"x\ny"\r\nZ\r\n'],
  ['h\r\n"x\ny"\r\n', 'h\nnew\n"x\ny"\n', 'h\r\nnew\r\n"x\ny"\r\n'],
  ['h\r\nold\r\n"x\ny"\r\n', 'h\n"x\ny"\n', 'h\r\n"x\ny"\r\n'],
  ["", "a\n", "a\n"],
])("the file %j, edited to %j, keeps its mark and line ends", (original, edited, saved) => {
  expect(toFileText(toEditorText(original), original)).toBe(original);
  expect(toFileText(edited, original)).toBe(saved);
});

test("links resolve inside the workspace only", () => {
  expect(resolveLink("../img/a%20b.png?x#y", "c#/book/one.ipynb")).toBe("c#/img/a b.png");
  expect(resolveLink("../../../up.ipynb", "one.ipynb")).toBe("up.ipynb");
  for (const href of ["https://example.test/a", "//example.test/a", "javascript:1"])
    expect(resolveLink(href)).toBeUndefined();
});

test("names are numbered rather than reused, and are safe to save", () => {
  expect(freeName(" ", new Set(["Untitled", "Untitled 2"]))).toBe("Untitled 3");
  expect(freePath("v1.2/a.csv", new Set(["v1.2/a.csv"]))).toBe("v1.2/a (2).csv");
  expect(freePath("v1.2/a", new Set(["v1.2/a"]))).toBe("v1.2/a (2)");
  expect(fileNameOf("../a:b", "py")).toBe("-a-b.py");
});
