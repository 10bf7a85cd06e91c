// The files and folders that one side of a merge has moved.

import { FULL_SCORE, withRenames } from "../diff/renames.js";
import { folderOf, foldersAbove, nameOf, within } from "../paths.js";
import type { Repository } from "../repository.js";
import { EMPTY_BLOB } from "../store/objects.js";
import { type Change, type Item, modes } from "../store/trees.js";

export interface Side {
  /** Against the base, without renames. */
  changes: Change[];
  files: Map<string, Item>;
}

export interface Moves {
  /** New paths by old ones. */
  files: Map<string, string>;
  /** Only those to which the other side has added. A folder whose files went to several places alike has no target. */
  folders: Map<string, string | undefined>;
}

const isAdded = (change: Change) => !change.old;

/** As in git, a file that was also edited is looked for only if the other side's changes depend on where it went. */
export async function findMoves(repository: Repository, side: Side, other: Side): Promise<Moves> {
  const kept = new Set([...side.files.keys()].flatMap(foldersAbove));
  const gone = new Set(side.changes.filter((it) => it.old).flatMap(({ path }) => foldersAbove(path)));
  for (const folder of kept) gone.delete(folder);
  const filled = new Set(other.changes.filter(isAdded).map(({ path }) => folderOf(path)));
  const isFilled = (folder: string) => gone.has(folder) && filled.has(folder);
  const touched = new Set(other.changes.map(({ path }) => path));
  const matters = ({ path, new: now }: Change) => !now && (touched.has(path) || foldersAbove(path).some(isFilled));
  if (!side.changes.some(matters)) return { files: new Map(), folders: new Map() };

  const candidates = side.changes.filter(({ old, new: now }) => {
    const item = old ?? now;
    return item?.id !== EMPTY_BLOB && item?.mode !== modes.submodule;
  });
  const exact = await withRenames(repository, candidates, FULL_SCORE);
  const found = await withRenames(
    repository,
    exact.filter((it) => it.new || matters(it)),
  );
  const files = new Map(found.flatMap(({ from, path }) => (from === undefined ? [] : [[from, path] as const])));
  const isWanted = (folder: string) => gone.has(folder) && [...foldersAbove(folder), folder].some(isFilled);
  return { files, folders: movedFolders(files, isWanted) };
}

/** A folder has gone where most of its files have. */
function movedFolders(files: Map<string, string>, isWanted: (folder: string) => boolean): Moves["folders"] {
  const votes = new Map<string, Map<string, number>>();
  for (const [old, now] of files) {
    for (let [from, to] = [folderOf(old), folderOf(now)]; isWanted(from); [from, to] = [folderOf(from), folderOf(to)]) {
      const counts = votes.get(from) ?? new Map<string, number>();
      votes.set(from, counts.set(to, (counts.get(to) ?? 0) + 1));
      if (nameOf(from) !== nameOf(to)) break;
    }
  }
  return new Map(
    Array.from(votes, ([folder, counts]) => {
      const [first, second] = [...counts].sort((a, b) => b[1] - a[1]);
      return [folder, first?.[1] === second?.[1] ? undefined : first?.[0]];
    }),
  );
}

/** Where a new file belongs if the other side has moved its folder, unless its own side has moved that place too. */
export function followFolder(path: string, theirs: Moves, own: Moves): string | undefined {
  const folder = foldersAbove(path).findLast((it) => theirs.folders.get(it) !== undefined);
  const target = folder && theirs.folders.get(folder);
  if (!folder || target === undefined || own.folders.get(target) !== undefined) return undefined;
  return within(target, path.slice(folder.length + 1));
}
