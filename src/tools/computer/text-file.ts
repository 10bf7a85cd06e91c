// A file as text that goes back to the very same bytes, so that an edit changes nothing but what it names.

import {
  latin1fromString,
  latin1toString,
  windows1252fromString,
  windows1252toString,
} from "@exodus/bytes/single-byte.js";
import { utf8toString } from "@exodus/bytes/utf8.js";
import { utf16fromStringLoose, utf16toString } from "@exodus/bytes/utf16.js";
import { SandboxError } from "../../protocol/errors.js";

/** An edit holds the text a few times over, in the page's own thread. */
export const MAX_EDIT_BYTES = 64 * 2 ** 20;
/** As in git, a NUL this early marks a file as binary. */
const BINARY_MARK_BYTES = 8000;

export interface Encoding {
  /** As `TextDecoder` knows it. */
  label: string;
  /** What a model is told of it. Plain UTF-8 needs no word. */
  name?: string;
  /** The byte order mark, which is no part of the text. */
  mark: number[];
  decode(bytes: Uint8Array): string;
  encode(text: string): BlobPart[];
}

/** Stray bytes stand in the text as the lone surrogates U+DC80 to U+DCFF. */
const STRAY = /([\udc80-\udcff])/u;
const SEQUENCE_OR_STRAY =
  /[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}|[\x80-\xff]/g;

const UTF_8: Encoding = {
  label: "utf-8",
  mark: [],
  decode(bytes) {
    try {
      return utf8toString(bytes);
    } catch {
      return latin1toString(bytes).replace(SEQUENCE_OR_STRAY, (it) =>
        it.length === 1 ? String.fromCharCode(0xdc00 + it.charCodeAt(0)) : utf8toString(latin1fromString(it)),
      );
    }
  },
  encode: (text) =>
    text.isWellFormed() ? [text] : text.split(STRAY).map((it, at) => (at % 2 ? Uint8Array.of(it.charCodeAt(0)) : it)),
};

/** Windows-1252 is what the web means by Latin-1. It gives every byte a character, so other old encodings survive it too. */
const LATIN_1: Encoding = {
  label: "windows-1252",
  name: "Latin-1",
  mark: [],
  decode: windows1252toString,
  encode(text) {
    try {
      return [windows1252fromString(text)];
    } catch {
      const all = windows1252toString(Uint8Array.from({ length: 256 }, (_, byte) => byte));
      const lacking = new RegExp(`[^\\0-\\x7f${all.slice(128)}]`, "u").exec(text)?.[0];
      throw refusal(
        `The file is in Latin-1, which has no "${lacking}". Convert it first, with iconv -f CP1252 -t UTF-8.`,
      );
    }
  },
};

const utf16 = (order: "le" | "be", mark: number[]): Encoding => ({
  label: `utf-16${order}`,
  name: "UTF-16",
  mark,
  decode: (bytes) => utf16toString(bytes, `uint8-${order}` as "uint8-le"),
  encode: (text) => [utf16fromStringLoose(text, `uint8-${order}` as "uint8-le")],
});

const MARKED: Encoding[] = [
  { ...UTF_8, name: "UTF-8 with a byte order mark", mark: [0xef, 0xbb, 0xbf] },
  utf16("le", [0xff, 0xfe]),
  utf16("be", [0xfe, 0xff]),
];

/** Gives undefined for a binary file. The bytes may end in the middle of a character if they are not `whole`. */
export function encodingOf(bytes: Uint8Array, whole = true): Encoding | undefined {
  const marked = MARKED.find(({ mark }) => mark.every((byte, at) => bytes[at] === byte));
  if (marked) return marked;
  if (bytes.subarray(0, BINARY_MARK_BYTES).includes(0)) return undefined;
  const text = new TextDecoder().decode(bytes, { stream: !whole });
  if (!text.includes("\ufffd")) return UTF_8;
  // A few stray bytes do not make Latin-1 of a file whose other letters are in UTF-8.
  let balance = 0;
  for (let at = 0; at < text.length; at++) if (text.charCodeAt(at) > 0x7f) balance += text[at] === "\ufffd" ? -1 : 1;
  return balance >= 0 || isUtf8(bytes, whole) ? UTF_8 : LATIN_1;
}

function isUtf8(bytes: Uint8Array, whole: boolean): boolean {
  try {
    new TextDecoder("utf-8", { fatal: true }).decode(bytes, { stream: !whole });
    return true;
  } catch {
    return false;
  }
}

/** Gives the file that has what `change` makes of this one's text. */
export async function withText(file: Blob, change: (text: string) => string): Promise<Blob> {
  if (file.size > MAX_EDIT_BYTES) {
    throw new SandboxError("LIMIT_EXCEEDED", `The file is over ${MAX_EDIT_BYTES / 2 ** 20} MB. Change it with sed -i.`);
  }
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = encodingOf(bytes);
  if (!encoding) throw refusal("The file is binary, not text.");
  const { mark, decode, encode } = encoding;
  return new Blob([Uint8Array.from(mark), ...encode(change(decode(bytes.subarray(mark.length))))]);
}

/** The ending of the line at this place in the text, or of the line before if that has none. */
export function lineEndAt(text: string, at: number): string {
  const next = text.indexOf("\n", at);
  return text[(next < 0 ? text.lastIndexOf("\n") : next) - 1] === "\r" ? "\r\n" : "\n";
}

export function refusal(why: string): SandboxError {
  return new SandboxError("INVALID_PARAMS", why);
}
