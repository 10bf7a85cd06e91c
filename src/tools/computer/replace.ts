// The edits of Anthropic's text editor. A model writes "\n" for any line ending, and the file keeps its own.

import { lineAt, nearMiss } from "./lines.js";
import { lineEndAt, refusal } from "./text-file.js";

const MOST_NAMED = 10;

/** What takes the place of the text from `start` to `end`. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

export function replacing(text: string, old: string, replacement: string): Splice {
  // One that spells out a carriage return means its line endings as they are.
  const isLiteral = old.includes("\r");
  const searched = isLiteral ? text : text.replaceAll("\r\n", "\n");
  const places: number[] = [];
  for (let at = searched.indexOf(old); at >= 0 && places.length <= MOST_NAMED; at = searched.indexOf(old, at + 1)) {
    places.push(at);
  }
  const [place] = places;
  if (place === undefined) throw refusal(`old_str is not in the file.${nearMiss(text, old.split("\n"))}`);
  if (places.length > 1) {
    const lines = new Set(places.slice(0, MOST_NAMED).map((at) => lineAt(searched, at)));
    const count = places.length > MOST_NAMED ? `over ${MOST_NAMED}` : places.length;
    throw refusal(
      `old_str is in the file ${count} times (line ${[...lines].join(", ")}). Give more of the text around the one you mean.`,
    );
  }
  if (isLiteral) return { start: place, end: place + old.length, text: replacement };
  const [start, end] = [withReturns(text, place), withReturns(text, place + old.length)];
  return { start, end, text: replacement.replace(/\r?\n/g, lineEndAt(text, start)) };
}

/** Where a place lies in the text, given where it lies once each CRLF is one character. */
function withReturns(text: string, place: number): number {
  let real = place;
  for (let at = text.indexOf("\r\n"); at >= 0 && at < real; at = text.indexOf("\r\n", at + 2)) real++;
  return real;
}

/** Puts whole lines after the line of this number, or for 0, before the first. */
export function inserting(text: string, after: number, lines: string): Splice {
  let start = 0;
  for (let count = 0; count < after; count++) {
    if (start === text.length) throw refusal(`insert_line is ${after}, but the file has ${count} lines.`);
    start = text.indexOf("\n", start) + 1 || text.length;
  }
  const isUnended = start > 0 && text[start - 1] !== "\n";
  const whole = isUnended ? `\n${lines}` : lines.endsWith("\n") ? lines : `${lines}\n`;
  return { start, end: start, text: whole.replace(/\r?\n/g, lineEndAt(text, Math.max(0, start - 1))) };
}
