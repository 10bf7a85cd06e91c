/** Pages are small because reference counts change single words all over the heap, and each changed page is saved. */
export const PAGE_BYTES = 1024;

/** Runs of neighbouring pages, as [first, count]. */
export type PageRuns = [first: number, count: number][];

/**
 * A 64-bit hash of `words[from..to]`, written as two words at `into[at]`. Zeros hash to zero. Every step can be undone,
 * so two stretches that differ in one word never collide.
 */
export function hash(words: Int32Array, from: number, to: number, into: Int32Array, at: number): void {
  let low = 0;
  let high = 0;
  for (let index = from; index < to; index++) {
    const word = words[index] as number;
    low = Math.imul(low ^ word, 0x9e3779b1);
    low ^= low >>> 15;
    high = Math.imul(high + word, 0x85ebca77);
    high = (high << 13) | (high >>> 19);
  }
  into[at] = low;
  into[at + 1] = high;
}

export function wordsOf(bytes: Uint8Array): Int32Array {
  return new Int32Array(bytes.buffer, bytes.byteOffset, bytes.length >>> 2);
}

/** One hash for each page of a heap. Past its end, every page is zero. */
export class PageHashes {
  constructor(readonly words: Int32Array<ArrayBuffer>) {}

  static forPages(count: number): PageHashes {
    return new PageHashes(new Int32Array(2 * count));
  }

  get count(): number {
    return this.words.length / 2;
  }

  /** Hashes the page at `index` in `source`, and records that as the hash of `page`. */
  compute(page: number, source: Int32Array, index = page): void {
    hash(source, index * (PAGE_BYTES / 4), (index + 1) * (PAGE_BYTES / 4), this.words, 2 * page);
  }

  isZero(page: number): boolean {
    return !this.words[2 * page] && !this.words[2 * page + 1];
  }

  matches(other: PageHashes, page: number): boolean {
    return this.words[2 * page] === other.words[2 * page] && this.words[2 * page + 1] === other.words[2 * page + 1];
  }

  runsWhere(test: (page: number) => boolean): PageRuns {
    const runs: PageRuns = [];
    for (let page = 0; page < this.count; page++) {
      if (!test(page)) continue;
      const last = runs.at(-1);
      if (last && last[0] + last[1] === page) last[1]++;
      else runs.push([page, 1]);
    }
    return runs;
  }
}
