import type { TaskOutcome } from "../../../src/protocol/kernel.js";
import type { PlainCell } from "../../../src/protocol/learning.js";
import { isWithin } from "../../../src/protocol/paths.js";
import type { EngineTask } from "../../shared/engine.js";
import { WORKSPACE } from "../files/workspace.js";
import { watchEdits } from "../pyodide/file-edits.js";
import { FILE, type FileSystem } from "../pyodide/file-system.js";

/** Running the cells again must cost less than an image saves. */
const MOST_MS = 500;
const MOST_CELLS = 20;
/** Such lines are not run again, so their time does not count. */
const COMMAND = /^\s*[!%]/m;

/**
 * A new context's cells up to its first library. While they could all be run again, the context can still move to a
 * worker that has the library imported. guest/_sandtab/learning/opening.py judges their code.
 */
export class Opening {
  /** Undefined once the opening is over. */
  cells: PlainCell[] | undefined;
  #spentMs = 0;

  /** With `hasLibraries` the worker's image is already the one to stay with. */
  constructor(
    isNew: boolean,
    private readonly hasLibraries: boolean,
  ) {
    this.cells = isNew && !hasLibraries ? [] : undefined;
  }

  note(task: EngineTask, outcome: TaskOutcome, durationMs: number): void {
    if (!this.cells || task.kind === "install" || task.kind === "chore") return;
    if (task.kind === "cell" && !task.script && !outcome.error && !this.hasLibraries) {
      const { code, executionCount, folder } = task;
      this.cells.push({ code, executionCount, folder });
      if (!COMMAND.test(code)) this.#spentMs += durationMs;
      if (this.#spentMs <= MOST_MS && this.cells.length <= MOST_CELLS) return;
    }
    this.cells = undefined;
  }

  /** Call it before any command runs. Another worker would get only what the host stores of the files. */
  watchFiles(files: FileSystem): void {
    if (!this.cells) return;
    watchEdits(files, (edit) => {
      const paths = edit.type === "rename" ? [edit.path, edit.to] : [edit.path];
      // Each new file is given the usual mode.
      const isStored = edit.type !== "link" && !(edit.type === "set" && (edit.attributes.mode ?? FILE) !== FILE);
      if (!isStored || !paths.every((path) => isWithin(path, WORKSPACE))) this.cells = undefined;
    });
  }
}
