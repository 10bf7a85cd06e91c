import { signal } from "@preact/signals";
import type { Page, View, Window } from "./protocol.js";

const [PAGE_ROWS, PAGE_COLUMNS] = [100, 24];
const MOST_PAGES = 60;

/** The page that holds a cell. */
export function windowAt(row: number, column: number): Window {
  return {
    row: row - (row % PAGE_ROWS),
    rows: PAGE_ROWS,
    column: column - (column % PAGE_COLUMNS),
    columns: PAGE_COLUMNS,
  };
}

const keyOf = ({ row, column }: Window) => `${row} ${column}`;

/** The latest pages that came of one view of a table. */
export class Pages {
  readonly #pages = signal<ReadonlyMap<string, Page>>(new Map());

  constructor(
    readonly view: View,
    readonly rowCount: number,
  ) {}

  add(window: Window, page: Page): this {
    this.#pages.value = new Map([...this.#pages.value].slice(1 - MOST_PAGES)).set(keyOf(window), page);
    return this;
  }

  /** null is a missing value, and undefined one that has not come. */
  at(row: number, column: number): string | null | undefined {
    const window = windowAt(row, column);
    return this.#pages.value.get(keyOf(window))?.columns[column - window.column]?.[row - window.row];
  }

  /** A page that these cells need and that has not come. */
  firstMissing(rows: readonly number[], columns: readonly number[]): Window | undefined {
    return rows
      .filter((row) => row < this.rowCount)
      .flatMap((row) => columns.map((column) => windowAt(row, column)))
      .find((window) => !this.#pages.peek().has(keyOf(window)));
  }
}
