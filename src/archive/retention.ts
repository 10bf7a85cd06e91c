// What the archive lets go of as time passes and as it grows.

import { limits } from "../protocol/limits.js";
import type { ArchiveOutline } from "../storage/records.js";

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
export const BIN_MS = limits.binDays * DAY_MS;

/** These stay however close together they are. */
const NEWEST_VERSIONS = 10;
/** Of the versions that are at least this old, the last in each span of time stays. */
const SPANS: [age: number, span: number][] = [
  [30 * DAY_MS, 7 * DAY_MS],
  [DAY_MS, DAY_MS],
  [HOUR_MS, HOUR_MS],
];

const sizeOf = (items: ArchiveOutline[]) => items.reduce((sum, { data }) => sum + data.size, 0);

/** The items that are due to go. What a folder did not take has no other copy, and never is. */
export function dueToGo(items: ArchiveOutline[], now: number, budget = limits.historyBytes): ArchiveOutline[] {
  const newestFirst = items.toSorted((a, b) => b.keptAt - a.keptAt);
  const versions = newestFirst.filter(({ reason }) => reason === "version");
  const histories = Map.groupBy(versions, ({ workspace, path }) => `${workspace}\0${path}`);
  const bin = newestFirst.filter(({ reason, keptAt }) => reason !== "version" && now - keptAt < BIN_MS);
  const staying = new Set([
    ...withinBudget(
      [...histories.values()].map((history) => thinned(history, now)),
      budget,
    ),
    ...bin.filter(({ byCode }) => !byCode),
    // Code may delete without end, which must not cost what a person deleted.
    ...withinBudget([bin.filter(({ byCode }) => byCode)], budget),
  ]);
  return items.filter((item) => item.reason !== "unwritten" && !staying.has(item));
}

/** The first version stays too, since it is the file as it came. */
function thinned(newestFirst: ArchiveOutline[], now: number): ArchiveOutline[] {
  const seen = new Set<string>();
  return newestFirst.filter(({ keptAt }, index) => {
    const span = SPANS.find(([age]) => now - keptAt >= age)?.[1];
    if (span === undefined) return true;
    const slot = `${span} ${Math.floor(keptAt / span)}`;
    const isLastInSlot = !seen.has(slot);
    seen.add(slot);
    return isLastInSlot || index < NEWEST_VERSIONS || index === newestFirst.length - 1;
  });
}

/** The largest list loses its oldest item until all fit, so that one huge notebook costs the others nothing. */
function withinBudget(lists: ArchiveOutline[][], budget: number): ArchiveOutline[] {
  const sized = lists.map((items) => ({ items: [...items], size: sizeOf(items) }));
  for (let excess = sizeOf(lists.flat()) - budget; excess > 0; ) {
    const largest = sized.reduce((a, b) => (b.size > a.size ? b : a));
    const freed = sizeOf(largest.items.splice(-1));
    largest.size -= freed;
    excess -= freed;
  }
  return sized.flatMap(({ items }) => items);
}
