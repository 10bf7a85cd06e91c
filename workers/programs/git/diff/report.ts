// Shows a list of changes in the formats that were asked for.

import type { Repository } from "../repository.js";
import { NO_ID } from "../store/objects.js";
import { type Change, octal } from "../store/trees.js";
import type { PathRules } from "../work/rules.js";
import type { DiffOptions, Format } from "./options.js";
import { compare, showFaults, showPatch } from "./patch.js";
import { letterOf, withRenames } from "./renames.js";
import { showNumbers, showStat, showSummary, showTotals, type Tally } from "./stat.js";

/** Turns the changes round, finds renames and filters, as the options ask. */
export async function refine(repository: Repository, changes: Change[], options: DiffOptions): Promise<Change[]> {
  const { isReversed, renames, filter = "" } = options;
  const turned = isReversed ? changes.map((it) => ({ ...it, old: it.new, new: it.old })) : changes;
  return (renames === undefined ? turned : await withRenames(repository, turned, renames)).filter((change) => {
    const letter = letterOf(change);
    return !filter.includes(letter.toLowerCase()) && (filter.includes(letter) || !/[A-Z]/.test(filter));
  });
}

export class Report {
  /** Whether anything differed by more than the white space that is ignored. */
  hasDifferences = false;
  hasFaults = false;

  constructor(
    private readonly repository: Repository,
    readonly options: DiffOptions,
    private readonly rules?: PathRules,
  ) {}

  /** Gives the text a file at a time, so that a large diff is never held whole. */
  async *show(changes: Change[]): AsyncGenerator<string> {
    const { repository, options } = this;
    const has = (...formats: Format[]) => formats.some((format) => options.formats.includes(format));
    let tables = "";
    if (has("raw", "nameOnly", "nameStatus")) for (const change of changes) tables += await this.nameRow(change);
    const tallies = has("numstat", "stat", "shortstat") || options.keyOf ? await this.tallies(changes) : undefined;
    this.hasDifferences ||= (tallies ?? changes).length > 0;
    if (tallies && has("numstat"))
      tables += tallies.map((it) => showNumbers(repository, it, options.isNulSeparated)).join("");
    if (tallies && has("stat")) tables += showStat(repository, tallies, options.width);
    if (tallies && has("shortstat")) tables += showTotals(tallies);
    if (has("summary")) tables += changes.map((change) => showSummary(repository, change)).join("");
    const isDivided = has("patch") && (tables !== "" || (changes.length > 0 && has("numstat", "stat", "shortstat")));
    yield isDivided ? tables + (options.isNulSeparated ? "\0" : "\n") : tables;
    for (const change of has("patch", "check") ? changes : [])
      yield await (has("check") ? this.faults(change) : this.patch(change));
  }

  async print(changes: Change[]): Promise<void> {
    for await (const text of this.show(changes)) await this.repository.print(text);
  }

  private async compare(change: Change) {
    return compare(this.repository, change, this.options, await this.rules?.attributes(change.path));
  }

  private async patch(change: Change): Promise<string> {
    const { path, old, new: now } = change;
    if (change.isUnmerged) return `* Unmerged path ${path}\n`;
    if (letterOf(change) === "T") return (await this.patch({ path, old })) + (await this.patch({ path, new: now }));
    return showPatch(this.repository, await this.compare(change), this.options);
  }

  private async faults(change: Change): Promise<string> {
    const text = change.isUnmerged ? "" : showFaults(await this.compare(change));
    this.hasFaults ||= text !== "";
    return text;
  }

  private async tallies(changes: Change[]): Promise<Tally[]> {
    const tallies: Tally[] = [];
    for (const change of changes) {
      const { isBinary, bytes, edits } = await this.compare(change.isUnmerged ? { path: change.path } : change);
      const [deleted = 0, added = 0] = isBinary
        ? bytes.map(({ length }) => (change.old?.id === change.new?.id ? 0 : length))
        : [
            edits.reduce((sum, it) => sum + it.to - it.from, 0),
            edits.reduce((sum, it) => sum + it.newTo - it.newFrom, 0),
          ];
      const isOnlySpace =
        !isBinary && added + deleted === 0 && letterOf(change) === "M" && change.old?.mode === change.new?.mode;
      if (!isOnlySpace) tallies.push({ change, added, deleted, isBinary });
    }
    return tallies;
  }

  private async nameRow(change: Change): Promise<string> {
    const { repository, options } = this;
    const { from, path, old, new: now, similarity } = change;
    const status = letterOf(change) + (similarity === undefined ? "" : String(similarity).padStart(3, "0"));
    const names = from === undefined || options.formats.includes("nameOnly") ? [path] : [from, path];
    const fields = options.isNulSeparated ? names : names.map((name) => repository.quote(name));
    if (options.formats.includes("nameStatus")) fields.unshift(status);
    if (options.formats.includes("raw")) {
      const ids = [await repository.short(old?.id ?? NO_ID), await repository.short(now?.id ?? NO_ID)];
      fields.unshift(`:${octal(old)} ${octal(now)} ${ids.join(" ")} ${status}`);
    }
    return options.isNulSeparated ? `${fields.join("\0")}\0` : `${fields.join("\t")}\n`;
  }
}
