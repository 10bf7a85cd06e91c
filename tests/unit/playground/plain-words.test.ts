import { expect, test } from "vitest";
import { readCode, readSandboxOptions } from "../../../src/api/options.js";
import { messageOf } from "../../../src/app/notices/notices.js";
import { plainOutput } from "../../../src/app/notices/plain-words.js";
import { readContextOptions } from "../../../src/context/options.js";
import { normalizePath } from "../../../src/protocol/paths.js";

const context = (options) => () =>
  readContextOptions({ name: "a", ...options }, readSandboxOptions({ maxNetwork: "*" }));

// The errors are the library's own, so that a change to its wording fails here.
test.each([
  [context({ name: " " }), "Give it a name, of at most 200 characters."],
  [context({ network: ["example.com/a"] }), '"example.com/a" is not a site for network access. Write it like'],
  [context({ description: "a".repeat(10_001) }), "The description can have at most 10000 characters."],
  [context({ timeoutMs: 0 }), "The time limit must be a number above 0."],
  [context({ memoryLimitMb: -1 }), "The memory limit must be a number above 0."],
  [() => readCode(" ".repeat(10_000_001)), "This cell is over the limit of 10 MB."],
  [() => normalizePath("a".repeat(1025)), "A path can have at most 1024 characters."],
  [() => normalizePath("../a"), '"../a" is outside your files.'],
])("refusal %# is said in a person's words", async (refused, words) => {
  expect(await Promise.resolve().then(refused).catch(messageOf)).toContain(words);
});

test("a cell's error is reworded, and what it prints is not", () => {
  const text = "the origin https://a.test is not in `network`";
  const plain = "the origin https://a.test is not in the context's network access (see Contexts)";
  const error = { output_type: "error", ename: "TypeError", evalue: text, traceback: [text] };
  expect(plainOutput(error)).toEqual({ ...error, evalue: plain, traceback: [plain] });
  expect(plainOutput({ output_type: "stream", name: "stdout", text }).text).toBe(text);
});
