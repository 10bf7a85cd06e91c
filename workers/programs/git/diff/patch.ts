// One file's patch.

import { decode, encode } from "../../../system/text.js";
import { splitLines } from "../../compare/align.js";
import type { Repository } from "../repository.js";
import { trimLine } from "../store/commits.js";
import { isBinary, NO_ID } from "../store/objects.js";
import { type Change, type Item, modes, octal } from "../store/trees.js";
import type { Attributes } from "../work/rules.js";
import { literalBlock } from "./binary.js";
import { type Edit, editsBetween } from "./edits.js";
import type { DiffOptions } from "./options.js";

const HEADING_BYTES = 80;

/** A change with its contents. A binary one has neither lines nor edits. */
export interface Comparison {
  change: Change;
  isBinary: boolean;
  bytes: [old: Uint8Array, now: Uint8Array];
  lines: [old: string[], now: string[]];
  edits: Edit[];
}

export async function contentsOf({ objects }: Repository, item: Item | undefined): Promise<Uint8Array> {
  if (!item) return new Uint8Array();
  return item.mode === modes.submodule ? encode(`Subproject commit ${item.id}\n`) : objects.blob(item.id);
}

export async function compare(
  repository: Repository,
  change: Change,
  options: DiffOptions,
  { diff }: Attributes = {},
): Promise<Comparison> {
  const [old, now] = [await contentsOf(repository, change.old), await contentsOf(repository, change.new)];
  const isText = options.isAllText || diff === true || (diff !== false && !isBinary(old) && !isBinary(now));
  const lines: Comparison["lines"] = isText ? [splitLines(decode(old)), splitLines(decode(now))] : [[], []];
  const edits = await editsBetween(repository.process, ...lines, options);
  return { change, isBinary: !isText, bytes: [old, now], lines, edits };
}

const range = (from: number, to: number) => (to - from === 1 ? `${to}` : `${to > from ? from + 1 : from},${to - from}`);

const marked = (mark: string, lines: string[]) =>
  lines.map((line) => mark + (line.endsWith("\n") ? line : `${line}\n\\ No newline at end of file\n`)).join("");

function headingOf(line: string): string {
  const cut = encode(line.slice(0, HEADING_BYTES)).subarray(0, HEADING_BYTES);
  return ` ${trimLine(decode(cut)).replace(/[\udc80-\udcff].*/su, "")}`;
}

function showHunks({ lines: [old, now], edits }: Comparison, context: number): string {
  let [text, heading, searched] = ["", "", 0];
  for (let next = 0; next < edits.length; ) {
    const first = edits[next] as Edit;
    const before = Math.min(context, first.from, first.newFrom);
    for (; searched < first.from - before; searched++)
      if (/^[a-z_$]/i.test(old[searched] as string)) heading = old[searched] as string;
    let [body, last] = ["", { ...first, newTo: first.newFrom - before, to: first.from }];
    for (let edit = edits[next]; edit && edit.from - last.to <= 2 * context; edit = edits[++next]) {
      body += marked(" ", now.slice(last.newTo, edit.newFrom));
      body += marked("-", old.slice(edit.from, edit.to)) + marked("+", now.slice(edit.newFrom, edit.newTo));
      last = edit;
    }
    const after = Math.min(context, old.length - last.to, now.length - last.newTo);
    const ranges = `-${range(first.from - before, last.to + after)} +${range(first.newFrom - before, last.newTo + after)}`;
    text += `@@ ${ranges} @@${heading && headingOf(heading)}\n${body}${marked(" ", now.slice(last.newTo, last.newTo + after))}`;
  }
  return text;
}

export async function showPatch(repository: Repository, comparison: Comparison, options: DiffOptions): Promise<string> {
  const { change, isBinary, bytes } = comparison;
  const { path, from = path, old, new: now, similarity } = change;
  const [oldName, newName] = [old ? from : path, now ? path : from].map((it, side) =>
    repository.quote(options.prefixes[side] + it.replace(/^\//, "")),
  );
  let facts = "";
  if (!old || !now) facts = `${old ? "deleted" : "new"} file mode ${octal(old ?? now)}\n`;
  else if (old.mode !== now.mode) facts = `old mode ${octal(old)}\nnew mode ${octal(now)}\n`;
  if (similarity !== undefined)
    facts += `similarity index ${similarity}%\nrename from ${repository.quote(from)}\nrename to ${repository.quote(path)}\n`;
  const title = `diff --git ${oldName} ${newName}\n${facts}`;
  if (old?.id === now?.id) return title;

  const isWhole = options.showsWholeIds || (isBinary && options.showsBinary);
  const ids = await Promise.all(
    [old?.id ?? NO_ID, now?.id ?? NO_ID].map((id) => (isWhole ? id : repository.short(id))),
  );
  const header = `${title}index ${ids.join("..")}${old?.mode === now?.mode ? ` ${octal(old)}` : ""}\n`;
  const labels = [old ? oldName : "/dev/null", now ? newName : "/dev/null"];
  if (isBinary && options.showsBinary)
    return `${header}GIT binary patch\n${literalBlock(bytes[1])}${literalBlock(bytes[0])}`;
  if (isBinary) return `${header}Binary files ${labels.join(" and ")} differ\n`;
  const hunks = showHunks(comparison, options.context);
  if (hunks === "") return facts && header;
  // The tab tells `patch` where a name with spaces ends.
  const [minus, plus] = labels.map((label) => (label?.includes(" ") ? `${label}\t` : label));
  return `${header}--- ${minus}\n+++ ${plus}\n${hunks}`;
}

/** What `--check` finds in the added lines. */
export function showFaults({ change: { path }, lines: [old, now], edits }: Comparison): string {
  let text = "";
  for (const { newFrom, newTo } of edits) {
    for (let at = newFrom; at < newTo; at++) {
      const line = (now[at] as string).replace(/\n$/, "");
      if (/^([<=>|])\1{6}(\s|$)/.test(line)) text += `${path}:${at + 1}: leftover conflict marker\n`;
      const kept = trimLine(line);
      const faults = [kept !== line && "trailing whitespace", /^\t* +\t/.test(kept) && "space before tab in indent"];
      if (faults.some(Boolean)) text += `${path}:${at + 1}: ${faults.filter(Boolean).join(", ")}.\n+${line}\n`;
    }
  }
  const blanksOf = (lines: string[]) =>
    lines.length -
    1 -
    Math.max(
      0,
      lines.findLastIndex((line) => trimLine(line) !== ""),
    );
  const blanks = blanksOf(now);
  return blanks > Math.max(0, blanksOf(old))
    ? `${text}${path}:${now.length - blanks + 1}: new blank line at EOF.\n`
    : text;
}
