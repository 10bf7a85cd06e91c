import { computed, signal } from "@preact/signals";
import type { Output, RunResult } from "sandtab";
import { type Cell, createCell, hidesCode, withCodeHidden } from "sandtab/notebook";
import type { Caret } from "../editor/caret.js";
import { hashOf } from "../stale/trace.js";

export type CellType = Cell["cell_type"];

/** Where the keyboard should go: the cell as a whole, or into its editor. */
export type Focus = { on: "cell" } | { on: "editor"; caret?: Caret };

/** What is kept of a cell's last run, as `sandtab` in its metadata. In a file from elsewhere it may hold anything. */
export interface RunNotes {
  /** Of the code that ran. */
  code_hash?: number;
  /** The run's execution count, which stays here when the output is cleared. */
  count?: number;
  /** For each variable, the id of the value that the run read, and of the one that it left. See `Trace`. */
  inputs?: Record<string, string>;
  sets?: Record<string, string>;
  /** The variables whose present value this cell made, each with that value's id and then those of the ones before. */
  held?: Record<string, string>;
  ending?: "failed" | "stopped";
  /** Stored notebooks may have this in place of `inputs`. The cell is stale unless it is empty. */
  rebound?: unknown[];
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
  readonly #hash = computed((): number => hashOf(this.source.value));
  /** Its code is not the code that last ran. */
  readonly isEdited = computed((): boolean => {
    const { code_hash } = this.notes.value;
    return code_hash !== undefined && code_hash !== this.#hash.value;
  });

  readonly phase = signal<"idle" | "queued" | "running">("idle");
  /** Outputs that are newer than the stored ones. See `Transcript`. */
  readonly liveOutputs = signal<Output[]>();
  /** The run goes on, but what it prints is held back. */
  readonly isOutputFull = signal(false);
  /** A Markdown cell shows its source, or a cell its hidden code. */
  readonly isEditing = signal(false);
  /** Its outputs are folded away, until it next runs. This is kept where Jupyter keeps it. */
  readonly hidesOutputs = computed((): boolean => Object(this.data.value.metadata.jupyter).outputs_hidden === true);
  readonly hidesCode = computed((): boolean => hidesCode(this.data.value));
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
    const copy = new CellModel({ ...this.data.value, id: crypto.randomUUID() });
    copy.disownValues();
    return copy;
  }

  setSource(source: string): void {
    if (source === this.source.value) return;
    // Outputs that came in a file are those of the code that came with them.
    const isUnnoted = this.outputs.value.length > 0 && this.notes.value.code_hash === undefined;
    if (isUnnoted) this.note({ code_hash: this.#hash.value });
    this.data.value = { ...this.data.value, source };
  }

  setType(type: CellType): void {
    const { id, source, metadata, cell_type } = this.data.value;
    if (type === cell_type) return;
    this.#formerly.set(cell_type, this.data.value);
    this.data.value = { ...(this.#formerly.get(type) ?? { ...createCell(type), metadata }), id, source };
    this.disownValues();
    this.isEditing.value = true;
  }

  setCodeHidden(isHidden: boolean): void {
    const cell = this.#asCode();
    if (!cell) return;
    if (isHidden !== this.hidesCode.value) this.data.value = withCodeHidden(cell, isHidden);
    this.isEditing.value = false;
  }

  setOutputsHidden(isHidden: boolean): void {
    const cell = this.#asCode();
    if (!cell || isHidden === this.hidesOutputs.value) return;
    // Jupyter also reads `collapsed`, which must not say otherwise.
    const { collapsed: _older, ...metadata } = cell.metadata;
    const jupyter = { ...Object(metadata.jupyter), outputs_hidden: isHidden };
    this.data.value = { ...cell, metadata: { ...metadata, jupyter } };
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

  /** Without a result, the cell looks as if it never ran. What it did to the variables stays noted. */
  setResult(result?: Pick<RunResult, "outputs" | "executionCount" | "durationMs">): void {
    this.setOutputsHidden(false);
    const cell = this.#asCode();
    if (!cell) return;
    const { sandtab: _earlier, ...metadata } = cell.metadata;
    const { code_hash, count, inputs, sets, held, ending, unfinished } = this.notes.value;
    const sandtab = {
      ...(sets && { code_hash, count, inputs, sets, held }),
      ...(sets && !result?.executionCount && (ending || unfinished) && { ending: ending ?? "stopped" }),
      ...(result && { duration_ms: Math.round(result.durationMs) }),
    };
    this.data.value = {
      ...cell,
      outputs: result?.outputs ?? [],
      execution_count: result?.executionCount || null,
      metadata: sets || result ? { ...metadata, sandtab } : metadata,
    };
    this.liveOutputs.value = undefined;
  }

  /** As if it had never run. Whatever values it made are then of unknown origin. */
  forgetRun(): void {
    this.note({ sets: undefined });
    this.setResult();
  }

  /** For notes that have been out of the notebook's reach, and so may have missed a run. */
  disownValues(): void {
    if (this.notes.value.held) this.note({ held: {} });
  }

  #asCode(): Extract<Cell, { cell_type: "code" }> | undefined {
    const cell = this.data.value;
    return cell.cell_type === "code" ? cell : undefined;
  }
}
