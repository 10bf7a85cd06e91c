// Patches as `git apply` understands them, and what each does to a file's bytes.

import { isFailure } from "../../../system/errors.js";
import { decode, encode } from "../../../system/text.js";
import { splitLines } from "../../compare/align.js";
import {
  type FilePatch,
  type Hunk,
  readAnyPatches,
  reversed,
  unquoted,
  type Version,
} from "../../compare/read-patch.js";
import { refusal } from "../errors.js";
import { idOf } from "../store/objects.js";
import { applyDelta } from "../store/pack.js";
import { readBlock } from "./binary.js";

/** A file before or after a patch. Its id may be cut short. */
export interface End {
  path: string;
  mode?: number;
  id?: string;
}

/** It lacks `old` if it makes the file, and `new` if it deletes it. */
export interface Patch {
  old?: End;
  new?: End;
  isGit?: boolean;
  isCopy: boolean;
  hunks: Hunk[];
  /** The lines of a binary patch, from its heading on. It is empty if the patch only says that the files differ. */
  block?: string[];
}

export interface Reading {
  /** How many folders are taken off the start of each name. */
  strip: number;
  isReversed: boolean;
  /** Whether the lengths in the hunks' headers are to be worked out anew. */
  recounts: boolean;
}

function recounted(text: string): string {
  const hunk = /^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@[^\n]*\n((?:(?!--- [^\n]*\n\+\+\+ )(?:[-+ \\][^\n]*)?\n)*)/gm;
  return text.replace(hunk, (_, old, now, body: string) => {
    const count = (marks: string) => splitLines(body).filter((line) => marks.includes(line.charAt(0))).length;
    return `@@ -${old},${count(" -\n")} +${now},${count(" +\n")} @@\n${body}`;
  });
}

function convert(given: FilePatch, { strip, isReversed }: Reading): Patch {
  const facts = given.gitLines ?? [];
  const fact = (pattern: RegExp) => facts.map((line) => pattern.exec(line)).find(Boolean) ?? [];
  const [, oldId, newId, sharedMode] = fact(/^index ([\da-f]+)\.\.([\da-f]+)(?: (\d+))?/);
  const stripped = ({ name = "" }: Version) => {
    const parts = name.split(/\/+/);
    // A plain patch whose names have no folder has no prefix either.
    if (parts.length === 1 && !given.isGit) return name;
    if (parts.length <= strip) throw refusal(`the name ${name} has no ${strip} leading folders to remove`, 128);
    return parts.slice(strip).join("/");
  };
  const endOf = (version: Version, id: string | undefined, modeLine: RegExp, moveLine: RegExp): End | undefined => {
    if (version.isAbsent) return undefined;
    const [[, mode = sharedMode], [, moved]] = [fact(modeLine), fact(moveLine)];
    const path = moved
      ? unquoted(moved)
          .split("/")
          .slice(Math.max(0, strip - 1))
          .join("/")
      : stripped(version);
    return { path, id, mode: mode ? Number.parseInt(mode, 8) : undefined };
  };
  const old = endOf(given.old, oldId, /^(?:old|deleted file) mode (\d+)/, /^(?:rename|copy) from (.*)/);
  const now = endOf(given.new, newId, /^new (?:file )?mode (\d+)/, /^(?:rename|copy) to (.*)/);
  if (!old && !now) throw refusal("unable to find filename in patch", 128);
  // A plain patch never renames: of "a.orig" and "a", it means the shorter.
  if (old && now && !given.isGit) old.path = now.path = now.path.startsWith(old.path) ? old.path : now.path;
  const start = facts.findIndex((line) => /^(GIT binary patch|Binary files .* differ)$/.test(line));
  const blocks = facts
    .slice(start + 1)
    .join("\n")
    .split("\n\n");
  const block = start < 0 ? undefined : (blocks[Number(isReversed)] ?? "").split("\n").filter(Boolean);
  const rest = { isGit: given.isGit, isCopy: given.move === "copy", block };
  return isReversed
    ? { old: now, new: old, hunks: reversed(given).hunks, ...rest }
    : { old, new: now, hunks: given.hunks, ...rest };
}

export function readGitPatches(text: string, reading: Reading): Patch[] {
  try {
    const found = readAnyPatches(reading.recounts ? recounted(text) : text, true);
    const patches = found.filter((it) => it.old.name !== undefined).map((it) => convert(it, reading));
    return reading.isReversed ? patches.reverse() : patches;
  } catch (error) {
    if (!isFailure(error) || !error.message.startsWith("****")) throw error;
    const line = /line (\d+)/.exec(error.message)?.[1] ?? splitLines(text).length + 1;
    throw refusal(`corrupt patch at line ${line}`, 128);
  }
}

export interface Matching {
  ignoresSpace: boolean;
  /** Whether a hunk without context may be anywhere, and not only at an end of the file. */
  allowsBare: boolean;
}

/** A patch does not fit. */
export class Misfit extends Error {}

/** Finds the place nearest to where a hunk says it is. A line that is undefined has been patched, and matches nothing. */
function placeOf(keys: (string | undefined)[], wanted: string[], hunk: Hunk, allowsBare: boolean): number | undefined {
  const last = keys.length - wanted.length;
  const isAtStart = hunk.oldStart === 0 && (wanted.length === 0 || !allowsBare);
  const isAtEnd = !allowsBare && hunk.lines.at(-1)?.mark !== " ";
  const fits = (at: number) =>
    at >= 0 && at <= last && (!isAtEnd || at === last) && wanted.every((key, offset) => keys[at + offset] === key);
  if (isAtStart || isAtEnd) return [isAtStart ? 0 : last].find(fits);
  const guess = Math.min(hunk.newStart, keys.length);
  for (let distance = 0; distance <= keys.length; distance++) {
    if (fits(guess + distance)) return guess + distance;
    if (fits(guess - distance)) return guess - distance;
  }
  return undefined;
}

function patchText(path: string, text: string, hunks: Hunk[], { ignoresSpace, allowsBare }: Matching): string {
  const keyOf = (line: string) => (ignoresSpace ? line.replace(/[\r\n]+$/, "").replace(/[ \t\r]+/g, " ") : line);
  let rows = splitLines(text);
  let keys: (string | undefined)[] = rows.map(keyOf);
  for (const hunk of hunks) {
    const wanted = hunk.lines.filter(({ mark }) => mark !== "+").map((line) => keyOf(line.text));
    const start = placeOf(keys, wanted, hunk, allowsBare);
    if (start === undefined) throw new Misfit(`patch failed: ${path}:${hunk.oldStart + Math.sign(wanted.length)}`);
    let end = start;
    const made = hunk.lines.flatMap(({ mark, text }) => {
      if (mark === "+") return [text];
      end++;
      return mark === " " ? [rows[end - 1] as string] : [];
    });
    rows = rows.slice(0, start).concat(made, rows.slice(end));
    keys = keys.slice(0, start).concat(Array(made.length).fill(undefined), keys.slice(end));
  }
  return rows.join("");
}

function patchBinary(
  path: string,
  bytes: Uint8Array,
  { old, new: now }: Patch,
  [heading, ...rest]: string[],
): Uint8Array {
  const isRight = (end: End | undefined, bytes: Uint8Array) =>
    end ? idOf({ type: "blob", bytes }) === end.id : bytes.length === 0;
  if (!heading || (old ?? now)?.id?.length !== 40)
    throw new Misfit(`cannot apply binary patch to '${path}' without full index line`);
  if (!isRight(old, bytes))
    throw new Misfit(`the patch applies to '${path}' (${old?.id}), which does not match the current contents.`);
  try {
    const result = heading.startsWith("delta") ? applyDelta(bytes, readBlock(rest)) : readBlock(rest);
    if (isRight(now, result)) return result;
  } catch {
    // However it is damaged, the message below is the one that helps.
  }
  throw new Misfit(`binary patch to '${path}' is corrupt`);
}

/** Throws a `Misfit` if it does not apply. */
export function patched(path: string, bytes: Uint8Array, patch: Patch, matching: Matching): Uint8Array {
  if (patch.block) return patchBinary(path, bytes, patch, patch.block);
  return patch.hunks.length > 0 ? encode(patchText(path, decode(bytes), patch.hunks, matching)) : bytes;
}
