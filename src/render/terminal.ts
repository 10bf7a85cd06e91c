import { applySgr, PLAIN, type TextStyle } from "./ansi.js";

export interface Span {
  readonly text: string;
  readonly style: TextStyle;
}

/** No span is longer, and a line that grows past this can no longer be overwritten. */
const SPAN_CHARS = 4000;

// biome-ignore-start lint/suspicious/noControlCharactersInRegex: these are what a terminal acts on
const CONTROL =
  /[\r\x08\x07]|\x1b(?:\[([0-?]{0,64})[ -/]?([@-~])|\][^\x07\x1b\n]{0,2048}(?:\x07|\x1b\\)|[()][0-~]|c)?/g;
const UNFINISHED_ESCAPE = /\x1b(?:\[[0-?]{0,64}|\][^\x07\x1b\n]{0,2048}\x1b?|[()])?$/;
// biome-ignore-end lint/suspicious/noControlCharactersInRegex: as above

/** Turns a stream into styled text as a terminal would, in time linear in its length, however it is cut into chunks. */
export class Terminal {
  /** Text that no later write can change. Only ever grows. */
  readonly settled: Span[] = [];
  /** The last line, which `\r` and `\b` can still overwrite. */
  line: Span[] = [];
  #length = 0;
  #column = 0;
  #style = PLAIN;
  #held = "";

  write(chunk: string): void {
    const all = this.#held + chunk;
    this.#held = all.slice(-2100).match(UNFINISHED_ESCAPE)?.[0] ?? "";
    const text = all.slice(0, all.length - this.#held.length);
    let from = 0;
    for (const { 0: control, 1: parameters = "", 2: command, index } of text.matchAll(CONTROL)) {
      this.#print(text.slice(from, index));
      from = index + control.length;
      if (control === "\r") this.#column = 0;
      else if (control === "\b") this.#column = Math.max(0, this.#column - 1);
      else if (command === "m") this.#style = applySgr(this.#style, parameters);
      else if (command === "G") this.#column = Math.min(this.#length, Math.max(0, (Number(parameters) || 1) - 1));
      else if (command === "K") this.#erase(Number(parameters));
    }
    this.#print(text.slice(from));
  }

  #print(text: string): void {
    const firstBreak = text.indexOf("\n");
    const afterBreaks = text.lastIndexOf("\n") + 1;
    if (firstBreak >= 0) {
      this.#overwrite(text.slice(0, firstBreak));
      this.#settleLine({ text: text.slice(firstBreak, afterBreaks), style: this.#style });
    }
    this.#overwrite(text.slice(afterBreaks));
    if (this.#length > SPAN_CHARS) this.#settleLine();
  }

  #overwrite(text: string): void {
    if (!text) return;
    const end = this.#column + text.length;
    const rest = end < this.#length ? slice(this.line, end, this.#length) : [];
    if (this.#column < this.#length) this.line = slice(this.line, 0, this.#column);
    for (const span of [{ text, style: this.#style }, ...rest]) join(this.line, span);
    this.#column = end;
    this.#length = Math.max(this.#length, end);
  }

  /** Mode 0 erases from the cursor on, 1 up to it, 2 the whole line. */
  #erase(mode: number): void {
    const before = mode === 0 ? slice(this.line, 0, this.#column) : [{ text: " ".repeat(this.#column), style: PLAIN }];
    if (mode === 1) before.push(...slice(this.line, this.#column, this.#length));
    else this.#length = this.#column;
    this.line = before;
  }

  #settleLine(ending?: Span): void {
    if (ending) join(this.line, ending);
    for (const { text, style } of this.line) {
      for (let from = 0; from < text.length; ) {
        let piece = text.slice(from, from + SPAN_CHARS);
        if (from + SPAN_CHARS < text.length) piece = cutCleanly(piece);
        this.settled.push({ text: piece, style });
        from += piece.length;
      }
    }
    this.line = [];
    this.#length = this.#column = 0;
  }
}

/** Up to the last line end, or failing that the last whole character. */
function cutCleanly(text: string): string {
  return text.slice(0, text.lastIndexOf("\n") + 1) || text.replace(/[\ud800-\udbff]$/, "");
}

function join(spans: Span[], span: Span): void {
  const last = spans.at(-1);
  if (last?.style === span.style) spans[spans.length - 1] = { text: last.text + span.text, style: span.style };
  else spans.push(span);
}

function slice(spans: Span[], from: number, to: number): Span[] {
  const result: Span[] = [];
  let offset = 0;
  for (const { text, style } of spans) {
    if (offset >= to) break;
    if (offset + text.length > from) result.push({ text: text.slice(Math.max(0, from - offset), to - offset), style });
    offset += text.length;
  }
  return result;
}
