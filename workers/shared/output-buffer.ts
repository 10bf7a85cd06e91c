import { limits } from "../../src/protocol/limits.js";
import { bundleSize, type GuestOutput, type MimeBundle, type StreamName } from "../../src/protocol/outputs.js";

type Stream = Extract<GuestOutput, { output_type: "stream" }>;

const BATCH_MS = 25;
/** The first writes after a quiet spell go at once: code that then blocks for good has still been heard. */
const EAGER_WRITES = 8;
/** What a stream entry costs beyond its text, so that text which alternates between streams is bounded too. */
const ENTRY_CHARS = 100;

/** Batches the output of one run. Past the budget it keeps only the tail, so a flood costs the page a bounded amount. */
export class OutputBuffer {
  #batch: GuestOutput[] = [];
  #tail: Stream[] = [];
  #tailChars = 0;
  #dropped = 0;
  /** Text that was cleared before it was sent. Nobody will see it, but it still belongs in `stdout` and `stderr`. */
  #cleared = { stdout: "", stderr: "", dropped: 0 };
  #sentChars = 0;
  #budget: number = limits.outputChars;
  #textChars = 0;
  #displayChars = 0;
  #displays = 0;
  #sentAt = -Infinity;
  #eager = EAGER_WRITES;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly send: (outputs: GuestOutput[]) => void) {}

  write(name: StreamName, text: string): void {
    const room = this.#budget - this.#textChars;
    if (room > 0 && text !== "") {
      const end = text.length > room && isHighSurrogate(text.charCodeAt(room - 1)) ? room + 1 : room;
      this.#textChars += append(this.#batch, name, text.length > end ? text.slice(0, end) : text);
      this.#schedule();
      if (text.length > end) this.#keepInTail(name, text.slice(end));
    } else if (text !== "") this.#keepInTail(name, text);
  }

  display(bundle: MimeBundle): void {
    const size = bundleSize(bundle);
    if (this.#displayChars + size > limits.displayChars || this.#displays >= limits.outputCount) {
      this.#dropped += size;
      return;
    }
    this.#displayChars += size;
    this.#displays++;
    this.#push({ output_type: "display_data", ...bundle });
  }

  /** Of several updates to one display within a batch, only the last is sent. */
  update(displayId: string, bundle: MimeBundle): void {
    if (bundleSize(bundle) > limits.displayChars) return;
    this.#batch = this.#batch.filter((it) => it.output_type !== "update_display_data" || it.display_id !== displayId);
    this.#push({ output_type: "update_display_data", display_id: displayId, ...bundle });
  }

  /** What is cleared no longer counts against the budget, so an animation can go on for ever. */
  clear(wait: boolean): void {
    this.#endBudget();
    // With `wait` the latest frame stays up until the next one comes, and only those before it are never seen.
    const unseen = wait ? this.#batch.findLastIndex((it) => it.output_type === "clear_output") : this.#batch.length;
    if (!wait || unseen < this.#batch.length - 1) this.#retire(this.#batch.splice(0, unseen));
    this.#push({ output_type: "clear_output", wait });
  }

  /** Sends the batch if it has waited long enough. Busy code calls this, as timers cannot fire. */
  flushIfDue(time: number): void {
    if (this.#batch.length > 0 && time - this.#sentAt >= BATCH_MS) this.flush();
  }

  flush(): void {
    if (this.#batch.length === 0) return;
    this.#sentAt = performance.now();
    this.send(this.#take());
  }

  /** Sends all that is left, the tail included, and starts a new budget. */
  rotate(budget: number): void {
    this.#endBudget();
    this.flush();
    this.#budget = budget;
    this.#sentChars = 0;
    this.#eager = EAGER_WRITES;
  }

  /** Moves the tail into the batch, behind a mark of what was dropped. */
  #endBudget(): void {
    this.#trimTail();
    if (this.#dropped > 0) this.#batch.push({ output_type: "gap", chars: this.#dropped });
    for (const entry of this.#tail.splice(0)) this.#batch.push(entry);
    this.#tailChars = this.#dropped = this.#textChars = this.#displayChars = this.#displays = 0;
  }

  /** Keeps the text of outputs that will never be seen. Once the host has a full head, only its tail matters. */
  #retire(outputs: GuestOutput[]): void {
    const cleared = this.#cleared;
    for (const output of outputs) {
      if (output.output_type === "gap") cleared.dropped += output.chars;
      if (output.output_type !== "stream") continue;
      const text = cleared[output.name] + output.text;
      const mayCut = text.length > 2 * this.#budget && this.#sentChars >= this.#budget;
      const cut = mayCut ? text.length - this.#budget : 0;
      const start = cut > 0 && isHighSurrogate(text.charCodeAt(cut - 1)) ? cut - 1 : cut;
      cleared[output.name] = start > 0 ? text.slice(start) : text;
      cleared.dropped += start;
    }
  }

  #take(): GuestOutput[] {
    if (this.#timer !== undefined) clearTimeout(this.#timer);
    this.#timer = undefined;
    const { dropped, ...texts } = this.#cleared;
    this.#cleared = { stdout: "", stderr: "", dropped: 0 };
    const outputs: GuestOutput[] = dropped > 0 ? [{ output_type: "gap", chars: dropped }] : [];
    if (texts.stdout) append(outputs, "stdout", texts.stdout);
    if (texts.stderr) append(outputs, "stderr", texts.stderr);
    const taken = outputs.concat(this.#batch.splice(0));
    for (const output of taken) if (output.output_type === "stream") this.#sentChars += output.text.length;
    return taken;
  }

  #push(output: GuestOutput): void {
    this.#batch.push(output);
    this.#schedule();
  }

  #schedule(): void {
    const waited = performance.now() - this.#sentAt;
    if (waited > 10 * BATCH_MS) this.#eager = EAGER_WRITES;
    if (waited >= BATCH_MS || this.#eager-- > 0) this.flush();
    else this.#timer ??= setTimeout(() => this.flush(), BATCH_MS);
  }

  #keepInTail(name: StreamName, text: string): void {
    this.#tailChars += append(this.#tail, name, text);
    if (this.#tailChars > 2 * this.#budget) this.#trimTail();
  }

  #trimTail(): void {
    let excess = this.#tailChars - this.#budget;
    if (excess <= 0) return;
    this.#tail = this.#tail.filter((entry) => {
      if (excess <= 0) return true;
      let cut = Math.min(excess, entry.text.length);
      if (isHighSurrogate(entry.text.charCodeAt(cut - 1))) cut++;
      entry.text = entry.text.slice(cut);
      const freed = entry.text === "" ? cut + ENTRY_CHARS : cut;
      this.#dropped += cut;
      this.#tailChars -= freed;
      excess -= freed;
      return entry.text !== "";
    });
  }
}

/** Returns what the text cost. */
function append(outputs: GuestOutput[], name: StreamName, text: string): number {
  const last = outputs[outputs.length - 1];
  if (last?.output_type === "stream" && last.name === name) {
    last.text += text;
    return text.length;
  }
  outputs.push({ output_type: "stream", name, text });
  return last?.output_type === "stream" ? text.length + ENTRY_CHARS : text.length;
}

function isHighSurrogate(code: number): boolean {
  return code >= 0xd800 && code <= 0xdbff;
}
