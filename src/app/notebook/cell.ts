import { computed, signal } from "@preact/signals";
import type { Output, RunResult } from "sandtab";
import { type Cell, createCell } from "sandtab/notebook";

export type CellType = Cell["cell_type"];

export interface Question {
  prompt: string;
  /** null is end of file. */
  answer(text: string | null): void;
}

/** Where the keyboard should go: the cell as a whole, or into its editor. */
export type Focus = { on: "cell" } | { on: "editor"; line?: number; point?: { x: number; y: number } };

const NO_OUTPUTS: Output[] = [];

/** One cell of an open notebook: its stored form, which is replaced and never mutated, and what only this tab knows. */
export class CellModel {
  readonly id: string;
  readonly data;
  readonly type = computed((): CellType => this.data.value.cell_type);
  readonly source = computed((): string => this.data.value.source);
  readonly outputs = computed((): Output[] => this.#asCode()?.outputs ?? NO_OUTPUTS);
  readonly executionCount = computed((): number | null => this.#asCode()?.execution_count ?? null);
  readonly durationMs = computed((): number | undefined => {
    const { sandtab } = this.data.value.metadata as { sandtab?: { duration_ms?: unknown } };
    return typeof sandtab?.duration_ms === "number" ? sandtab.duration_ms : undefined;
  });

  readonly phase = signal<"idle" | "queued" | "running">("idle");
  /** Outputs that are newer than the stored ones. See `Transcript`. */
  readonly liveOutputs = signal<Output[]>();
  readonly question = signal<Question>();
  /** A Markdown cell shows its source. */
  readonly isEditing = signal(false);
  /** Cleared by the view that carries it out. */
  readonly focusRequest = signal<Focus>();
  /** What it was as each other type, so that a stray M or Y costs no outputs or attachments. */
  readonly #formerly = new Map<CellType, Cell>();

  constructor(cell: Cell) {
    this.id = cell.id;
    this.data = signal(cell);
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

  /** Without a result, the cell looks as if it never ran. */
  setResult(result?: Pick<RunResult, "outputs" | "executionCount" | "durationMs">): void {
    const cell = this.#asCode();
    if (!cell) return;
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
