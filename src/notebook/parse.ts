import { messageOf, SandboxError } from "../protocol/errors.js";
import { isRecord } from "../protocol/nbformat.js";
import { parsePythonJson } from "./json.js";
import type { Metadata, Notebook } from "./model.js";
import { invalid, normalize } from "./normalize.js";
import { noteSpellings, quoteSpellings } from "./spellings.js";
import { upgradeVersion3 } from "./version3.js";
import { spreadWidgetState } from "./widgets.js";

/** The largest notebook that `parseNotebook` opens, as UTF-8. */
export const MAX_NOTEBOOK_BYTES = 200 * 2 ** 20;

/** JSON nested far deeper parses, but then overflows the stack of whatever stores or saves it. */
const MAX_DEPTH = 200;

/** What people have when they think they have a notebook. */
const lookalikes: [RegExp, string][] = [
  [/^\s*$/, "the file is empty"],
  [/^<{7} /m, "it has unresolved merge conflicts"],
  [/^\s*</, "it is a web page or XML; download the raw .ipynb file instead"],
  [/^version https:\/\/git-lfs/, "it is a Git LFS pointer; fetch the file that it points to"],
  [/^.{0,40}\0/s, "it is binary, or text that is not UTF-8"],
];

function parseJson(text: string): unknown {
  try {
    return parsePythonJson(text);
  } catch (error) {
    const known = lookalikes.find(([pattern]) => pattern.test(text));
    const cutShort = /^\s*\{/.test(text) && !text.trimEnd().endsWith("}");
    throw invalid(known?.[1] ?? `${cutShort ? "its JSON is cut short" : "it is not JSON"} (${messageOf(error)})`);
  }
}

function isDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth === 0 || Object.values(value).some((child) => isDeeperThan(depth - 1, child));
}

/** Reads the text of an .ipynb file of version 3 or 4. Throws INVALID_PARAMS or LIMIT_EXCEEDED, naming the cause. */
export function parseNotebook(text: string): Notebook {
  if (typeof text !== "string") throw new SandboxError("INVALID_PARAMS", "parseNotebook takes the text of a file.");
  // A character takes one to three bytes, so few texts need measuring.
  const bytes =
    text.length > MAX_NOTEBOOK_BYTES / 3 && text.length <= MAX_NOTEBOOK_BYTES ? new Blob([text]).size : text.length;
  if (bytes > MAX_NOTEBOOK_BYTES) {
    throw new SandboxError("LIMIT_EXCEEDED", `This notebook is over the limit of ${MAX_NOTEBOOK_BYTES / 2 ** 20} MB.`);
  }
  const json = text.replace(/^\uFEFF/, "");
  const raw = parseJson(json);
  if (!isRecord(raw) || typeof raw.nbformat !== "number") throw invalid('it is JSON, but has no "nbformat" number');
  if (raw.nbformat !== 3 && raw.nbformat !== 4) {
    throw new SandboxError(
      "INVALID_PARAMS",
      `This notebook is of nbformat ${raw.nbformat}; only 3 and 4 can be opened.`,
    );
  }
  const current = raw.nbformat === 3 ? upgradeVersion3(raw) : raw;
  if (isDeeperThan(MAX_DEPTH, current)) {
    throw new SandboxError("LIMIT_EXCEEDED", `This notebook has JSON nested more than ${MAX_DEPTH} levels deep.`);
  }
  const notebook = normalize(current);
  const quoted = quoteSpellings(json);
  // Version 3 also holds JSON inside its strings.
  if (quoted === json && raw.nbformat === 4) return spreadWidgetState(notebook);
  const twin = parsePythonJson(quoted) as Metadata;
  noteSpellings(notebook, normalize(raw.nbformat === 3 ? upgradeVersion3(twin, quoteSpellings) : twin));
  return spreadWidgetState(notebook);
}
