// A PDF has only glyphs at places. This finds its words, lines and blocks. Each distance is a multiple of the font's
// size, and is the one that poppler goes by.

import type { Glyph } from "./document.js";

const WORD_GAP = 0.1;
const WORD_OVERLAP = 0.5;
export const SAME_LINE = 0.5;
/** Words that are further apart are in different columns, unless the lines round them join them. */
const COLUMN_GAP = 1;
/** In a block, words that are further apart are still not one line. */
const LINE_GAP = 1.5;
const LINE_SPACING = 1.5;
const SAME_SIZE = 0.05;

export interface Line extends Omit<Glyph, "turns"> {
  /** For each of its characters, where the middle is. */
  middles: number[];
}

export interface Block {
  lines: Line[];
  left: number;
  right: number;
  top: number;
  bottom: number;
}

export const topOf = ({ base, size }: Line) => base - 0.75 * size;
export const bottomOf = ({ base, size }: Line) => base + 0.2 * size;

/** In the order in which they were drawn. */
export function wordsOf(glyphs: Glyph[]): Line[] {
  const words: Line[] = [];
  let previous: Glyph | undefined;
  for (const glyph of glyphs) {
    const { text, left, right, base, size } = glyph;
    if (text.trim() === "") {
      previous = undefined;
      continue;
    }
    if (!previous || !continues(previous, glyph)) words.push({ text: "", left, right, base, size, middles: [] });
    const word = words.at(-1) as Line;
    word.text += text;
    word.middles.push((left + right) / 2);
    [word.left, word.right] = [Math.min(word.left, left), Math.max(word.right, right)];
    previous = glyph;
  }
  return words;
}

/** The letters of a ligature share one place, and those of Arabic or Hebrew go leftwards. */
function continues(previous: Glyph, { left, right, base, size }: Glyph): boolean {
  const gap = Math.max(left - previous.right, previous.left - right);
  return gap <= WORD_GAP * size && Math.abs(base - previous.base) <= WORD_GAP * size && size === previous.size;
}

/** Makes one line of words that are in order. */
export function joined([first, ...rest]: Line[]): Line {
  const line = { ...(first as Line), middles: [...(first as Line).middles] };
  for (const word of rest) {
    const isApart = Math.abs(word.left - line.right) > WORD_GAP * Math.min(word.size, line.size);
    line.text += isApart ? ` ${word.text}` : word.text;
    for (const middle of isApart ? [(line.right + word.left) / 2, ...word.middles] : word.middles)
      line.middles.push(middle);
    line.right = word.right;
    // A superscript at the start must not speak for the line.
    if (word.size > line.size * (1 + SAME_SIZE)) [line.base, line.size] = [word.base, word.size];
  }
  return line;
}

/** Those that share a baseline, from the top down, and each row from left to right. */
export function rowsOf(pieces: Line[]): Line[][] {
  const rows: Line[][] = [];
  let tallest: Line | undefined;
  for (const piece of pieces.toSorted((a, b) => a.base - b.base)) {
    const isLevel = tallest && piece.base - tallest.base <= SAME_LINE * Math.max(piece.size, tallest.size);
    if (!isLevel) rows.push([]);
    if (!isLevel || piece.size > (tallest as Line).size) tallest = piece;
    rows.at(-1)?.push(piece);
  }
  return rows.map((row) => row.sort((a, b) => a.left - b.left));
}

/** Joins the pieces of each row, but not across a gap that is wider than this, nor where they lie over each other. */
function linesOf(pieces: Line[], widestGap: number): Line[] {
  return rowsOf(pieces).flatMap((row) => {
    const runs: Line[][] = [];
    for (const piece of row) {
      const run = runs.findLast((it) => piece.left - (it.at(-1) as Line).right > -WORD_OVERLAP * piece.size);
      const last = run?.at(-1);
      if (last && piece.left - last.right < widestGap * Math.max(piece.size, last.size)) run?.push(piece);
      else runs.push([piece]);
    }
    return runs.map(joined);
  });
}

/** Lines of one size that stand close above one another. */
export function blocksOf(words: Line[]): Block[] {
  const groupOf = new Map<Line, Line[]>();
  let near: Line[] = [];
  for (const line of linesOf(words, COLUMN_GAP)) {
    near = near.filter(({ base, size }) => line.base - base <= LINE_SPACING * size);
    let group = [line];
    groupOf.set(line, group);
    for (const above of near) {
      const other = groupOf.get(above) as Line[];
      const isUnder = line.left < above.right && line.right > above.left;
      if (other === group || !isUnder || Math.abs(line.size - above.size) >= SAME_SIZE * above.size) continue;
      const [small, large] = group.length < other.length ? [group, other] : [other, group];
      for (const member of small) {
        large.push(member);
        groupOf.set(member, large);
      }
      group = large;
    }
    near.push(line);
  }
  return [...new Set(groupOf.values())].map((group) => {
    const lines = linesOf(group, LINE_GAP);
    const edge = (pick: typeof Math.min, side: (line: Line) => number) => lines.map(side).reduce((a, b) => pick(a, b));
    const [left, right] = [edge(Math.min, (it) => it.left), edge(Math.max, (it) => it.right)];
    return { lines, left, right, top: edge(Math.min, topOf), bottom: edge(Math.max, bottomOf) };
  });
}
