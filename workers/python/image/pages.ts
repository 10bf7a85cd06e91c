/**
 * Pages are small because reference counts change single words all over the heap, and each changed page is saved.
 * page-hash.wat has the same size.
 */
export const PAGE_BYTES = 1024;

/** Runs of neighbouring pages, as [first, count]. */
export type PageRuns = [first: number, count: number][];

/** Pages are added in ascending order. */
export function addPage(runs: PageRuns, page: number): void {
  const last = runs[runs.length - 1];
  if (last && last[0] + last[1] === page) last[1]++;
  else runs.push([page, 1]);
}

export function bytesIn(runs: PageRuns): number {
  return runs.reduce((sum, [, count]) => sum + count, 0) * PAGE_BYTES;
}

/** Parts the pages into those that lie wholly between two addresses, and the rest. */
export function partPages(runs: PageRuns, { from, to }: { from: number; to: number }): [PageRuns, PageRuns] {
  const [inside, outside]: [PageRuns, PageRuns] = [[], []];
  for (const [first, count] of runs) {
    for (let page = first; page < first + count; page++) {
      addPage(page * PAGE_BYTES >= from && (page + 1) * PAGE_BYTES <= to ? inside : outside, page);
    }
  }
  return [inside, outside];
}
