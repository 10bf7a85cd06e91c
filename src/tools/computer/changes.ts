import type { ChangedFile } from "../../protocol/api.js";

const MOST_LINES = 15;
/** No model wants these file by file. */
const BULK = /(^|\/)(node_modules|__pycache__|\.pytest_cache)\/$/;

/** A repository's own records change with most commands of git, and mean nothing to a model. */
export function withoutGit(files: ChangedFile[]): ChangedFile[] {
  return files.filter(({ path }) => !/(^|\/)\.git\//.test(path));
}

/** A line for each file, or where they are many, for each folder. */
export function listChanges(files: ChangedFile[]): string[] {
  return linesFor(withoutGit(files), "", MOST_LINES).sort();
}

function linesFor(files: ChangedFile[], folder: string, room: number): string[] {
  if (files.length <= 1) return files.map(({ path, change }) => `${path}: ${change}`);
  const groups = groupBy(files, ({ path }) => path.slice(0, path.indexOf("/", folder.length) + 1 || undefined));
  if (groups.length > room || BULK.test(folder)) {
    const counts = groupBy(files, ({ change }) => change).map(([change, { length }]) => `${length} ${change}`);
    return [`${folder || "./"}: ${counts.join(", ")}`];
  }
  // The smallest groups go first, and leave to the others the room that they do not need.
  const lines: string[] = [];
  for (const [index, [name, members]] of groups.sort(([, a], [, b]) => a.length - b.length).entries()) {
    lines.push(...linesFor(members, name, Math.floor((room - lines.length) / (groups.length - index))));
  }
  return lines;
}

function groupBy(files: ChangedFile[], keyOf: (file: ChangedFile) => string): [string, ChangedFile[]][] {
  const groups = new Map<string, ChangedFile[]>();
  for (const file of files) {
    const group = groups.get(keyOf(file));
    if (group) group.push(file);
    else groups.set(keyOf(file), [file]);
  }
  return [...groups];
}
