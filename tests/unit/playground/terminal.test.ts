import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { complete } from "../../../src/app/terminal/completion.js";
import { edit, keysIn } from "../../../src/app/terminal/line.js";

vi.mock("../../../src/app/sandbox/sandbox.js", () => ({}));
vi.mock("../../../src/app/storage/storage-name.js", () => ({}));

const typed = (...data) => data.flatMap(keysIn).reduce(edit, { before: "", after: "" });

test("keys move and erase by whole letters and words", () => {
  expect(typed("a👩‍🔬é", "\x1b[D", "\x7f", "X")).toEqual({ before: "aX", after: "é" });
  expect(typed("git add  x", "\x17\x17", "\x01", "\x1b[3~", "\x1bf")).toEqual({ before: "it", after: " " });
});

test("the terminal's answer to a program's query types nothing", () => {
  expect(typed("\x1b[?1;2c", "\x1bP1$r0m\x1b\\", "\x1b]11;rgb:00/00/00\x07")).toEqual({ before: "", after: "" });
});

test("a completed name is that file to bash, whatever is in it", async () => {
  const name = fc.string({ unit: fc.constantFrom(..."a é'\"$`\\;&*!#(\n\x1b") }).map((rest) => `f${rest}`);
  const property = fc.asyncProperty(name, fc.constantFrom("f", "'f", '"f', "./f"), async (file, start) => {
    const cwd = mkdtempSync(join(tmpdir(), "sandtab-completion-"));
    const bash = (script) => execFileSync("bash", ["-c", script], { cwd, encoding: "utf8" });
    writeFileSync(join(cwd, file), "found");
    const { addition } = await complete({ ask: async (script) => ({ stdout: bash(script) }) }, `cat ${start}`);
    expect(bash(`cat ${start}${addition}`)).toBe("found");
    rmSync(cwd, { recursive: true });
  });
  await fc.assert(property, { numRuns: 60, seed: 1 });
});
