import type { Output, OutputEdit, RunResult } from "sandtab";
import { CappedOutputs } from "sandtab/render";
import type { CellModel } from "./cell.js";
import { Paced } from "./paced.js";

const SHOW_MS = 40;
const STORE_MS = 1000;

/**
 * Puts output under one cell, during its run and after it. The output is shown within moments and joins the stored
 * cell about once a second, so it outlives a tab that closes half-way.
 */
export class Transcript {
  #outputs = new CappedOutputs();
  /** What this last wrote to the cell. Any other outputs there are a person's doing, or another tab's. */
  #written?: Output[];
  #isRunning = false;
  readonly #showing = new Paced(SHOW_MS, () => {
    this.cell.liveOutputs.value = this.#current().toArray();
  });
  readonly #storing = new Paced(STORE_MS, () => this.#store());

  constructor(private readonly cell: CellModel) {}

  /** The outputs of the run before are gone from here on, as they may be those of other code. */
  begin(): void {
    this.#isRunning = true;
    this.#outputs = new CappedOutputs();
    this.cell.setResult();
  }

  push(event: Output | OutputEdit): void {
    this.#current().apply(event);
    this.#showing.request();
    this.#storing.request();
  }

  /** Without a result, what was printed stays. */
  end(result?: RunResult): void {
    this.#showing.cancel();
    this.#storing.cancel();
    if (result) this.cell.setResult(result);
    else this.#store();
    this.#written = undefined;
    this.#isRunning = false;
  }

  #current(): CappedOutputs {
    const stored = this.cell.outputs.peek();
    if (this.#isRunning || stored === this.#written) return this.#outputs;
    this.#written = stored;
    this.#outputs = new CappedOutputs();
    for (const output of stored) this.#outputs.apply(output);
    return this.#outputs;
  }

  #store(): void {
    this.#showing.cancel();
    this.cell.setOutputs(this.#current().toArray());
    this.#written = this.cell.outputs.peek();
  }
}
