// The three ways in which pdftotext sets out a page.

import { type Block, blocksOf, joined, type Line, rowsOf, SAME_LINE, wordsOf } from "./blocks.js";
import type { Glyph } from "./document.js";

/** A block that is further below the last, in sizes of the font, has an empty line before it. */
const FLOW_GAP = 2.5;
const MOST_LINE_FEEDS = 5;
const SPACES_BETWEEN_BLOCKS = 3;

export type Mode = keyof typeof modes;

const modes = { reading: inReadingOrder, layout: asLaidOut, raw: asDrawn };

/** Text that is turned, such as the label of an axis, follows the page's main text. */
export function textOf(glyphs: Glyph[], mode: Mode): string {
  const byTurns = [0, 1, 2, 3].map((turns) => glyphs.filter((it) => it.turns === turns));
  return byTurns
    .sort((a, b) => b.length - a.length)
    .map((it) => modes[mode](wordsOf(it)))
    .join("");
}

function asDrawn(words: Line[]): string {
  const lines: Line[][] = [];
  for (const word of words) {
    const last = lines.at(-1)?.at(-1);
    const goesOn =
      last && Math.abs(word.base - last.base) < SAME_LINE * last.size && word.left > last.right - last.size / 2;
    if (goesOn) lines.at(-1)?.push(word);
    else lines.push([word]);
  }
  return lines.map((line) => `${joined(line).text}\n`).join("");
}

function inReadingOrder(words: Line[]): string {
  const blocks = ordered(blocksOf(words));
  const flows: Line[][] = [];
  for (const [index, block] of blocks.entries()) {
    const above = blocks[index - 1];
    if (!above || !flowsOn(above, block)) flows.push([]);
    for (const line of block.lines) flows.at(-1)?.push(line);
  }
  // A hyphen at the end of a line is taken to split a word.
  return flows
    .map(
      (lines) =>
        `${lines
          .map(({ text }) => text)
          .join("\n")
          .replaceAll("-\n", "")}\n\n`,
    )
    .join("");
}

function flowsOn(above: Block, block: Block): boolean {
  const [last, first] = [above.lines[0], block.lines[0]] as [Line, Line];
  const gap = block.top - above.bottom;
  const isUnder = block.left < above.right && block.right > above.left && block.top > above.top;
  return isUnder && gap <= FLOW_GAP * last.size && first.size <= last.size;
}

/** Columns are read one after another, but the cells of a table row by row. */
function ordered(blocks: Block[]): Block[] {
  if (blocks.length <= 1) return blocks;
  const [columns, bands] = [columnsOf(blocks), cut(blocks, "top", "bottom")];
  if (columns.length > 1 && !isTable(bands)) return columns.flatMap(ordered);
  if (bands.length === 1) return blocks.toSorted((a, b) => a.top - b.top || a.left - b.left);
  if (columns.length > 1) return bands.flatMap(ordered);
  // Bands stay together while the same gap runs through them, as between the paragraphs of two columns.
  const parts: Block[][] = [];
  for (const band of bands) {
    const last = parts.at(-1);
    if (last && columnsOf(last).length > 1 && columnsOf([...last, ...band]).length > 1)
      parts[parts.length - 1] = [...last, ...band];
    else parts.push(band);
  }
  return parts.flatMap(ordered);
}

function isTable(bands: Block[][]): boolean {
  const isRow = (band: Block[]) =>
    band.length > 1 && band.every(({ top }) => Math.abs(top - (band[0] as Block).top) < 2);
  return bands.filter(isRow).length > Math.max(1, bands.length / 2);
}

const columnsOf = (blocks: Block[]) => cut(blocks, "left", "right");

/** Splits the blocks at each gap that runs right through them. */
function cut(blocks: Block[], start: "left" | "top", end: "right" | "bottom"): Block[][] {
  const parts: Block[][] = [];
  let reach = -Infinity;
  for (const block of blocks.toSorted((a, b) => a[start] - b[start])) {
    if (block[start] > reach) parts.push([]);
    parts.at(-1)?.push(block);
    reach = Math.max(reach, block[end]);
  }
  return parts;
}

function asLaidOut(words: Line[]): string {
  const starts = columnsOfLines(blocksOf(words));
  const rows = rowsOf([...starts.keys()]);
  return rows
    .map((row, index) => {
      let [text, width] = ["", 0];
      for (const line of row) {
        const start = Math.max(starts.get(line) as number, width && width + 1);
        text += " ".repeat(start - width) + line.text;
        width = start + line.middles.length;
      }
      const [last, next] = [row.at(-1) as Line, rows[index + 1]?.[0]];
      const feeds = next ? Math.floor((next.base - last.base) / last.size) : 1;
      return text + "\n".repeat(Math.max(1, Math.min(feeds, MOST_LINE_FEEDS)));
    })
    .join("");
}

/** The column of text in which each line starts: the first that keeps it to the right of all that is left of it. */
function columnsOfLines(blocks: Block[]): Map<Line, number> {
  const starts = new Map<Line, number>();
  const placed: { block: Block; start: number; width: number }[] = [];
  for (const block of blocks.toSorted((a, b) => a.left - b.left || a.top - b.top)) {
    const start = placed.reduce((most, { block: { left, right }, start, width }) => {
      const share = Math.floor(((block.left - left) / (right - left || 1)) * width);
      return Math.max(most, start + (block.left > right ? width + SPACES_BETWEEN_BLOCKS : share));
    }, 0);
    const indents = indentsOf(block);
    for (const [line, indent] of indents) starts.set(line, start + indent);
    const width = [...indents].reduce((most, [line, indent]) => Math.max(most, indent + line.middles.length), 0);
    placed.push({ block, start, width });
  }
  return starts;
}

function indentsOf({ lines }: Block): Map<Line, number> {
  const indents = new Map<Line, number>();
  for (const line of lines.toSorted((a, b) => a.left - b.left)) {
    let indent = 0;
    for (const [{ middles }, start] of indents) {
      const passed = middles.findIndex((middle) => middle > line.left);
      indent = Math.max(indent, start + (passed < 0 ? middles.length + 1 : passed));
    }
    indents.set(line, indent);
  }
  return indents;
}
