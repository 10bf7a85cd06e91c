import { echoOf, withEnding, withoutPrompt } from "../outputs/answers.js";
import { OutputList } from "../outputs/output-list.js";
import type { Context, RunOptions } from "../protocol/api.js";
import type { Output, OutputEdit } from "../protocol/outputs.js";
import { OutputArea } from "../render/output-area.js";
import { codeOf, type Member } from "./member.js";
import type { CellView } from "./view.js";

/** Shows one run: its callbacks go to `Context.run`, and `end` takes its result's outputs. */
interface Showing extends Pick<RunOptions, "onStart" | "onOutput"> {
  /** The prompt of an open question stands beside its field, and not in the output. */
  asking(prompt: string): void;
  answered(prompt: string, answer: string): void;
  end(outputs: Output[]): void;
}

/** Remembers which cell made each run, so that what a timer or task prints later appears under that cell. */
export class CellOutputs {
  readonly #shown = new Map<Member, { push(output: Output | OutputEdit): void; hasLateOutput: boolean }>();
  readonly #cellOfRun = new Map<number, Member>();

  /** Clears `view` for a new run of `cell`. */
  begin(cell: Member, view: CellView, context: Context): Showing {
    view.clear();
    const area = new OutputArea(view.output, {
      context,
      onTracebackLine: (count, line) => this.#numberLines(count)?.editor.focus(line),
    });
    const list = new OutputList();
    const push = (output: Output | OutputEdit) => {
      list.apply(output);
      area.push(output);
    };
    const shown = { push, hasLateOutput: false };
    let hasAnswers = false;
    view.onClear = () => {
      list.clear();
      area.set([]);
    };
    // A setup cell is hidden, and so is what it prints later.
    if (!cell.markup.setup) this.#shown.set(cell, shown);
    return {
      onStart: (executionCount) => this.#cellOfRun.set(executionCount, cell),
      onOutput: push,
      asking: (prompt) => area.update(withoutPrompt(list.outputs, prompt)),
      answered(prompt, answer) {
        hasAnswers = true;
        list.add(echoOf(list.outputs, prompt, answer));
        area.update(list.outputs);
      },
      end: (outputs) => {
        const traceback = outputs.flatMap((it) => (it.output_type === "error" ? it.traceback : [])).join();
        for (const [, count] of traceback.matchAll(/<cell (\d+)>/g)) this.#numberLines(Number(count));
        // The result lacks late output, which can overtake it.
        if (shown.hasLateOutput) area.update(list.outputs);
        else area.update(hasAnswers ? withEnding(list.outputs, outputs) : outputs);
      },
    };
  }

  showLate(executionCount: number, output: Output | OutputEdit): void {
    const cell = this.#cellOfRun.get(executionCount);
    const shown = cell && this.#shown.get(cell);
    if (!shown) return;
    shown.hasLateOutput = true;
    shown.push(output);
  }

  forget(cell: Member): void {
    this.#shown.delete(cell);
  }

  /** The page's own markup has no numbers for a traceback's lines, so the cell that made a run changes to its editor. */
  #numberLines(executionCount: number): CellView | undefined {
    const cell = this.#cellOfRun.get(executionCount);
    if (!cell || !this.#shown.has(cell)) return;
    cell.view.draft = codeOf(cell);
    void cell.view.editor.enrich();
    return cell.view;
  }
}
