import { expect, test } from "vitest";
import { toEditorText, toFileText } from "../../../src/app/editor/line-ends.js";
import { fileNameOf, freeName, freePath, resolveLink } from "../../../src/app/notebook/names.js";
import { readNotebookFile } from "../../../src/app/transfer/ipynb.js";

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
