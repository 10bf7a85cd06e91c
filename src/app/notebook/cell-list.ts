import { batch, signal } from "@preact/signals";
import { type Cell, createCell } from "sandtab/notebook";
import { CellModel, type CellType, type Focus } from "./cell.js";

/** The cells of an open notebook, in order, and which is selected. */
export class CellList {
  readonly all = signal<readonly CellModel[]>([]);
  /** Undefined only while there are no cells. */
  readonly selected = signal<CellModel>();
  readonly deletions = signal<readonly { cell: CellModel; index: number }[]>([]);

  constructor(cells: Cell[]) {
    this.replace(cells);
    this.selected.value = this.all.value.find((cell) => cell.type.value === "code") ?? this.all.value[0];
  }

  snapshot(): Cell[] {
    return this.all.value.map((cell) => cell.data.value);
  }

  /** A cell that stays keeps its model, and so its editor and its run. */
  replace(cells: Cell[]): void {
    const models = new Map(this.all.value.map((cell) => [cell.id, cell]));
    batch(() => {
      const all = cells.map((data) => {
        const cell = models.get(data.id) ?? new CellModel(data);
        cell.data.value = data;
        return cell;
      });
      this.all.value = all;
      if (!all.some((cell) => cell === this.selected.value)) this.selected.value = all[0];
    });
  }

  indexOf(cell: CellModel): number {
    return this.all.value.indexOf(cell);
  }

  focus(cell: CellModel | undefined, focus: Focus = { on: "cell" }): void {
    if (!cell) return;
    batch(() => {
      this.selected.value = cell;
      if (focus.on === "editor") cell.isEditing.value = true;
      cell.focusRequest.value = focus;
    });
  }

  neighbour(cell: CellModel, step: 1 | -1): CellModel | undefined {
    return this.all.value[this.indexOf(cell) + step];
  }

  add(index: number, type: CellType, focus: Focus = { on: "editor" }): void {
    this.#insert(index, new CellModel(createCell(type)), focus);
  }

  addCopy(index: number, cell: Cell): void {
    this.#insert(index, new CellModel({ ...cell, id: crypto.randomUUID() }));
  }

  move(cell: CellModel, step: 1 | -1): void {
    const [from, other] = [this.indexOf(cell), this.neighbour(cell, step)];
    if (other) this.all.value = this.all.value.with(from, other).with(from + step, cell);
    this.focus(cell);
  }

  remove(cell: CellModel): void {
    const index = this.indexOf(cell);
    const next = this.neighbour(cell, 1) ?? this.neighbour(cell, -1);
    batch(() => {
      this.deletions.value = [...this.deletions.value, { cell, index }];
      this.all.value = this.all.value.toSpliced(index, 1);
      this.selected.value = next;
      this.focus(next);
    });
  }

  undoRemove(): void {
    const last = this.deletions.value.at(-1);
    if (!last) return;
    this.deletions.value = this.deletions.value.slice(0, -1);
    // Another tab's edit may have brought it back already.
    const isBack = this.all.value.some((cell) => cell.id === last.cell.id);
    if (isBack) this.addCopy(last.index, last.cell.data.value);
    else this.#insert(last.index, last.cell);
  }

  clearOutputs(): void {
    batch(() => {
      for (const cell of this.all.value) cell.setResult();
    });
  }

  #insert(index: number, cell: CellModel, focus?: Focus): void {
    batch(() => {
      this.all.value = this.all.value.toSpliced(index, 0, cell);
      this.focus(cell, focus);
    });
  }
}
