// The edits between two lists of lines, each placed where git would show it.

import type { Process } from "../../../system/process.js";
import { histogram, myers, type Side } from "./align.js";

/** Lines `from` up to `to` became lines `newFrom` up to `newTo`, all counted from 0. */
export interface Edit {
  from: number;
  to: number;
  newFrom: number;
  newTo: number;
}

export interface EditOptions {
  algorithm?: "myers" | "histogram";
  /** Lines are equal if this gives the same for them. */
  keyOf?(line: string): string;
  /** Whether an edit that could be in several places goes where the indentation suggests. */
  followsIndent?: boolean;
}

/** A run of marked lines, which may be empty. There is one between any two unmarked lines. */
class Run {
  start = 0;
  end = 0;

  constructor(private readonly side: Side) {
    this.grow();
  }

  get size(): number {
    return this.end - this.start;
  }

  /** Goes to the next run or the one before. */
  step(way: 1 | -1): void {
    this.start = this.end = way > 0 ? this.end + 1 : this.start - 1;
    this.grow();
  }

  /** Moves its marks by a line if that means the same, and joins any run that it meets. */
  slide(way: 1 | -1): boolean {
    const { lines, marks } = this.side;
    const [gained, lost] = way > 0 ? [this.end, this.start] : [this.start - 1, this.end - 1];
    if (lines[gained] !== lines[lost]) return false;
    [marks[gained], marks[lost], this.start, this.end] = [1, 0, this.start + way, this.end + way];
    this.grow();
    return true;
  }

  private grow(): void {
    while (this.side.marks[this.end]) this.end++;
    while (this.side.marks[this.start - 1]) this.start--;
  }
}

const [MOST_INDENT, MOST_BLANKS, MOST_SLIDE, INDENT_WEIGHT] = [200, 20, 100, 60];

/** A blank line has none. */
function indentOf(line = ""): number | undefined {
  let width = 0;
  for (const character of line) {
    if (width >= MOST_INDENT || !" \t\r\n".includes(character)) return Math.min(width, MOST_INDENT);
    width += character === " " ? 1 : character === "\t" ? 8 - (width % 8) : 0;
  }
  return undefined;
}

/** How bad it is for an edit to begin or end just above this line. The weights are git's. */
function badnessOfCut(lines: string[], at: number): { indent: number; penalty: number } {
  const look = (start: number, step: number): [blanks: number, indent?: number] => {
    for (let blanks = 0; blanks < MOST_BLANKS; blanks++) {
      const line = lines[start + blanks * step];
      if (line === undefined || indentOf(line) !== undefined) return [blanks, indentOf(line)];
    }
    return [MOST_BLANKS, 0];
  };
  const [own, [blanksAbove, above], [blanksAfter, below]] = [indentOf(lines[at]), look(at - 1, -1), look(at + 1, 1)];
  const [indent, blanksBelow] = [own ?? below, own === undefined ? 1 + blanksAfter : 0];
  const blanks = blanksAbove + blanksBelow;
  let penalty = (at === 0 ? 1 : 0) + (at >= lines.length ? 21 : 0) - 30 * blanks + 6 * blanksBelow;
  if (indent !== undefined && above !== undefined && indent !== above) {
    if (indent > above) penalty += blanks ? 10 : -4;
    else penalty += blanks ? 17 : (below ?? -1) > indent ? 24 : 23;
  }
  return { indent: indent ?? -1, penalty };
}

function bestEnd(lines: string[], { end: last, size }: Run, earliest: number): number {
  let best = { end: last, indent: Infinity, penalty: Infinity };
  for (let end = Math.max(earliest, last - size - 1, last - MOST_SLIDE); end <= last; end++) {
    const [top, bottom] = [badnessOfCut(lines, end - size), badnessOfCut(lines, end)];
    const [indent, penalty] = [top.indent + bottom.indent, top.penalty + bottom.penalty];
    if (INDENT_WEIGHT * Math.sign(indent - best.indent) + penalty <= best.penalty) best = { end, indent, penalty };
  }
  return best.end;
}

/** Slides each run to join its neighbours, then to face a run of the other side, or else to where it reads best. */
function settle(side: Side, otherSide: Side, lines: string[] | undefined): void {
  const [run, other] = [new Run(side), new Run(otherSide)];
  const slide = (way: 1 | -1) => run.slide(way) && (other.step(way) ?? true);
  for (; run.start <= side.lines.length; run.step(1), other.step(1)) {
    let [earliest, facing]: [number, number?] = [run.end];
    for (let size = 0; size !== run.size; ) {
      size = run.size;
      while (slide(-1));
      [earliest, facing] = [run.end, undefined];
      do if (other.size > 0) facing = run.end;
      while (slide(1));
    }
    const end = facing ?? (lines && run.end > earliest ? bestEnd(lines, run, earliest) : run.end);
    while (run.end > end && slide(-1));
  }
}

export async function editsBetween(
  process: Process,
  a: string[],
  b: string[],
  options: EditOptions = {},
): Promise<Edit[]> {
  const { algorithm, keyOf = (line) => line, followsIndent } = options;
  const numbers = new Map<string, number>();
  const numberOf = (key: string) => numbers.get(key) ?? numbers.set(key, numbers.size).size - 1;
  const sideOf = (lines: string[]) => ({
    lines: Int32Array.from(lines, (line) => numberOf(keyOf(line))),
    marks: new Uint8Array(lines.length),
  });
  const [old, now] = [sideOf(a), sideOf(b)];
  await (algorithm === "histogram" ? histogram : myers)(process, old, now);
  settle(old, now, followsIndent ? a : undefined);
  settle(now, old, followsIndent ? b : undefined);
  const edits: Edit[] = [];
  for (const [x, y] = [new Run(old), new Run(now)]; x.start <= a.length; x.step(1), y.step(1))
    if (x.size + y.size > 0) edits.push({ from: x.start, to: x.end, newFrom: y.start, newTo: y.end });
  return edits;
}
