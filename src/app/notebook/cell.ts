import { computed, signal } from "@preact/signals";
import type { Output, RunResult } from "sandtab";
import { type Cell, createCell } from "sandtab/notebook";
import type { Caret } from "../editor/caret.js";

export type CellType = Cell["cell_type"];

/** Where the keyboard should go: the cell as a whole, or into its editor. */
export type Focus = { on: "cell" } | { on: "editor"; caret?: Caret };

/** What is kept of a cell's last run, as `sandtab` in its metadata. In a file from elsewhere it may hold anything. */
export interface RunNotes {
  /** These four tell whether the cell is stale. The first is of the code that ran. */
  code_hash?: number;
  /** The variables that the run read, and those of them that it also bound. */
  read?: string[];
  updated?: string[];
  /** Those that have been bound again since, each with the execution count of the first run to do so. */
  rebound?: [name: string, executionCount: number][];
  undone?: boolean;
  duration_ms?: number;
  /** The outputs are those of a run that has not ended, and may never. */
  unfinished?: boolean;
  /** Since a restart, another cell has been given this one's execution count. */
  count_reused?: boolean;
  /** The id of the cell that each `<cell N>` in the outputs means. */
  traceback_cells?: Record<number, string | null>;
}

const NO_NOTES: RunNotes = {};
const NO_OUTPUTS: Output[] = [];

/** One cell of an open notebook: its stored form, which is replaced and never mutated, and what only this tab knows. */
export class CellModel {
  readonly id: string;
  readonly data;
  readonly type = computed((): CellType => this.data.value.cell_type);
  readonly source = computed((): string => this.data.value.source);
  readonly outputs = computed((): Output[] => this.#asCode()?.outputs ?? NO_OUTPUTS);
  readonly executionCount = computed((): number | null => this.#asCode()?.execution_count ?? null);
  readonly notes = computed((): RunNotes => (this.data.value.metadata.sandtab as RunNotes | undefined) ?? NO_NOTES);
  readonly durationMs = computed((): number | undefined => {
    const { duration_ms } = this.notes.value;
    return typeof duration_ms === "number" ? duration_ms : undefined;
  });

  readonly phase = signal<"idle" | "queued" | "running">("idle");
  /** Outputs that are newer than the stored ones. See `Transcript`. */
  readonly liveOutputs = signal<Output[]>();
  /** The run goes on, but what it prints is held back. */
  readonly isOutputFull = signal(false);
  /** A Markdown cell shows its source. */
  readonly isEditing = signal(false);
  /** Its outputs are folded away, until it next runs. */
  readonly hidesOutputs = signal(false);
  /** Cleared by the view that carries it out. */
  readonly focusRequest = signal<Focus>();
  /** What it was as each other type, so that a stray M or Y costs no outputs or attachments. */
  readonly #formerly = new Map<CellType, Cell>();

  constructor(cell: Cell) {
    this.id = cell.id;
    this.data = signal(cell);
  }

  /** The same content as a new cell. */
  copy(): CellModel {
    return new CellModel({ ...this.data.value, id: crypto.randomUUID() });
  }

  setSource(source: string): void {
    if (source !== this.source.value) this.data.value = { ...this.data.value, source };
  }

  setType(type: CellType): void {
    const { id, source, metadata, cell_type } = this.data.value;
    if (type === cell_type) return;
    this.#formerly.set(cell_type, this.data.value);
    this.data.value = { ...(this.#formerly.get(type) ?? { ...createCell(type), metadata }), id, source };
    this.isEditing.value = true;
  }

  setOutputs(outputs: Output[]): void {
    const cell = this.#asCode();
    if (cell) this.data.value = { ...cell, outputs };
    this.liveOutputs.value = undefined;
  }

  note(notes: RunNotes): void {
    const cell = this.#asCode();
    const sandtab = { ...this.notes.value, ...notes };
    if (cell) this.data.value = { ...cell, metadata: { ...cell.metadata, sandtab } };
  }

  /** Without a result, the cell looks as if it never ran. */
  setResult(result?: Pick<RunResult, "outputs" | "executionCount" | "durationMs">): void {
    const cell = this.#asCode();
    if (!cell) return;
    this.hidesOutputs.value = false;
    const { sandtab: _earlier, ...metadata } = cell.metadata;
    this.data.value = {
      ...cell,
      outputs: result?.outputs ?? [],
      execution_count: result?.executionCount || null,
      metadata: result ? { ...metadata, sandtab: { duration_ms: Math.round(result.durationMs) } } : metadata,
    };
    this.liveOutputs.value = undefined;
  }

  #asCode(): Extract<Cell, { cell_type: "code" }> | undefined {
    const cell = this.data.value;
    return cell.cell_type === "code" ? cell : undefined;
  }
}
