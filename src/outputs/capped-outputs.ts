import { limits } from "../protocol/limits.js";
import { bundleSize, type Output, type OutputEdit, type OutputGap, type StreamName } from "../protocol/outputs.js";
import { type Display, OutputList } from "./output-list.js";
import { boundary, omission } from "./text.js";

/** The most that a worker charges for a change of stream, beyond the text. */
const ENTRY_CHARS = 100;

/**
 * An `OutputList` within the limits of a run. Of too much text it keeps the head and the tail, and marks what it left
 * out; of too many displays it keeps the first. What is cleared no longer counts.
 */
export class CappedOutputs {
  readonly #list = new OutputList({
    admits: (display, previous) => this.#admits(display, previous),
    cleared: () => {
      this.#chars = this.#omitted = this.#displays = this.#displayChars = 0;
      this.#headChars = undefined;
    },
  });
  #chars = 0;
  #omitted = 0;
  /** Where the head ends, once text after it has been cut out. */
  #headChars?: number;
  #displays = 0;
  #displayChars = 0;
  #droppedDisplay = false;

  constructor(private readonly maxChars: number = limits.outputChars) {}

  /** Whether text is missing from `toArray()`, or a display was ever refused. */
  get truncated(): boolean {
    return this.#isCut || this.#droppedDisplay;
  }

  /** Whether a worker that sent this much now holds further output back, until its run ends. */
  get isFull(): boolean {
    const textCost = this.#chars + this.#omitted + ENTRY_CHARS * (this.#list.outputs.length - this.#displays);
    const averageDisplay = this.#displayChars / (this.#displays || 1);
    const hasRoom = this.#displays < limits.outputCount && this.#displayChars + averageDisplay <= limits.displayChars;
    return textCost >= this.maxChars || !hasRoom;
  }

  /** A gap counts text that was dropped before it got here. */
  apply(event: Output | OutputEdit | OutputGap): void {
    if (event.output_type === "gap") {
      // Like any output, it carries out a clear that was waiting.
      this.#list.add({ output_type: "stream", name: "stdout", text: "" });
      this.#omitted += event.chars;
      return;
    }
    this.#list.apply(event);
    if (event.output_type !== "stream") return;
    this.#chars += event.text.length;
    // Cutting takes a pass over the list, so it waits until there is much to cut.
    if (this.#chars <= 3 * this.maxChars) return;
    const { head, tail, cut } = this.#keepEnds(this.maxChars);
    this.#list.rewrite(joined([...head, ...tail]));
    this.#headChars = head.reduce((sum, it) => sum + (it.output_type === "stream" ? it.text.length : 0), 0);
    this.#chars -= cut;
    this.#omitted += cut;
  }

  /** The outputs as they now stand. One that has not changed is the same object each time. */
  toArray(): Output[] {
    if (!this.#isCut) return joined(this.#list.outputs);
    const markerChars = omission(this.#omitted + this.#chars).length;
    const { head, tail, name, cut } = this.#keepEnds(Math.ceil(this.maxChars / 2) - markerChars);
    // What ended the run comes after all that was left out.
    const ending = head.at(-1)?.output_type;
    if (ending === "error" || ending === "execute_result") tail.unshift(...head.splice(-1));
    return joined([...head, { output_type: "stream", name, text: omission(this.#omitted + cut) }, ...tail]);
  }

  get #isCut(): boolean {
    return this.#omitted > 0 || this.#chars > this.maxChars;
  }

  #keepEnds(tailChars: number): ReturnType<typeof cutText> {
    return cutText(this.#list.outputs, this.#headChars ?? Math.floor(this.maxChars / 2), this.#chars - tailChars);
  }

  #admits(display: Display, previous?: Display): boolean {
    const displays = this.#displays + (previous ? 0 : 1);
    const chars = this.#displayChars + bundleSize(display) - (previous ? bundleSize(previous) : 0);
    const fits = displays <= limits.outputCount && chars <= limits.displayChars;
    if (fits) [this.#displays, this.#displayChars] = [displays, chars];
    else this.#droppedDisplay = true;
    return fits;
  }
}

/**
 * Splits `outputs` by the offsets of their stream text into what is before `from` and what is after `to`. Only text is
 * cut out, and never half a character. `name` is the last stream that lost any.
 */
function cutText(outputs: readonly Output[], from: number, to: number) {
  const [head, tail]: [Output[], Output[]] = [[], []];
  let name: StreamName = "stdout";
  let [offset, cut] = [0, 0];
  for (const output of outputs) {
    const text = output.output_type === "stream" ? output.text : "";
    if (offset + text.length <= from) head.push(output);
    else if (output.output_type !== "stream" || offset >= to) tail.push(output);
    else {
      const headEnd = Math.max(0, boundary(text, from - offset));
      const tailStart = Math.min(text.length, Math.max(headEnd, boundary(text, to - offset + 1)));
      head.push({ ...output, text: text.slice(0, headEnd) });
      tail.push({ ...output, text: text.slice(tailStart) });
      name = output.name;
      cut += tailStart - headEnd;
    }
    offset += text.length;
  }
  return { head, tail, name, cut };
}

/** With neighbouring streams joined, and empty ones left out. */
function joined(outputs: readonly Output[]): Output[] {
  const list = new OutputList();
  for (const output of outputs) if (output.output_type !== "stream" || output.text) list.add(output);
  return [...list.outputs];
}
