// What a guest's report means for a folder on disk.

import type { ArchivedFile } from "../protocol/archive.js";
import type { GuestChange } from "../protocol/file-changes.js";
import { asBlob, type FileData, sizeOfData } from "../protocol/file-data.js";
import { beforeExtension } from "../protocol/file-rules.js";
import { haveSameBytes } from "../storage/blobs.js";
import { type Compare, Merge } from "../storage/workspace-merge.js";
import { Draft } from "./draft.js";
import type { View } from "./view.js";

/** Joins the report with what others have done to the disk, by the same rules as in any workspace. */
export async function planMerge(view: View, changes: GuestChange[], writer: string): Promise<[Draft, Merge]> {
  const sameness = new Map<string, boolean>();
  for (let isFirstTry = true; ; isFirstTry = false) {
    const unknown: [key: string, ours: FileData, theirs: FileData][] = [];
    const compare: Compare = (ours, theirs) => {
      const key = `${ours.path}\0${theirs.version}`;
      if (!sameness.has(key)) unknown.push([key, ours.data, theirs.data]);
      return sameness.get(key);
    };
    const draft = new Draft(view);
    await draft.load(
      new Set(changes.flatMap((it) => (it.type === "carried" && it.from ? [it.from.path, it.path] : it.path))),
    );
    const merge = new Merge(draft, changes, writer, compare);
    await merge.run();
    if (unknown.length === 0 || !isFirstTry) return [draft, merge];
    for (const [key, ours, theirs] of unknown) sameness.set(key, await haveSameBytes(ours, theirs).catch(() => false));
  }
}

/** The files that were only appended to. */
export function grownPaths(changes: GuestChange[], { before, after }: Draft): Set<string> {
  const sizeAt = (files: Draft["after"], path: string) => {
    const file = files.get(path);
    return file?.type === "file" ? sizeOfData(file.data) : Number.NaN;
  };
  const grown = changes.filter((change) => {
    const { path } = change;
    if (change.type !== "carried" || (change.from?.path ?? path) !== path) return false;
    return sizeAt(after, path) === sizeAt(before, path) + sizeOfData(change.appended);
  });
  return new Set(grown.map(({ path }) => path));
}

/** The bytes that exist nowhere but in this change. What was added to a file must not be restored in its place. */
export function newDataOf(change: GuestChange): ArchivedFile[] {
  const { path } = change;
  if (change.type === "file") return [{ path, data: asBlob(change.data) }];
  if (change.type !== "carried" || !change.appended) return [];
  return [{ path: change.from ? beforeExtension(path, " (added)") : path, data: asBlob(change.appended) }];
}
