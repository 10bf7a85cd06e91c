import { randomBytes } from "node:crypto";
import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { createCell, createNotebook } from "sandtab/notebook";
import { expect, test } from "vitest";
import { embedSnippet } from "../../../src/app/transfer/embed-snippet.js";
import {
  decodeShared,
  encodeShared,
  FILE_LIMITS,
  MAX_INFLATED_BYTES,
  MAX_PAYLOAD_CHARS,
  ShareLinkError,
} from "../../../src/app/transfer/share-link.js";

const pack = (content) => gzipSync(content).toString("base64url");
const notebookOf = (...sources) => ({
  ...createNotebook("javascript"),
  cells: sources.map((it) => createCell("code", it)),
});
const text = fc.string({ unit: "grapheme" });

test("any name and cells come back from a link, which needs no escaping", async () => {
  const property = fc.asyncProperty(text, fc.array(text), async (name, sources) => {
    const shared = { name, notebook: notebookOf(...sources) };
    const payload = await encodeShared(shared);
    expect(payload).toMatch(/^[\w-]+$/);
    expect(await decodeShared(payload)).toEqual(shared);
  });
  await fc.assert(property, { seed: 11 });
});

test("any payload gives a name and a notebook and nothing else, or a ShareLinkError", async () => {
  const good = await encodeShared({ name: "n", notebook: notebookOf("1 + 1") });
  const json = fc.jsonValue();
  const cells = fc.array(
    fc.record({
      cell_type: fc.constantFrom("code", "markdown", 3),
      id: json,
      source: json,
      outputs: json,
      metadata: json,
    }),
  );
  const ipynb = fc
    .record({ nbformat: fc.constantFrom(3, 4, "4"), metadata: json, cells })
    .map((it) => JSON.stringify(it));
  const payloads = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.uint8Array().map((bytes) => Buffer.from(bytes).toString("base64url")),
    fc
      .tuple(fc.nat(good.length), fc.string({ maxLength: 2 }))
      .map(([at, it]) => good.slice(0, at) + it + good.slice(at + 1)),
    fc.nat(good.length).map((length) => good.slice(0, length)),
    fc.json().map(pack),
    fc
      .record({ name: fc.oneof(text, json), ipynb, workspace: text, packagesUrl: text })
      .map((it) => pack(JSON.stringify(it))),
  );
  const outcomes = new Set();
  const property = fc.asyncProperty(payloads, async (payload) => {
    const result = await decodeShared(payload).catch((error) => error);
    outcomes.add(result instanceof ShareLinkError);
    if (result instanceof ShareLinkError) return;
    expect(result).toEqual({ name: expect.any(String), notebook: expect.objectContaining({ nbformat: 4 }) });
    for (const cell of result.notebook.cells)
      expect(cell).toMatchObject({ id: expect.any(String), source: expect.any(String) });
  });
  await fc.assert(property, { seed: 11, numRuns: 1000 });
  expect(outcomes.size).toBe(2);
});

test("a link that inflates past the limit, or is too long, is refused", async () => {
  await expect(decodeShared(pack(Buffer.alloc(4 * MAX_INFLATED_BYTES, " ")))).rejects.toThrow("more than 16 MB");
  await expect(decodeShared("A".repeat(MAX_PAYLOAD_CHARS + 1))).rejects.toThrow("longer than");
  const notebook = notebookOf("x".repeat(MAX_INFLATED_BYTES));
  await expect(encodeShared({ name: "", notebook })).rejects.toThrow("too large for a link");
});

const linkWith = (files) => pack(JSON.stringify({ name: "n", ipynb: JSON.stringify(notebookOf("1")), files }));

test("a link without files is as it always was, and one with files gives back their bytes", async () => {
  const notebook = notebookOf("1");
  const plain = await encodeShared({ name: "n", notebook, files: [] });
  expect(Object.keys(JSON.parse(gunzipSync(Buffer.from(plain, "base64url"))))).toEqual(["name", "ipynb"]);
  expect(Object.keys(await decodeShared(linkWith(undefined)))).toEqual(["name", "notebook"]);

  const given = {
    "data/é \\.bin": randomBytes(FILE_LIMITS.bytes),
    ".empty": Buffer.alloc(0),
    "data...": Buffer.alloc(0),
  };
  const sent = Object.entries(given).map(([path, bytes]) => ({ path, data: new Blob([bytes]) }));
  const { files } = await decodeShared(await encodeShared({ name: "n", notebook, files: sent }));
  expect(files.map(({ path }) => path)).toEqual(Object.keys(given));
  for (const { path, data } of files) expect(given[path].equals(await data.bytes())).toBe(true);
  const more = [...sent, { path: "b", data: new Blob(["b"]) }];
  await expect(encodeShared({ name: "n", notebook, files: more })).rejects.toThrow("at most 1 MB of files");
});

test("a link is refused for files that are too many, too large, out of place or malformed", async () => {
  const at = (...paths) => paths.map((path) => ({ path, base64: "" }));
  for (const [files, message] of [
    ...["../a", "/a", "a/../../b", "a//b", "a/", "", ".", "a\0"].map((path) => [at(path), "cannot lie at"]),
    [at("a", "a"), "cannot lie at “a”"],
    [at("a/b/c", "a"), "cannot lie at “a”"],
    [at(...Array.from({ length: 101 }, (_, index) => `${index}`)), "at most 100 files"],
    [[{ path: "a", base64: Buffer.alloc(FILE_LIMITS.bytes + 1).toString("base64") }], "at most 1 MB"],
    ...[null, {}, [null], at(1), [{ path: "a", base64: "*" }]].map((files) => [files, "damaged"]),
  ]) {
    await expect(decodeShared(linkWith(files))).rejects.toThrow(message);
  }
});

test("code stays text inside the iframe snippet", () => {
  const code = `"></iframe><script>&amp;'\n#`;
  const snippet = embedSnippet(
    { language: "python", cells: [code], theme: "dark" },
    "https://example.test/a/#view=home",
  );
  const url = new URL(snippet.match(/^<iframe src="([^"<>]+)"[^<>]+><\/iframe>\n/)[1].replaceAll("&amp;", "&"));
  expect(url.pathname).toBe("/a/embed.html");
  expect(Object.fromEntries(new URLSearchParams(url.hash.slice(1)))).toEqual({
    language: "python",
    code,
    theme: "dark",
  });
});
