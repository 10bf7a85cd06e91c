// Rewriting only inserts text, or swaps one name for other text, and never adds a line. Each edit sits between two
// comments, so the user's own text and columns can be read back from the rewritten code alone.

/** Every name that the rewrite adds starts with this. */
export const PREFIX = "$st$";
/** The global through which rewritten code calls the namespace and the supervisor. */
export const HOOKS = PREFIX;
/** The global array of countdowns, one for each loop and function. At zero, the code polls for a stop. */
export const FUEL = `${PREFIX}fuel`;
export const FUEL_SITES = 4096;
/** The most passes between two polls. All its bits are set. */
export const MAX_FUEL = 8191;
/** The global array whose entry at `lockSlot(name)` is not zero while that name is constant or uninitialised. */
export const LOCKS = `${PREFIX}locks`;
export const LOCK_SLOTS = 65536;
/** The global array whose one entry is not zero while a checkpoint probes a function. */
export const PROBING = `${PREFIX}probing`;
/** How many arguments a probe is called with. */
export const PROBE_ARITY = 32;

/** Matches one edit. Its closing comment is optional, as the text of an arrow function can end inside an edit. */
const EDIT = / \/\*\$st<([^*]*)\*\/.*?(?:\/\*\$st>\*\/|$)/gs;

export function mark(inserted: string, replaced = ""): string {
  return inserted || replaced ? ` /*$st<${replaced}*/${inserted}/*$st>*/` : "";
}

export function originalText(rewritten: string): string {
  return rewritten.replace(EDIT, "$1");
}

/** Columns count from 0. One inside an edit maps to where the edit was made. */
export function originalColumn(rewrittenLine: string, column: number): number {
  let added = 0;
  for (const { index, 0: edit, 1: replaced = "" } of rewrittenLine.matchAll(EDIT)) {
    if (index >= column) break;
    if (column < index + edit.length) return index - added;
    added += edit.length - replaced.length;
  }
  return column - added;
}

/** Hashes a name to an index of `LOCKS`. A collision is harmless: it only leads to a slower, exact check. */
export function lockSlot(name: string): number {
  let hash = 0;
  for (let at = 0; at < name.length; at++) hash = (hash * 131 + name.charCodeAt(at)) % LOCK_SLOTS;
  return hash;
}

/** A string as source text on one line. */
export function quote(value: string): string {
  return JSON.stringify(value).replaceAll("\u2028", "\\u2028").replaceAll("\u2029", "\\u2029");
}

/** Takes our names out of an engine's message, such as "(0 , $st$imports.f) is not a function". */
export function withoutHelpers(text: string): string {
  if (!text.includes(PREFIX)) return text;
  return text
    .replace(/\(0 ?, ?\$st\$(?:imports|box_[^.]+)\.([^)\s]+)\)/g, "$1")
    .replace(
      /\$st\$\.(?:resume|keep|trace|hold)(\(\.\.\.\)| is not a function or its return value)/g,
      "(intermediate value)",
    )
    .replace(/\$st\$(?:imports\.|box_[^.]+\.|\.ref\.|\.init\.|hoisted_)/g, "");
}
