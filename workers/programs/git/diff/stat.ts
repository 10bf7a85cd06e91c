// The tables of --stat and its kin.

import { widthOf } from "../../common/width.js";
import { counted } from "../errors.js";
import type { Repository } from "../repository.js";
import { type Change, octal } from "../store/trees.js";

/** For a binary file, the numbers are its sizes in bytes. */
export interface Tally {
  change: Change;
  added: number;
  deleted: number;
  isBinary: boolean;
}

/** A rename is shown as in src/{a => b}/main.py. */
export function labelOf(repository: Repository, { from, path }: Change): string {
  const [old, now] = [repository.quote(from ?? path), repository.quote(path)];
  if (from === undefined) return now;
  if (old !== from || now !== path) return `${old} => ${now}`;
  let [start, end] = [0, 0];
  for (let at = 0; at < old.length && old[at] === now[at]; at++) if (old[at] === "/") start = at + 1;
  // The slash that ends the shared start may also begin the shared end.
  const room = Math.min(old.length, now.length) - Math.max(0, start - 1);
  for (let back = 1; back <= room && old.at(-back) === now.at(-back); back++) if (old.at(-back) === "/") end = back;
  const middle = `${old.slice(start, old.length - end)} => ${now.slice(start, now.length - end)}`;
  return start + end > 0 ? `${old.slice(0, start)}{${middle}}${old.slice(old.length - end)}` : middle;
}

export function showTotals(all: Tally[]): string {
  if (all.length === 0) return "";
  const tallies = all.filter(({ change }) => !change.isUnmerged);
  if (tallies.length === 0) return " 0 files changed\n";
  const sum = (key: "added" | "deleted") => tallies.reduce((total, it) => total + (it.isBinary ? 0 : it[key]), 0);
  const [added, deleted] = [sum("added"), sum("deleted")];
  const insertions = added || !deleted ? `, ${counted(added, "insertion")}(+)` : "";
  const deletions = deleted || !added ? `, ${counted(deleted, "deletion")}(-)` : "";
  return ` ${counted(tallies.length, "file")} changed${insertions}${deletions}\n`;
}

function fitted(name: string, width: number): string {
  let shown = name;
  if (widthOf(name) > width) {
    const characters = [...name];
    while (characters.length > 0 && widthOf(characters.join("")) > width - 3) characters.shift();
    shown = `...${characters.join("").replace(/^[^/]*(?=\/)/, "")}`;
  }
  return shown + " ".repeat(Math.max(0, width - widthOf(shown)));
}

export function showStat(repository: Repository, tallies: Tally[], columns: number): string {
  const most = (measure: (tally: Tally) => number) => tallies.reduce((max, it) => Math.max(max, measure(it)), 0);
  const sizesOf = ({ added, deleted }: Tally) => ` ${deleted} -> ${added} bytes`;
  const largest = most((it) => (it.isBinary ? 0 : it.added + it.deleted));
  const digits = Math.max(
    String(largest).length,
    most((it) => (it.isBinary ? 3 : 0)),
  );
  const width = Math.max(columns, 22 + digits);
  const room = width - digits - 6;
  let names = most(({ change }) => widthOf(labelOf(repository, change)));
  let bars = Math.max(
    largest,
    most((it) => (it.change.isUnmerged ? 4 : it.isBinary ? sizesOf(it).length - 1 : 0)),
  );
  if (names + bars > room) {
    const share = Math.floor((width * 3) / 8) - digits - 6;
    if (bars > share) bars = Math.max(6, share);
    if (names > room - bars) names = room - bars;
    else bars = room - names;
  }
  const scaled = (count: number) => count && 1 + Math.floor((count * (bars - 1)) / largest);

  function figuresOf(tally: Tally): string {
    let { added, deleted } = tally;
    if (tally.change.isUnmerged) return "Unmerged";
    if (tally.isBinary) return "Bin".padStart(digits) + (added + deleted > 0 ? sizesOf(tally) : "");
    const count = String(added + deleted).padStart(digits);
    if (bars <= largest) {
      const total = Math.max(scaled(added + deleted), added && deleted ? 2 : 0);
      [added, deleted] =
        added < deleted ? [scaled(added), total - scaled(added)] : [total - scaled(deleted), scaled(deleted)];
    }
    return `${count} ${"+".repeat(added)}${"-".repeat(deleted)}`.trimEnd();
  }

  const rows = tallies.map((it) => ` ${fitted(labelOf(repository, it.change), names)} | ${figuresOf(it)}\n`);
  return rows.join("") + showTotals(tallies);
}

export function showNumbers(repository: Repository, tally: Tally, isNulSeparated?: boolean): string {
  const { change, added, deleted, isBinary } = tally;
  const numbers = isBinary ? "-\t-\t" : `${added}\t${deleted}\t`;
  if (!isNulSeparated) return `${numbers}${labelOf(repository, change)}\n`;
  return `${numbers}${change.from === undefined ? "" : `\0${change.from}\0`}${change.path}\0`;
}

export function showSummary(repository: Repository, change: Change): string {
  const { old, new: now, similarity } = change;
  const label = labelOf(repository, change);
  if (change.isUnmerged) return "";
  if (!old || !now) return ` ${old ? "delete" : "create"} mode ${octal(old ?? now)} ${label}\n`;
  const mode = old.mode === now.mode ? "" : ` mode change ${octal(old)} => ${octal(now)}`;
  return similarity === undefined
    ? mode && `${mode} ${label}\n`
    : ` rename ${label} (${similarity}%)\n${mode && `${mode}\n`}`;
}
