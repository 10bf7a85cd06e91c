import fc from "fast-check";
import { expect, test } from "vitest";
import { Terminal } from "../../../src/render/terminal.js";

function spansOf(...chunks) {
  const terminal = new Terminal();
  for (const chunk of chunks) terminal.write(chunk);
  return [...terminal.settled, ...terminal.line];
}

const textOf = (spans) => spans.map((span) => span.text).join("");

test.each([
  ["long line\rshort", "shortline"],
  ["one\r\ntwo\r\n", "one\ntwo\n"],
  ["done\r", "done"],
  ["ab\b\bc\n\bd", "cb\nd"],
  ["long line\r\x1b[Kshort", "short"],
  ["long\x1b[2K\x1b[1Gx", "x   "],
  ["\x1b[?25l\x1b]0;title\x07\x1b[2Aplain\x1b(B", "plain"],
  ["\x1b]8;;https://example.invalid\x1b\\link\x1b]8;;\x1b\\", "link"],
])("%j shows as %j", (written, shown) => {
  expect(textOf(spansOf(written))).toBe(shown);
});

test("styles add up, last across lines, and survive being partly overwritten", () => {
  const red = { color: "rgb(255 0 0)" };
  expect(spansOf("\x1b[38;5;196ma\n\x1b[1mbb\x1b[m\rc")).toEqual([
    { text: "a\n", style: red },
    { text: "c", style: {} },
    { text: "b", style: { ...red, fontWeight: "bold" } },
  ]);
});

test("a long line is never cut inside a character", () => {
  const text = `x${"😀".repeat(5000)}\n`;
  const spans = spansOf(text);
  expect(textOf(spans)).toBe(text);
  expect(spans.every((span) => span.text.isWellFormed())).toBe(true);
});

test("how a stream is cut into chunks makes no difference", () => {
  const piece = fc.constantFrom(
    "a",
    "bcd",
    "\n",
    "\r",
    "\b",
    "\x1b[31m",
    "\x1b[0m",
    "\x1b[K",
    "\x1b[1K",
    "\x1b]0;t\x1b\\",
  );
  const characters = (spans) => spans.flatMap(({ text, style }) => [...text].map((char) => [char, style]));
  const property = fc.property(fc.array(piece, { size: "medium" }), (pieces) => {
    const text = pieces.join("");
    expect(characters(spansOf(...text))).toEqual(characters(spansOf(text)));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("sandtab/render imports where there is no DOM", async () => {
  const { htmlDocument } = await import("sandtab/render");
  expect(htmlDocument("<a>", "<p>")).toContain("<title>&#60;a&#62;</title>");
});
