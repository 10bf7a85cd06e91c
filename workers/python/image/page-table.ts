import type { Heap } from "../pyodide/heap.js";
import { damaged, digestOf } from "./checksum.js";
import type { Image, Layer, SavedHeap } from "./format.js";
import pageHashCode from "./page-hash.wat";
import { addPage, bytesIn, PAGE_BYTES, type PageRuns } from "./pages.js";

// A page's home is where its contents are saved: one of these, or the number of a layer.
const ZERO = 0;
const NOWHERE = 1;
const BASE = 2;

/** Small enough that neither copying nor storing one layer holds up a run. */
const LAYER_PAGES = (8 * 2 ** 20) / PAGE_BYTES;
/** The smallest layers are written again as one, up to this many pages, which spares a small state many Blobs. */
const MERGED_PAGES = 2 ** 20 / PAGE_BYTES;
/** The most layers that may be less than half full. */
const SMALL_LAYERS = 16;
const SCAN_STEP_PAGES = 4096;

type PagesOnly = Pick<Heap, "memory" | "bytes" | "top" | "stack">;

/**
 * Knows the hash of each page of the heap, and where those contents are saved. WebAssembly does not say which pages were
 * written to, so `scan` hashes them all. The table is true after every step, and so a save may stop at any of them and
 * leave the rest to the next.
 */
export class PageTable {
  /** The shared image that is home to pages, if one is. */
  baseId: string | undefined;
  #hashes = new BigInt64Array();
  #homes = new Uint32Array();
  /** By number, oldest first. */
  readonly #layers = new Map<number, Layer>();
  #nextNumber = BASE + 1;
  readonly #hashPage: (page: number) => bigint;

  constructor(private readonly heap: PagesOnly) {
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(pageHashCode), {
      heap: { memory: heap.memory },
    });
    this.#hashPage = exports.hashPage as (page: number) => bigint;
  }

  get layers(): Layer[] {
    return [...this.#layers.values()];
  }

  /** What the heap adds to its base, as of the last scan. */
  get ownBytes(): number {
    const [zero = 0, , base = 0] = this.#census();
    return (this.#homes.length - zero - base) * PAGE_BYTES;
  }

  /** Finds the pages that have changed. It yields every few megabytes. */
  *scan(): Generator<void> {
    this.#growTo(Math.ceil(this.heap.top / PAGE_BYTES));
    for (let from = 0; from < this.#homes.length; from += SCAN_STEP_PAGES) {
      this.#forEachChanged(from, from + SCAN_STEP_PAGES, (page, hash) => {
        this.#hashes[page] = hash;
        this.#homes[page] = hash === 0n ? ZERO : NOWHERE;
      });
      yield;
    }
  }

  /** Stops counting on the base, unless it is this one. */
  keepBase(id: string | undefined): void {
    if (id === this.baseId) return;
    this.baseId = undefined;
    this.#evict([BASE]);
  }

  /** Stops counting on any layer but these. */
  keepLayers(ids: Set<string>): void {
    this.#evict([...this.#layers].flatMap(([number, { id }]) => (ids.has(id) ? [] : number)));
  }

  /** Gives up layers that are mostly outdated, and small ones, which bounds both the space and the count of the rest. */
  tidy(): void {
    const census = this.#census();
    const layers = [...this.#layers].map(([number, { runs }]) => ({ number, runs, live: census[number] ?? 0 }));
    layers.sort((a, b) => a.live - b.live);
    let small = layers.filter(({ live }) => live < LAYER_PAGES / 2).length;
    const merging = small > SMALL_LAYERS ? LAYER_PAGES : MERGED_PAGES;
    let pages = 0;
    const spent = layers.filter(({ live, runs }) => {
      pages += live;
      return (small-- > 0 && pages <= merging) || 2 * live * PAGE_BYTES < bytesIn(runs);
    });
    this.#evict(spent.map(({ number }) => number));
  }

  /** Copies the pages that are saved nowhere into new layers, and yields each. */
  *writeLayers(): Generator<{ id: string; data: Blob }> {
    const homes = this.#homes;
    for (let page = homes.indexOf(NOWHERE); page >= 0; ) {
      const layer: Layer = { id: crypto.getRandomValues(new Uint32Array(3)).join("-"), runs: [] };
      for (let count = 0; page >= 0 && count < LAYER_PAGES; count++) {
        addPage(layer.runs, page);
        page = homes.indexOf(NOWHERE, page + 1);
      }
      const data = this.copy(layer.runs);
      this.#settle(layer.runs, this.#add(layer));
      yield { id: layer.id, data };
    }
  }

  /** The pages that neither are zero nor lie in the base. */
  ownPages(): PageRuns {
    return this.#runsWhere((home) => home !== ZERO && home !== BASE);
  }

  copy(runs: PageRuns): Blob {
    const { bytes } = this.heap;
    return new Blob(runs.map(([first, count]) => bytes.subarray(first * PAGE_BYTES, (first + count) * PAGE_BYTES)));
  }

  /** The heap as of the last scan, given that these layers hold its own pages. */
  describe(layers: Layer[]): SavedHeap {
    const zeros = this.#runsWhere((home) => home === ZERO);
    return { baseId: this.baseId, layers, zeros, pageCount: this.#homes.length, digest: this.#digest() };
  }

  /** The image of this id, which holds every page as of the last scan, is the base from now on. */
  rebase(id: string): void {
    this.#settle(this.ownPages(), BASE);
    this.#layers.clear();
    this.baseId = id;
  }

  /**
   * Writes the base and then the checkpoint into the heap, and checks the outcome of each. The function that it returns
   * puts back whatever has been overwritten since.
   */
  restore(base: Image | undefined, checkpoint: Image | undefined): () => void {
    const sources: { home: number; layer: Layer; image: Image }[] = [];
    for (const image of [base, checkpoint].filter((it) => it !== undefined)) {
      const { layers, zeros, builtIn = [], pageCount, digest } = image.manifest.heap;
      this.#growTo(pageCount);
      for (const layer of layers) {
        const home = image === base ? BASE : this.#add(layer);
        this.#lay(layer.runs, image.read(layer.id));
        this.#settle(layer.runs, home);
        sources.push({ home, layer, image });
      }
      this.#settle(builtIn, image === base ? BASE : NOWHERE);
      this.#settle(zeros, ZERO);
      this.#hashes.fill(0n);
      // Writing only to pages that are not zero yet leaves the others without memory behind them.
      this.#forEachChanged(0, pageCount, (page, hash) => {
        if (this.#homes[page] === ZERO) this.#clear(page);
        else this.#hashes[page] = hash;
      });
      if (this.#digest() !== digest) throw damaged();
    }
    this.baseId = base?.id;

    return () => {
      const changed = new Set<number>();
      this.#forEachChanged(0, Infinity, (page) => (this.#homes[page] === ZERO ? this.#clear(page) : changed.add(page)));
      const affected = new Set([...changed].map((page) => this.#homes[page]));
      for (const { home, layer, image } of sources.filter((it) => affected.has(it.home))) {
        this.#mend(layer.runs, image.read(layer.id), (page) => this.#homes[page] === home && changed.has(page));
      }
    };
  }

  /** The pages of the C stack count as zero. */
  #forEachChanged(from: number, to: number, visit: (page: number, hash: bigint) => void): void {
    const { stack } = this.heap;
    const [stackFrom, stackTo] = [Math.ceil(stack.from / PAGE_BYTES), Math.floor(stack.to / PAGE_BYTES)];
    const [hashes, hashPage, end] = [this.#hashes, this.#hashPage, Math.min(to, this.#hashes.length)];
    for (let page = from; page < end; page++) {
      if (page >= stackFrom && page < stackTo) continue;
      const hash = hashPage(page);
      if (hash !== hashes[page]) visit(page, hash);
    }
  }

  #lay(runs: PageRuns, pages: Uint8Array): void {
    const { bytes } = this.heap;
    let at = 0;
    for (const [first, count] of runs) {
      bytes.set(pages.subarray(at, at + count * PAGE_BYTES), first * PAGE_BYTES);
      at += count * PAGE_BYTES;
    }
  }

  #mend(runs: PageRuns, pages: Uint8Array, isWanted: (page: number) => boolean): void {
    let at = 0;
    for (const [first, count] of runs) {
      for (let page = first; page < first + count; page++, at += PAGE_BYTES) {
        if (isWanted(page)) this.#lay([[page, 1]], pages.subarray(at));
      }
    }
  }

  #clear(page: number): void {
    this.heap.bytes.fill(0, page * PAGE_BYTES, (page + 1) * PAGE_BYTES);
  }

  #add(layer: Layer): number {
    this.#layers.set(this.#nextNumber, layer);
    return this.#nextNumber++;
  }

  #settle(runs: PageRuns, home: number): void {
    for (const [first, count] of runs) this.#homes.fill(home, first, first + count);
  }

  #evict(numbers: number[]): void {
    const homes = this.#homes;
    for (const number of numbers) {
      for (const [first, count] of this.#layers.get(number)?.runs ?? [[0, homes.length]]) {
        for (let page = first; page < first + count; page++) if (homes[page] === number) homes[page] = NOWHERE;
      }
      this.#layers.delete(number);
    }
  }

  /** How many pages each home has. */
  #census(): Uint32Array {
    const [homes, counts] = [this.#homes, new Uint32Array(this.#nextNumber)];
    for (let page = 0; page < homes.length; page++) (counts[homes[page] as number] as number)++;
    return counts;
  }

  #runsWhere(test: (home: number) => boolean): PageRuns {
    const [homes, runs]: [Uint32Array, PageRuns] = [this.#homes, []];
    for (let page = 0; page < homes.length; page++) if (test(homes[page] as number)) addPage(runs, page);
    return runs;
  }

  #digest(): string {
    return digestOf(new Uint8Array(this.#hashes.buffer));
  }

  /** The heap never shrinks. */
  #growTo(count: number): void {
    if (count <= this.#homes.length) return;
    const [hashes, homes] = [this.#hashes, this.#homes];
    this.#hashes = new BigInt64Array(count);
    this.#hashes.set(hashes);
    this.#homes = new Uint32Array(count);
    this.#homes.set(homes);
  }
}
