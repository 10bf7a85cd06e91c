// The diff of a merge, or of a file with a conflict, against all its parents at once.

import { decode } from "../../../system/text.js";
import { splitLines } from "../../compare/align.js";
import type { Repository } from "../repository.js";
import type { Commit } from "../store/commits.js";
import { isBinary, NO_ID } from "../store/objects.js";
import { type Change, compareTrees, type Filter, type Item, octal } from "../store/trees.js";
import { editsBetween } from "./edits.js";
import type { DiffOptions } from "./options.js";
import { contentsOf } from "./patch.js";
import { letterOf } from "./renames.js";
import { Report, refine } from "./report.js";

/** A line of the result, with one more for its end. Each parent has a bit in `added` and in `parents`. */
interface Row {
  text?: string;
  added: number;
  /** The lines that parents had above it. */
  lost: { text: string; parents: number }[];
  /** How many of each parent's lines come before those. */
  starts: number[];
  isShown?: boolean;
  isOnlyContext?: boolean;
}

async function rowsOf(repository: Repository, parents: string[][], result: string[], options: DiffOptions) {
  const rows: Row[] = [...result, undefined].map((text) => ({ text, added: 0, lost: [], starts: [] }));
  for (const [parent, lines] of parents.entries()) {
    const bit = 1 << parent;
    for (const { from, to, newFrom, newTo } of await editsBetween(repository.process, lines, result, options)) {
      for (const row of rows.slice(newFrom, newTo)) row.added |= bit;
      // A line that several parents lost is shown once.
      const row = rows[newFrom] as Row;
      const gone = lines.slice(from, to).map((text) => ({ text: text.replace(/\n$/, ""), parents: bit }));
      const texts = [row.lost, gone].map((list) => list.map(({ text }) => text)) as [string[], string[]];
      const edits = await editsBetween(repository.process, ...texts);
      const own = new Set(edits.flatMap((edit) => row.lost.slice(edit.from, edit.to)));
      for (const line of row.lost) if (!own.has(line)) line.parents |= bit;
      for (const edit of edits.reverse())
        row.lost = [...row.lost.slice(0, edit.to), ...gone.slice(edit.newFrom, edit.newTo), ...row.lost.slice(edit.to)];
    }
    let count = 0;
    for (const row of rows) {
      row.starts.push(count);
      count += row.lost.filter((it) => it.parents & bit).length + Number(row.text !== undefined && !(row.added & bit));
    }
  }
  return rows;
}

/** Shows only the places where the result is not simply one side's, with their context. */
function chooseRows(rows: Row[], everyParent: number, context: number): void {
  const groups: [first: number, last: number][] = [];
  // A row that only has lost lines above it is itself the first line of context.
  const endOf = (last: number) => (rows[last]?.added ? last + 1 : last);
  for (const [at, row] of rows.entries()) {
    if (!row.added && row.lost.length === 0) continue;
    const group = groups.at(-1);
    if (group && at < Math.max(endOf(group[1]) + context, group[1] + 2)) group[1] = at;
    else groups.push([at, at]);
  }
  for (const [first, last] of groups) {
    const masks = rows.slice(first, last + 1).flatMap((row) => [row.added, ...row.lost.map((it) => it.parents)]);
    const kinds = new Set(masks.filter(Boolean));
    if (kinds.size === 1 && !kinds.has(everyParent)) continue;
    for (let at = Math.max(0, first - context); at < Math.max(endOf(last) + context, last + 1); at++) {
      const row = rows[at];
      if (row && !row.isShown) Object.assign(row, { isShown: true, isOnlyContext: at < first });
    }
  }
}

function showHunks(rows: Row[], count: number, sizes: number[]): string {
  const marks = (mask: number, mark: string) =>
    Array.from({ length: count }, (_, at) => ((mask >> at) & 1 ? mark : " ")).join("");
  const fence = "@".repeat(count + 1);
  let [text, heading] = ["", ""];
  for (let start = 0; start < rows.length; start++) {
    const first = rows[start] as Row;
    if (!first.isShown) {
      if (/^[a-z_$]/i.test(first.text ?? "")) heading = first.text as string;
      continue;
    }
    let [end, body] = [start, ""];
    for (let row = rows[end]; row?.isShown; row = rows[++end]) {
      for (const line of row.isOnlyContext ? [] : row.lost) body += `${marks(line.parents, "-")}${line.text}\n`;
      if (row.text !== undefined) body += marks(row.added, "+") + row.text.replace(/\n?$/, "\n");
    }
    const ranges = first.starts.map((from, at) => `-${from + 1},${(rows[end]?.starts[at] ?? sizes[at] ?? 0) - from}`);
    // Git drops the heading's last character.
    const title = heading.slice(0, 40).trimEnd().slice(0, -1);
    text += `${fence} ${ranges.join(" ")} +${start + 1},${Math.min(end, rows.length - 1) - start} ${fence}${title && ` ${title}`}\n${body}`;
    [start, heading] = [end - 1, ""];
  }
  return text;
}

/** With `isInWorktree`, the result has no id yet, and its heading is shown even if no hunk is. */
export async function showCombined(
  repository: Repository,
  { path, parents, result }: { path: string; parents: (Item | undefined)[]; result?: Item },
  options: DiffOptions,
  isInWorktree = false,
): Promise<string> {
  const contents = await Promise.all([result, ...parents].map((item) => contentsOf(repository, item)));
  const ids = await Promise.all(parents.map((item) => repository.short(item?.id ?? NO_ID)));
  const own = await repository.short(result && !isInWorktree ? result.id : NO_ID);
  const [isNew, hasOtherMode] = [parents.every((it) => !it), parents.some((it) => it?.mode !== result?.mode)];
  let header = `diff --cc ${repository.quote(path)}\nindex ${ids.join(",")}..${own}\n`;
  const oldModes = `mode ${parents.map(octal).join(",")}`;
  if (hasOtherMode)
    header += isNew
      ? `new file mode ${octal(result)}\n`
      : result
        ? `${oldModes}..${octal(result)}\n`
        : `deleted file ${oldModes}\n`;
  if (contents.some(isBinary)) return `${header}Binary files differ\n`;
  const [lines = [], ...others] = contents.map((bytes) => splitLines(decode(bytes)));
  const rows = await rowsOf(repository, others, lines, options);
  chooseRows(rows, 2 ** parents.length - 1, options.context);
  const hunks = result
    ? showHunks(
        rows,
        parents.length,
        others.map(({ length }) => length),
      )
    : "";
  const [old, now] = options.prefixes.map((prefix) => repository.quote(prefix + path));
  return hunks || hasOtherMode || isInWorktree
    ? `${header}--- ${isNew ? "/dev/null" : old}\n+++ ${result ? now : "/dev/null"}\n${hunks}`
    : "";
}

/** Tables compare a merge with its first parent. The rest is about the files that differ from every parent. */
export async function showMerge(
  repository: Repository,
  commit: Commit,
  { options }: Report,
  filter: Filter,
): Promise<string> {
  const sides: Map<string, Change>[] = [];
  for (const parent of commit.parents) {
    const changes = await compareTrees(repository.objects, await repository.treeOf(parent), commit.tree, filter);
    sides.push(new Map((await refine(repository, changes, options)).map((change) => [change.path, change])));
  }
  const firsts = [...(sides[0]?.values() ?? [])];
  const formats = options.formats.filter((format) => /stat$|summary/.test(format));
  let text = "";
  for await (const part of new Report(repository, { ...options, formats }).show(firsts)) text += part;
  const shared = firsts.filter(({ path }) => sides.every((side) => side.has(path)));
  if (shared.length > 0 && formats.length > 0 && options.formats.includes("patch")) text += "\n";
  for (const { path, new: result } of shared) {
    const changes = sides.map((side) => side.get(path) as Change);
    if (options.formats.includes("nameStatus")) text += `${changes.map(letterOf).join("")}\t`;
    if (options.formats.some((format) => format.startsWith("name"))) text += `${repository.quote(path)}\n`;
    if (options.formats.includes("patch"))
      text += await showCombined(repository, { path, parents: changes.map(({ old }) => old), result }, options);
  }
  return text;
}
