// Lines as models read them: numbered as by `cat -n`, and with no line endings.

import { boundary } from "../../outputs/text.js";

export const MAX_LINE_CHARS = 2000;
const AROUND = 3;
const MOST_SHOWN = 30;

export function numbered(line: string, number: number): string {
  const text =
    line.length > MAX_LINE_CHARS ? `${line.slice(0, boundary(line, MAX_LINE_CHARS))}[… the line goes on]` : line;
  return `${String(number).padStart(6)}\t${text.replace(/\r$/, "").toWellFormed()}`;
}

/** The number of the line that holds this place in the text. */
export function lineAt(text: string, at: number): number {
  let number = 1;
  for (let end = text.indexOf("\n"); end >= 0 && end < at; end = text.indexOf("\n", end + 1)) number++;
  return number;
}

/** The lines from one place in the text to another, with a few before and after. */
export function excerpt(text: string, start: number, end: number): string {
  const first = Math.max(1, lineAt(text, start) - AROUND);
  const last = lineAt(text, Math.max(start, end - 1)) + AROUND;
  const lines = text
    .replace(/\n$/, "")
    .split("\n", last)
    .slice(first - 1);
  const shown = lines.slice(0, MOST_SHOWN).map((line, index) => numbered(line, first + index));
  return [...shown, ...(lines.length > MOST_SHOWN ? ["[…]"] : [])].join("\n");
}

/** Says what the text has where it nearly has these lines, since a model cannot see why they did not match. */
export function nearMiss(text: string, wanted: string[]): string {
  const [longest = ""] = wanted.map((line) => line.trim()).sort((a, b) => b.length - a.length);
  const clues = [longest, ...wanted.map((line) => line.trim()).slice(0, 5)].filter(Boolean);
  const at = clues.map((clue) => text.indexOf(clue)).find((it) => it >= 0);
  return at === undefined ? "" : ` Spaces and tabs must match too. The nearest lines are:\n${excerpt(text, at, at)}`;
}
