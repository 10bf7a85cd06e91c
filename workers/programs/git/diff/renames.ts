// Pairs deleted files with added ones that are much the same.

import { decode, encode } from "../../../system/text.js";
import { nameOf } from "../paths.js";
import type { Repository } from "../repository.js";
import { isBinary } from "../store/objects.js";
import { type Change, type Item, isRegular } from "../store/trees.js";

/** Git's scores are whole numbers up to this. */
export const FULL_SCORE = 60_000;
const [PIECE_BYTES, CANDIDATES, MOST_PAIRS] = [64, 4, 1000 ** 2];

/** How many bytes a file has in each distinct line. */
interface Profile {
  size: number;
  pieces: Map<string, number>;
}

function profileOf(bytes: Uint8Array): Profile {
  const kept = isBinary(bytes) ? bytes : encode(decode(bytes).replaceAll("\r\n", "\n"));
  const pieces = new Map<string, number>();
  for (let [start, at] = [0, 0]; at < kept.length; at++) {
    if (kept[at] !== 10 && at + 1 - start < PIECE_BYTES) continue;
    const key = String.fromCharCode(...kept.subarray(start, at + 1));
    pieces.set(key, (pieces.get(key) ?? 0) + key.length);
    start = at + 1;
  }
  return { size: bytes.length, pieces };
}

function scoreOf(a: Profile, b: Profile, least: number): number {
  const larger = Math.max(a.size, b.size);
  if (larger === 0 || Math.min(a.size, b.size) * FULL_SCORE < larger * least) return 0;
  let shared = 0;
  for (const [piece, bytes] of a.pieces) shared += Math.min(bytes, b.pieces.get(piece) ?? 0);
  return Math.floor((shared * FULL_SCORE) / larger);
}

function groupBy(changes: Iterable<Change>, keyOf: (change: Change) => string): Map<string, Change[]> {
  const groups = new Map<string, Change[]>();
  for (const change of changes) groups.get(keyOf(change))?.push(change) ?? groups.set(keyOf(change), [change]);
  return groups;
}

const itemOf = (change: Change) => (change.old ?? change.new) as Item;
const sameName = (a: Change, b: Change) => Number(nameOf(a.path) === nameOf(b.path));

/** Identical files are paired first, then those that keep a name which no other has, and then the rest, best first. */
export async function withRenames(
  repository: Repository,
  changes: Change[],
  least = FULL_SCORE / 2,
): Promise<Change[]> {
  const { objects, process } = repository;
  const sources = new Set(changes.filter((it) => it.old && !it.new && !it.isUnmerged));
  const targets = new Set(changes.filter((it) => it.new && !it.old && !it.isUnmerged));
  if (sources.size === 0 || targets.size === 0) return changes;
  const replaced = new Map<Change, Change[]>();
  const pair = (source: Change, target: Change, score: number) => {
    if (!sources.has(source) || !targets.has(target)) return;
    sources.delete(source);
    targets.delete(target);
    const similarity = Math.floor((score * 100) / FULL_SCORE);
    replaced.set(source, []).set(target, [{ ...target, old: source.old, from: source.path, similarity }]);
  };

  const identity = (change: Change) => itemOf(change).id + (isRegular(itemOf(change)) || itemOf(change).mode);
  const twins = groupBy(sources, identity);
  for (const target of targets) {
    const free = twins.get(identity(target)) ?? [];
    const [source] = free.splice(
      Math.max(
        0,
        free.slice(0, 100).findIndex((it) => sameName(it, target)),
      ),
      1,
    );
    if (source) pair(source, target, FULL_SCORE);
  }

  const profiles = new Map<Change, Profile>();
  const profile = async (change: Change) => {
    const item = itemOf(change);
    if (!profiles.has(change))
      profiles.set(change, profileOf(isRegular(item) ? await objects.blob(item.id) : new Uint8Array()));
    return profiles.get(change) as Profile;
  };
  const namesakes = groupBy(targets, ({ path }) => nameOf(path));
  for (const [name, [source, rival]] of least < FULL_SCORE ? groupBy(sources, ({ path }) => nameOf(path)) : []) {
    const [target, other] = namesakes.get(name) ?? [];
    if (!source || !target || rival || other) continue;
    const score = scoreOf(await profile(source), await profile(target), least);
    if (score >= (least + FULL_SCORE) / 2) pair(source, target, score);
  }

  const isTooMany = sources.size * targets.size > MOST_PAIRS;
  if (isTooMany) await repository.tell("warning: exhaustive rename detection was skipped due to too many files.\n");
  if (!isTooMany && least < FULL_SCORE && sources.size > 0 && targets.size > 0) {
    for (const source of sources) await profile(source);
    type Pair = { source: Change; target: Change; score: number };
    const byMerit = (a: Pair, b: Pair) =>
      b.score - a.score || sameName(b.source, b.target) - sameName(a.source, a.target);
    const pairs: Pair[] = [];
    for (const target of targets) {
      if (process.mustPause()) await process.pause();
      const own = await profile(target);
      const all = [...sources].map((source) => ({
        source,
        target,
        score: scoreOf(profiles.get(source) as Profile, own, least),
      }));
      pairs.push(
        ...all
          .filter(({ score }) => score >= least)
          .sort(byMerit)
          .slice(0, CANDIDATES),
      );
    }
    for (const { source, target, score } of pairs.sort(byMerit)) pair(source, target, score);
  }
  return changes.flatMap((change) => replaced.get(change) ?? [change]);
}

/** One letter, as in `git diff --name-status`. */
export function letterOf({ old, new: now, similarity, isUnmerged }: Change): string {
  if (isUnmerged || similarity !== undefined) return isUnmerged ? "U" : "R";
  if (!old || !now) return old ? "D" : "A";
  return (old.mode ^ now.mode) & 0o170000 ? "T" : "M";
}
