// Merges one file's modes and contents.

import { unavailable } from "../../../system/errors.js";
import { decode, encode } from "../../../system/text.js";
import { readChoice } from "../../common/operands.js";
import { EMPTY_BLOB, isBinary } from "../store/objects.js";
import { type Item, isRegular, kindOf, modes } from "../store/trees.js";
import type { Worktree } from "../work/worktree.js";
import { CONFLICT_STYLES, mergeText, type Three } from "./text.js";

export interface MergeOptions {
  labels: Three<string>;
  favours?: "ours" | "theirs";
  /** Above 0, it is a merge of merge bases, whose conflicts nobody will be asked about. */
  depth?: number;
  algorithm?: "myers" | "histogram";
}

export interface MergedFile {
  item: Item;
  isClean: boolean;
  messages: string[];
}

const MARKER_SIZE = 7;

/** Both sides are of one kind. With `isNested`, the result will be merged again, and so gets longer markers. */
export async function mergeFile(
  { repository, rules }: Worktree,
  path: string,
  [base, ours, theirs]: [Item | undefined, Item, Item],
  { labels, favours, depth = 0, algorithm = "histogram" }: MergeOptions,
  isNested = false,
): Promise<MergedFile> {
  const { objects, config, process } = repository;
  const takesTheirMode = ours.mode === theirs.mode || ours.mode === base?.mode;
  const outcome = (id: string, isClean: boolean, ...messages: string[]) => ({
    item: { mode: takesTheirMode ? theirs.mode : ours.mode, id },
    isClean: isClean && (takesTheirMode || theirs.mode === base?.mode),
    messages,
  });
  if (ours.id === theirs.id || ours.id === base?.id) return outcome(theirs.id, true);
  if (theirs.id === base?.id) return outcome(ours.id, true);
  const favoured = (favours === "theirs" ? theirs : ours).id;
  const baseId = base && kindOf(base) === kindOf(ours) ? base.id : undefined;
  if (!isRegular(ours))
    return depth > 0 ? outcome(baseId ?? ours.id, false) : outcome(favoured, ours.mode === modes.link && !!favours);

  const { merge: driver, "conflict-marker-size": size } = await rules.attributes(path);
  if (config.get(`merge.${driver}.driver`)) throw unavailable(`the merge driver ${driver} (of ${path})`);
  const versions = await Promise.all([baseId ?? EMPTY_BLOB, ours.id, theirs.id].map((id) => objects.blob(id)));
  const notice = `Auto-merging ${path}`;
  if (driver === false || driver === "binary" || versions.some(isBinary)) {
    if (depth > 0 || favours) return outcome(depth > 0 ? (baseId ?? EMPTY_BLOB) : favoured, true, notice);
    return outcome(
      ours.id,
      false,
      `warning: Cannot merge binary files: ${path} (${labels[1]} vs. ${labels[2]})`,
      notice,
    );
  }
  const { text, isClean } = await mergeText(process, versions.map((it) => decode(it)) as Three<string>, {
    labels,
    algorithm,
    markerSize: (Number.parseInt(String(size), 10) || MARKER_SIZE) + 2 * depth + Number(isNested),
    style: readChoice(config.get("merge.conflictstyle") ?? "merge", "merge.conflictStyle", CONFLICT_STYLES, 128),
    favours: driver === "union" ? driver : favours,
  });
  return outcome(objects.offer("blob", encode(text)), isClean, notice);
}
