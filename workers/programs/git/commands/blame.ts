import { unavailable } from "../../../system/errors.js";
import { decode } from "../../../system/text.js";
import { splitLines } from "../../compare/align.js";
import { type EditOptions, editsBetween } from "../diff/edits.js";
import { DIFF_SYNTAX, readDiffOptions } from "../diff/options.js";
import { withRenames } from "../diff/renames.js";
import { Complaint, counted, fatal } from "../errors.js";
import { readMoment, showMoment } from "../history/dates.js";
import { mustResolve } from "../history/revisions.js";
import type { Repository } from "../repository.js";
import { readLine } from "../session.js";
import type { Commit } from "../store/commits.js";
import { NO_ID } from "../store/objects.js";
import { compareTrees, itemAt, modes } from "../store/trees.js";
import { pathFromTop } from "../work/pathspec.js";
import { Worktree } from "../work/worktree.js";

const SYNTAX = {
  range: "-L=",
  brief: "-s",
  email: "-e --show-email",
  long: "-l",
  date: "--date=",
  allSpace: DIFF_SYNTAX.allSpace,
};

/** A version of the file, which may have brought in some of the lines. */
interface Suspect {
  commit: Commit;
  path: string;
  blob: string;
  /** For each of those lines, its place in this version by its place in the last. */
  places: Map<number, number>;
}

/** The file as a commit's parents have it, under whatever name. */
async function earlierVersions(repository: Repository, { commit, path }: Suspect): Promise<Suspect[]> {
  const { objects } = repository;
  const versions: Suspect[] = [];
  for (const id of commit.parents) {
    const parent = await repository.commit(id);
    let [name, item] = [path, await itemAt(objects, parent.tree, path)];
    if (!item) {
      const changes = (await compareTrees(objects, parent.tree, commit.tree)).filter(
        (it) => !it.new || it.path === path,
      );
      const rename = (await withRenames(repository, changes)).find((it) => it.from !== undefined);
      [name, item] = [rename?.from ?? path, rename?.old];
    }
    if (item && item.mode !== modes.tree)
      versions.push({ commit: parent, path: name, blob: item.id, places: new Map() });
  }
  return versions;
}

const rowsOf = async ({ objects }: Repository, blob: string) => splitLines(decode(await objects.blob(blob)));

/** Passes each line on to a parent for as long as one has it, and gives who is left with each. */
async function findCulprits(
  repository: Repository,
  last: Suspect,
  options: EditOptions,
): Promise<Map<number, Suspect>> {
  const culprits = new Map<number, Suspect>();
  const waiting = [last];
  for (let suspect = waiting.pop(); suspect; suspect = waiting.pop()) {
    const { blob, places } = suspect;
    const all = await earlierVersions(repository, suspect);
    const twin = all.find((it) => it.blob === blob);
    for (const version of twin ? [twin] : all) {
      const edits = twin
        ? []
        : await editsBetween(
            repository.process,
            await rowsOf(repository, version.blob),
            await rowsOf(repository, blob),
            options,
          );
      const heir = waiting.find((it) => it.commit.id === version.commit.id && it.path === version.path) ?? version;
      for (const [line, place] of places) {
        const before = edits.findLast((edit) => edit.newFrom <= place);
        if (before && place < before.newTo) continue;
        heir.places.set(line, place + (before ? before.to - before.newTo : 0));
        places.delete(line);
      }
      if (heir === version && heir.places.size > 0) waiting.push(heir);
    }
    for (const line of places.keys()) culprits.set(line, suspect);
    waiting.sort((a, b) => a.commit.committer.seconds - b.commit.committer.seconds);
  }
  return culprits;
}

/** Without a revision, the file on disk counts as a commit that follows HEAD. */
async function lastVersion(repository: Repository, path: string, revision: string | undefined): Promise<Suspect> {
  const commit = await repository.commit(await mustResolve(repository, revision ?? "HEAD", "commit"));
  const item = await itemAt(repository.objects, commit.tree, path);
  const missing = fatal(`no such path '${path}' in ${revision ?? "HEAD"}`);
  if (revision !== undefined) {
    if (!item || item.mode === modes.tree) throw missing;
    return { commit, path, blob: item.id, places: new Map() };
  }
  const worktree = await Worktree.open(repository);
  const file = (item || worktree.index.has(path)) && (await worktree.current(path));
  if (!file) throw missing;
  const author = {
    name: "Not Committed Yet",
    email: "not.committed.yet",
    ...readMoment(undefined, repository.process.env),
  };
  const parents = [commit.id, (await repository.refs.read("MERGE_HEAD")) ?? []].flat();
  const tree = worktree.stagedTree([{ path, new: file }]);
  return { commit: { ...commit, id: NO_ID, tree, parents, author }, path, blob: file.id, places: new Map() };
}

function linesIn(range: string, path: string, total: number): number[] {
  const [all, first, sign, second] = /^([1-9]\d*)?(?:,(?:(\+?)([1-9]\d*))?)?$/.exec(range) ?? [];
  if (all === undefined) throw unavailable(`the range '${range}'`);
  const start = Number(first ?? 1);
  if (first && start > total) throw fatal(`file ${path} has only ${counted(total, "line")}`);
  const end = Math.min(total, second ? Number(second) + (sign ? start - 1 : 0) : total);
  return total === 0 ? [] : Array.from({ length: Math.abs(end - start) + 1 }, (_, at) => Math.min(start, end) + at - 1);
}

export async function blame(repository: Repository, args: string[]): Promise<void> {
  const line = readLine(args, SYNTAX);
  const [given, revision, extra] = line.all.toReversed();
  if (given === undefined || extra !== undefined)
    throw new Complaint("usage: git blame [<options>] [<rev>] [--] <file>", 129);
  const last = await lastVersion(repository, pathFromTop(repository, given), revision);
  const rows = await rowsOf(repository, last.blob);
  for (const range of line.has("range") ? line.values("range") : [""])
    for (const at of linesIn(range, last.path, rows.length)) last.places.set(at, at);
  const culprits = [...(await findCulprits(repository, last, readDiffOptions(repository, line)))].sort(
    ([a], [b]) => a - b,
  );
  const whoOf = ({ commit: { author } }: Suspect) => (line.has("email") ? `<${author.email}>` : author.name);
  const widest = (textOf: (suspect: Suspect) => string) =>
    culprits.reduce((most, [, it]) => Math.max(most, textOf(it).length), 0);
  const [nameWidth, pathWidth] = [
    widest(whoOf),
    culprits.some(([, it]) => it.path !== last.path) ? widest((it) => it.path) : 0,
  ];
  const numberWidth = String((culprits.at(-1)?.[0] ?? 0) + 1).length;
  let digits = line.has("long") ? NO_ID.length : 0;
  for (const id of new Set(culprits.map(([, it]) => it.commit.id)))
    digits = Math.max(digits, (await repository.short(id)).length + 1);
  for (const [at, suspect] of culprits) {
    const { id, parents, author } = suspect.commit;
    const date = showMoment(author, line.value("date") ?? "iso", repository.process.env);
    const fields = [
      `${parents.length === 0 ? "^" : ""}${id}`.slice(0, digits),
      pathWidth > 0 && suspect.path.padEnd(pathWidth),
      !line.has("brief") && `(${whoOf(suspect).padEnd(nameWidth)} ${date}`,
      `${String(at + 1).padStart(numberWidth)})`,
    ];
    await repository.print(`${fields.filter(Boolean).join(" ")} ${rows[at]?.replace(/\n?$/, "\n")}`);
  }
}
