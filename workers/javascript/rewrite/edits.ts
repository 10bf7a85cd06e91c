import { mark } from "./marks.js";

export interface Span {
  start: number;
  end: number;
}

/** What is added at one position: the text that closes what is on its left, then what opens that on its right. */
interface Point {
  left: string;
  right: string;
  /** Stands for the source from here to its `end`. */
  replacement?: { end: number; text: string };
}

/** The edits to one source text. They nest by the spans that they wrap, in whatever order they were made. */
export class Edits {
  readonly #points = new Map<number, Point>();
  readonly #wraps: (Span & { before: string; after: string; rank: number })[] = [];

  constructor(readonly source: string) {}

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
    this.#at(position).left += mark(text);
  }

  /** Replaces a name or keyword. The old text is kept inside a comment, so the span must hold nothing else. */
  replace({ start, end }: Span, text: string): void {
    this.#at(start).replacement = { end, text: mark(text, this.source.slice(start, end)) };
  }

  /** Overwrites text with spaces. `toString` could not recover it, so use this only outside every function. */
  blank({ start, end }: Span): void {
    this.#at(start).replacement = { end, text: this.source.slice(start, end).replace(/./g, " ") };
  }

  finish(): string {
    this.#wraps.sort((a, b) => a.end - a.start - (b.end - b.start) || a.rank - b.rank);
    for (const { start, end, before, after } of this.#wraps) {
      if (before) this.#at(start).right = mark(before) + this.#at(start).right;
      if (after) this.#at(end).left += mark(after);
    }
    let text = "";
    let copied = 0;
    for (const [position, { left, right, replacement }] of [...this.#points].sort(([a], [b]) => a - b)) {
      if (position < copied)
        throw new Error(`The rewrite made an edit at ${position}, inside text that it had replaced`);
      text += this.source.slice(copied, position) + left + right + (replacement?.text ?? "");
      copied = replacement?.end ?? position;
    }
    return text + this.source.slice(copied);
  }

  #at(position: number): Point {
    const point = this.#points.get(position) ?? { left: "", right: "" };
    this.#points.set(position, point);
    return point;
  }
}
