import MagicString from "magic-string";
import { mark } from "./marks.js";

export interface Span {
  start: number;
  end: number;
}

/** The edits to one source text. They nest by the spans that they wrap, in whatever order they were made. */
export class Edits {
  readonly #text: MagicString;
  readonly #wraps: (Span & { before: string; after: string; rank: number })[] = [];

  constructor(readonly source: string) {
    this.#text = new MagicString(source);
  }

  /** Puts text before and after a span. Of two wraps round the same span, the later goes outside. */
  wrap({ start, end }: Span, before: string, after = ""): void {
    this.#wraps.push({ start, end, before, after, rank: 0 });
  }

  /** Ends a statement, outside the wraps of its expression and inside those made by `enclose`. */
  terminate({ start, end }: Span): void {
    this.#wraps.push({ start, end, before: "", after: ";", rank: 1 });
  }

  /** Wraps a statement, outside the wraps of an expression that has the same span. */
  enclose({ start, end }: Span, before: string, after: string): void {
    this.#wraps.push({ start, end, before, after, rank: 2 });
  }

  /** Inserts text at a position, ahead of any wrap that starts there. */
  insert(position: number, text: string): void {
    this.#text.appendLeft(position, mark(text));
  }

  /** Replaces a name or keyword. The old text is kept inside a comment, so the span must hold nothing else. */
  replace({ start, end }: Span, text: string): void {
    this.#text.update(start, end, mark(text, this.source.slice(start, end)));
  }

  /** Overwrites text with spaces. `toString` could not recover it, so use this only outside every function. */
  blank({ start, end }: Span): void {
    this.#text.update(start, end, this.source.slice(start, end).replace(/./g, " "));
  }

  finish(): string {
    this.#wraps.sort((a, b) => a.end - a.start - (b.end - b.start) || a.rank - b.rank);
    for (const { start, end, before, after } of this.#wraps) {
      if (before) this.#text.prependRight(start, mark(before));
      if (after) this.#text.appendLeft(end, mark(after));
    }
    return this.#text.toString();
  }
}
