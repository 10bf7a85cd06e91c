// Converts line endings as core.autocrlf, core.eol and the attributes `text` and `eol` ask.

import { unavailable } from "../../../system/errors.js";
import { decode, encode } from "../../../system/text.js";
import type { Config } from "../store/config.js";
import type { Attributes } from "./rules.js";

const [LF, CR] = [10, 13];
/** Backspace, tab, newline, form feed, return and escape. */
const PRINTABLE_CONTROLS = [8, 9, LF, 12, CR, 27];

export interface Endings {
  /** Whether it holds only for contents that look like text. */
  isGuessed: boolean;
  inWorktree: "lf" | "crlf";
}

/** Gives nothing if the file is to stay as it is. */
export function endingsFor(path: string, attributes: Attributes, config: Config): Endings | undefined {
  const { text = attributes.crlf, eol, filter } = attributes;
  const lacking = ["ident", "working-tree-encoding"].find((name) => attributes[name]);
  if (lacking) throw unavailable(`the attribute ${lacking} (of ${path})`);
  if (filter && config.settings.some(({ key }) => key.startsWith(`filter.${filter}.`)))
    throw unavailable(`the filter ${filter} (of ${path})`);
  if (text === false) return undefined;
  const auto = config.get("core.autocrlf") === "input" ? "lf" : config.flag("core.autocrlf") ? "crlf" : undefined;
  if (eol === "lf" || eol === "crlf") return { isGuessed: text === "auto", inWorktree: eol };
  if (!text) return auto && { isGuessed: true, inWorktree: auto };
  return { isGuessed: text === "auto", inWorktree: auto ?? (config.get("core.eol") === "crlf" ? "crlf" : "lf") };
}

function looksLikeText(bytes: Uint8Array): boolean {
  let [controls, breaks] = [0, 0];
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] as number;
    if (byte === 0 || (byte === CR && bytes[at + 1] !== LF)) return false;
    if (byte === CR || byte === LF) breaks++;
    else if (byte === 127 || (byte < 32 && !PRINTABLE_CONTROLS.includes(byte))) controls++;
  }
  return (bytes.length - controls - breaks) >> 7 >= controls - Number(bytes.at(-1) === 26);
}

/** `staged` gives the file as the index has it. A guess never converts one that was committed with CRLF. */
export async function toRepository(
  bytes: Uint8Array,
  endings: Endings | undefined,
  staged: () => Promise<Uint8Array | undefined>,
): Promise<Uint8Array> {
  if (!endings || !bytes.includes(CR)) return bytes;
  if (endings.isGuessed) {
    const before = looksLikeText(bytes) && ((await staged()) ?? new Uint8Array());
    if (!before || (before.includes(CR) && looksLikeText(before))) return bytes;
  }
  return bytes.filter((byte, at) => byte !== CR || bytes[at + 1] !== LF);
}

export function toWorktree(bytes: Uint8Array, endings: Endings | undefined): Uint8Array {
  if (endings?.inWorktree !== "crlf") return bytes;
  if (endings.isGuessed && (bytes.includes(CR) || !looksLikeText(bytes))) return bytes;
  return encode(decode(bytes).replace(/\r?\n/g, "\r\n"));
}
