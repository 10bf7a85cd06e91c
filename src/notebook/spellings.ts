// JavaScript rounds 9007199254740993 and writes 1.0 as 1, and to Python both are changes. So an open notebook holds
// plain numbers, and the nearest metadata notes how the file spelled those that would change. Being in the metadata,
// the note follows its cell or output through copies and storage, and goes when that goes.

import { isRecord } from "../protocol/nbformat.js";
import { replaceNumbers } from "./json.js";
import type { Metadata, Notebook } from "./model.js";

/** The note has the shape of what it describes, with only the branches that lead to a spelling. */
const NOTE = "sandtab_numbers";
const JSON_NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?$/;

/** A notebook, a cell or an output. */
interface Part {
  metadata?: Metadata;
  cells?: Part[];
  outputs?: Part[];
  output_type?: string;
}

const isBranch = (value: unknown): value is Metadata => typeof value === "object" && value !== null;

/** Turns each number that JavaScript would write differently into a string of its spelling. */
export function quoteSpellings(json: string): string {
  return replaceNumbers(json, (number) =>
    JSON_NUMBER.test(number) && String(Number(number)) !== number ? `"${number}"` : number,
  );
}

/** Adds the notes to `part`. `quoted` is the same part, read from what `quoteSpellings` made of its file. */
export function noteSpellings(part: Part, quoted: Part | undefined): void {
  const { cells, outputs, ...own } = part;
  const note = spellingsOf(own, quoted);
  if (note && part.metadata) part.metadata[NOTE] = note;
  for (const [index, inner] of (cells ?? outputs ?? []).entries()) {
    noteSpellings(inner, (quoted?.cells ?? quoted?.outputs)?.[index]);
  }
}

function spellingsOf(value: unknown, quoted: unknown): unknown {
  if (typeof value === "number") return typeof quoted === "string" ? quoted : undefined;
  if (!isBranch(value) || !isBranch(quoted)) return undefined;
  const found = Object.entries(value)
    .map(([key, child]) => [key, spellingsOf(child, quoted[key])])
    .filter(([, spellings]) => spellings !== undefined);
  return found.length > 0 ? Object.fromEntries(found) : undefined;
}

/** Calls `stringify` on the notebook without its notes, and spells each number that is unchanged as its file did. */
export function withSpellings(notebook: Notebook, stringify: (notebook: Notebook) => string): string {
  const mark = crypto.randomUUID();

  function markPart(part: Part): Part {
    const { [NOTE]: note, ...metadata } = part.metadata ?? {};
    const marked = isRecord(note) ? (markValue({ ...part, metadata }, note) as Part) : part;
    if (marked.cells) return { ...marked, cells: marked.cells.map(markPart) };
    return marked.outputs ? { ...marked, outputs: marked.outputs.map(markPart) } : marked;
  }

  function markValue(value: unknown, note: unknown): unknown {
    if (typeof note === "string") return JSON_NUMBER.test(note) && Number(note) === value ? mark + note : value;
    if (!isBranch(value) || !isBranch(note)) return value;
    if (Array.isArray(value)) return value.map((child, index) => markValue(child, note[index]));
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, markValue(child, note[key])]));
  }

  return stringify(markPart(notebook) as Notebook).replace(new RegExp(`"${mark}([^"]+)"`, "g"), "$1");
}
