// OpenAI's patch format, V4A. A hunk has no line numbers: it is found by its old lines, after the hunk before it and
// after the lines that its "@@" headers name.

import { nearMiss } from "./lines.js";
import { lineEndAt, refusal } from "./text-file.js";

interface Hunk {
  headers: string[];
  lines: { sign: string; text: string }[];
  isAtEnd: boolean;
}

const END_OF_FILE = "*** End of File";
/** The header of a unified diff, whose numbers a model seldom gets right. */
const LINE_NUMBERS = /^-\d+(,\d+)? \+\d+(,\d+)? @@/;

function linesOf(diff: string): string[] {
  const lines = diff.replace(/(\r?\n\*\*\* End Patch)?(\r?\n)?$/, "");
  return lines === "" ? [] : lines.split(/\r?\n/);
}

/** The text of a new file, each of whose lines has a "+" before it. */
export function createdText(diff: string): string {
  const lines = linesOf(diff);
  const bad = lines.findIndex((line) => !line.startsWith("+"));
  if (bad >= 0) throw refusal(`Line ${bad + 1} of the diff does not start with "+", as all of a new file's must.`);
  const text = lines.map((line) => line.slice(1)).join("\n");
  return text === "" || text.endsWith("\n") ? text : `${text}\n`;
}

function hunksOf(diff: string): Hunk[] {
  const hunks: Hunk[] = [];
  for (const [index, line] of linesOf(diff).entries()) {
    const isHeader = line.startsWith("@@");
    let hunk = hunks.at(-1);
    if (!hunk || (isHeader && hunk.lines.length > 0)) {
      hunk = { headers: [], lines: [], isAtEnd: false };
      hunks.push(hunk);
    }
    const header = isHeader && line.slice(2).trim().replace(LINE_NUMBERS, "").trim();
    if (header) hunk.headers.push(header);
    else if (line === END_OF_FILE) hunk.isAtEnd = true;
    // Models leave the space off an empty line.
    else if (/^[-+ ]|^$/.test(line)) hunk.lines.push({ sign: line[0] ?? " ", text: line.slice(1) });
    else if (!isHeader)
      throw refusal(`Line ${index + 1} of the diff starts with none of "@@", " ", "-" and "+": ${line.slice(0, 200)}`);
  }
  if (hunks.every(({ lines }) => lines.every(({ sign }) => sign === " ")))
    throw refusal("The diff adds and removes no line.");
  return hunks.filter(({ lines }) => lines.length > 0);
}

/** Throws unless every hunk fits. The lines that stay are the file's own, whatever spaces the diff gave them. */
export function patched(text: string, diff: string): string {
  // Each keeps its "\r". A last line with no ending gets one until the work is done.
  const lastEnd = text === "" || text.endsWith("\n") ? "" : lineEndAt(text, text.length);
  const old = (text + lastEnd).split("\n").slice(0, -1);
  const pieces: string[][] = [];
  let done = 0;
  for (const [index, hunk] of hunksOf(diff).entries()) {
    let at = placeOf(hunk, old, done);
    if (at === undefined) {
      const wanted = hunk.lines.filter(({ sign }) => sign !== "+").map((line) => line.text);
      const [what, clues] = wanted.length > 0 ? ["lines", wanted] : ["@@ line", hunk.headers];
      const where = hunk.isAtEnd ? "at the end of" : index > 0 ? `after hunk ${index} in` : "in";
      throw refusal(
        `Hunk ${index + 1} does not match: its ${what} cannot be found ${where} the file.${nearMiss(text, clues)}`,
      );
    }
    const fresh: string[] = [];
    pieces.push(old.slice(done, at), fresh);
    for (const line of hunk.lines) {
      // A new line ends as the one that it follows or replaces.
      if (line.sign === "+") fresh.push(line.text + (old[Math.max(0, at - 1)]?.endsWith("\r") ? "\r" : ""));
      else if (line.sign === " ") fresh.push(old[at++] as string);
      else at++;
    }
    done = at;
  }
  const result = [...pieces, old.slice(done), [""]].flat().join("\n");
  return lastEnd ? result.replace(/\r?\n$/, "") : result;
}

/** From strict to lenient. A line that is removed must always have its indentation right. */
const LIKENESSES: ((ours: string, line: Hunk["lines"][number]) => boolean)[] = [
  (ours, { text }) => ours === text || ours === `${text}\r`,
  (ours, { text }) => ours.trimEnd() === text.trimEnd(),
  (ours, { text, sign }) => (sign === " " ? ours.trim() === text.trim() : ours.trimEnd() === text.trimEnd()),
];

function placeOf({ headers, lines, isAtEnd }: Hunk, old: string[], done: number): number | undefined {
  const wanted = lines.filter(({ sign }) => sign !== "+");
  const last = old.length - wanted.length;
  const header = headers.length > 0 ? headerAt(headers, old, done) : done;

  function search(from: number): number | undefined {
    for (const isLike of LIKENESSES) {
      for (let at = from; at <= last; at++) {
        if (wanted.every((line, offset) => isLike(old[at + offset] as string, line))) return at;
      }
    }
  }

  if (isAtEnd) return search(Math.max(done, last));
  if (header !== undefined) {
    // Bare additions go after the header's line, while old lines may begin with it.
    return search(Math.max(done, wanted.length === 0 && headers.length > 0 ? header + 1 : header));
  }
  // A header that the file lacks does no harm if the lines can mean only one place.
  const place = wanted.length > 0 ? search(done) : undefined;
  return place !== undefined && search(place + 1) === undefined ? place : undefined;
}

/** The line of the last header. Hunks in one class or function repeat its header, which then lies before `done`. */
function headerAt(headers: string[], old: string[], done: number): number | undefined {
  let at = -1;
  for (const header of headers) {
    const find = (fits: (line: string) => boolean) => {
      const earlier = old.findLastIndex((line, index) => index > at && index < done && fits(line.trim()));
      return earlier >= 0 ? earlier : old.findIndex((line, index) => index > at && fits(line.trim()));
    };
    const exact = find((line) => line === header);
    at =
      exact >= 0
        ? exact
        : find((line) => line.startsWith(header) && !/\w\w/.test(line.slice(header.length - 1, header.length + 1)));
    if (at < 0) return undefined;
  }
  return at;
}
