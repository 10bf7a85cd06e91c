import type { Output, StreamName } from "../protocol/outputs.js";
import { boundary, omission } from "./text.js";

/** A list of outputs whose stream text is bounded: it keeps the head and the tail, and marks what it left out. */
export class CappedOutputs {
  readonly #head: Output[] = [];
  #tail: Output[] = [];
  #headChars = 0;
  #tailChars = 0;
  #headIsFull = false;
  #omitted = 0;
  #omittedFrom: StreamName = "stdout";

  constructor(private readonly maxChars: number) {}

  get truncated(): boolean {
    return this.#omitted > 0;
  }

  write(name: StreamName, text: string): void {
    let rest = text;
    if (!this.#headIsFull) {
      const end = Math.max(0, boundary(text, Math.floor(this.maxChars / 2) - this.#headChars));
      this.#headChars += appendText(this.#head, name, text.slice(0, end));
      rest = text.slice(end);
      this.#headIsFull = rest !== "";
    }
    this.#tailChars += appendText(this.#tail, name, rest);
    if (this.#tailChars > 2 * this.maxChars) this.#trimTail(this.maxChars - this.#headChars);
  }

  /** For anything but a stream. The caller bounds these. */
  add(output: Output): void {
    (this.#headIsFull ? this.#tail : this.#head).push(output);
  }

  /** Counts text that was dropped before it got here. */
  skip(chars: number): void {
    this.#omitted += chars;
  }

  finish(): Output[] {
    const room = this.maxChars - this.#headChars;
    if (this.truncated || this.#tailChars > room)
      this.#trimTail(room - omission(this.#omitted + this.#tailChars).length);
    const outputs: Output[] = [];
    const marker = {
      output_type: "stream",
      name: this.#omittedFrom,
      text: this.truncated ? omission(this.#omitted) : "",
    } as const;
    for (const output of [...this.#head, marker, ...this.#tail]) {
      if (output.output_type === "stream") appendText(outputs, output.name, output.text);
      else outputs.push(output);
    }
    return outputs;
  }

  #trimTail(room: number): void {
    this.#tail = this.#tail.filter((output) => {
      if (output.output_type !== "stream" || this.#tailChars <= room) return true;
      const excess = this.#tailChars - room;
      const cut = Math.min(output.text.length, boundary(output.text, excess) === excess ? excess : excess + 1);
      output.text = output.text.slice(cut);
      this.#omittedFrom = output.name;
      this.#omitted += cut;
      this.#tailChars -= cut;
      return output.text !== "";
    });
  }
}

/** Returns the length of the text. */
function appendText(outputs: Output[], name: StreamName, text: string): number {
  const last = outputs.at(-1);
  if (last?.output_type === "stream" && last.name === name) last.text += text;
  else if (text !== "") outputs.push({ output_type: "stream", name, text });
  return text.length;
}
