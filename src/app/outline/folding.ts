import { batch, computed, effect, type ReadonlySignal, type Signal, signal } from "@preact/signals";
import type { CellModel } from "../notebook/cell.js";
import { type Heading, headingsIn } from "./headings.js";

/** JupyterLab's note in a cell's metadata, so that a file is folded alike in both. */
const FOLDED = "jp-MarkdownHeadingCollapsed";
/** The level of a cell without headings. */
const NO_LEVEL = 7;
const NONE: Heading[] = [];

interface Part {
  headings: ReadonlySignal<Heading[]>;
  /** That of its highest heading. */
  level: ReadonlySignal<number>;
  /** In this tab. Were it shared, a selection in one tab would undo each fold in another. */
  isFolded: Signal<boolean>;
}

/** A notebook's sections, and which are folded away. A section lasts until the next heading that is as high as its own. */
export class Folding {
  readonly #parts = new WeakMap<CellModel, Part>();

  /** For each cell that is out of sight, the heading that shows in its place. */
  readonly hidden = computed((): ReadonlyMap<CellModel, CellModel> => {
    const hidden = new Map<CellModel, CellModel>();
    for (const cell of this.all.value) {
      if (!hidden.has(cell) && this.isFolded(cell)) for (const inner of this.sectionOf(cell)) hidden.set(inner, cell);
    }
    return hidden;
  });
  readonly visible = computed((): readonly CellModel[] => {
    const hidden = this.hidden.value;
    return hidden.size === 0 ? this.all.value : this.all.value.filter((cell) => !hidden.has(cell));
  });

  constructor(
    private readonly all: ReadonlySignal<readonly CellModel[]>,
    private readonly selected: Signal<CellModel | undefined>,
  ) {}

  /** From now on, whatever selects a cell also brings it into sight. */
  followSelection(): void {
    const first = this.selected.value;
    this.selected.value = (first && this.hidden.value.get(first)) ?? first;
    effect(() => this.selected.value && this.reveal(this.selected.value));
  }

  headingsOf(cell: CellModel): Heading[] {
    return this.#partOf(cell).headings.value;
  }

  isHeading(cell: CellModel): boolean {
    return this.#partOf(cell).level.value < NO_LEVEL;
  }

  /** A heading that is being edited shows its section, so that no cell comes and goes with each key. */
  isFolded(cell: CellModel): boolean {
    return this.#partOf(cell).isFolded.value && !cell.isEditing.value && this.isHeading(cell);
  }

  /** The cells under a heading, without it. */
  sectionOf(heading: CellModel): CellModel[] {
    if (!this.isHeading(heading)) return [];
    const [all, level] = [this.all.value, this.#partOf(heading).level.value];
    const start = all.indexOf(heading) + 1;
    let end = start;
    while (end < all.length && this.#partOf(all[end] as CellModel).level.value > level) end++;
    return all.slice(start, end);
  }

  /** How many cells are out of sight straight after the one at this index. */
  hiddenAfter(index: number): number {
    let count = 0;
    while (this.hidden.value.has(this.all.value[index + count + 1] as CellModel)) count++;
    return count;
  }

  /** The nearest heading whose section holds the cell. */
  parentOf(cell: CellModel): CellModel | undefined {
    const [all, level] = [this.all.value, this.#partOf(cell).level.value];
    return all.slice(0, all.indexOf(cell)).findLast((other) => this.#partOf(other).level.value < level);
  }

  /** It is stored with the notebook. A selection that goes out of sight moves to the heading. */
  setFolded(headings: readonly CellModel[], isFolded: boolean): void {
    batch(() => {
      for (const cell of headings.filter((it) => this.isHeading(it))) {
        this.#partOf(cell).isFolded.value = isFolded;
        if (isFolded) cell.isEditing.value = false;
        const { [FOLDED]: was = false, ...metadata } = cell.data.value.metadata;
        if (was === isFolded) continue;
        cell.data.value = { ...cell.data.value, metadata: isFolded ? { ...metadata, [FOLDED]: true } : metadata };
      }
      const selected = this.selected.value;
      this.selected.value = (selected && this.hidden.value.get(selected)) ?? selected;
    });
  }

  /** Opens the sections round a cell, for now: it changes nothing that is stored. */
  reveal(cell: CellModel): void {
    for (let heading = this.hidden.value.get(cell); heading; heading = this.hidden.value.get(cell)) {
      this.#partOf(heading).isFolded.value = false;
    }
  }

  #partOf(cell: CellModel): Part {
    let part = this.#parts.get(cell);
    if (!part) {
      const headings = computed(() => (cell.type.value === "markdown" ? headingsIn(cell.source.value) : NONE));
      const level = computed(() => headings.value.reduce((least, it) => Math.min(least, it.level), NO_LEVEL));
      part = { headings, level, isFolded: signal(cell.data.peek().metadata[FOLDED] === true) };
      this.#parts.set(cell, part);
    }
    return part;
  }
}
