import { PLAIN } from "./ansi.js";
import { action, formatCount, h } from "./dom.js";
import type { ViewOptions } from "./options.js";
import { type Span, Terminal } from "./terminal.js";
import { say } from "./words.js";

/** How much of the start, and as much of the end, of a long text is in the page. See `cost`. */
const BUDGET = 100_000;
/** A place in a cell or a workspace file, as Python and then as JavaScript names it. */
const TRACEBACK_LINE =
  /File "(?:<cell (\d+)>|\/workspace\/([^"\n]+))", line (\d+)|(?:<cell (\d+)>|(?<= at |\()([^\s():]{1,200}\.[cm]?[jt]s)):(\d+)(?::\d+)?/g;

/** What a span costs to lay out, in characters: each line and each node counts for more than its text. */
function cost({ text }: Span): number {
  return text.length + 20 * text.split("\n").length;
}

/** Terminal text in a `<pre>`. A write touches only what it changes, and the middle of a long text is folded away. */
export class TextView {
  readonly element = h("pre");
  readonly #terminal = new Terminal();
  readonly #options: ViewOptions;
  readonly #head = h("span");
  readonly #fold = action("", () => this.#unfold());
  readonly #tail = h("span");
  readonly #line = h("span");
  readonly #drawnLine: Span[] = [];
  // Settled spans before #headEnd are in #head, and those from #tailStart to #tailEnd are in #tail, a node each.
  #headEnd = 0;
  #tailStart = 0;
  #tailEnd = 0;
  #headRoom: number;
  #tailCost = 0;
  #foldedChars = 0;

  constructor(text: string, options: ViewOptions) {
    this.#options = options;
    this.#headRoom = options.whole ? Infinity : BUDGET;
    this.#fold.classList.add("sandtab-fold");
    this.element.append(this.#head, this.#tail, this.#line);
    this.write(text);
  }

  write(text: string): void {
    this.#terminal.write(text);
    this.#fillHead(this.#terminal.settled.length);
    this.#tailStart = Math.max(this.#tailStart, this.#headEnd);
    this.#tailEnd = Math.max(this.#tailEnd, this.#headEnd);
    this.#advanceTail();
    this.#labelFold();
    this.#redrawLine();
  }

  /** From the first span that differs, as a test runner's row of coloured dots grows by one a write. */
  #redrawLine(): void {
    const { line } = this.#terminal;
    let same = 0;
    while (same < line.length && line[same] === this.#drawnLine[same]) same++;
    for (const _ of this.#drawnLine.splice(same)) this.#line.lastChild?.remove();
    for (const span of line.slice(same)) {
      this.#line.append(this.#draw(span));
      this.#drawnLine.push(span);
    }
  }

  /** Returns the number of characters added. */
  #fillHead(limit: number): number {
    let chars = 0;
    while (this.#headRoom > 0 && this.#headEnd < limit) {
      const span = this.#terminal.settled[this.#headEnd++] as Span;
      this.#head.append(this.#draw(span));
      this.#headRoom -= cost(span);
      chars += span.text.length;
    }
    return chars;
  }

  #advanceTail(): void {
    const { settled } = this.#terminal;
    for (const span of settled.slice(this.#tailEnd)) this.#tailCost += cost(span);
    while (this.#tailCost > BUDGET) {
      const span = settled[this.#tailStart++] as Span;
      this.#tailCost -= cost(span);
      this.#foldedChars += span.text.length;
      this.#tail.firstChild?.remove();
    }
    for (const span of settled.slice(Math.max(this.#tailStart, this.#tailEnd))) this.#tail.append(this.#draw(span));
    this.#tailEnd = settled.length;
  }

  #unfold(): void {
    this.#headRoom = 5 * BUDGET;
    this.#foldedChars -= this.#fillHead(this.#tailStart);
    this.#headRoom = 0;
    this.#labelFold();
  }

  #labelFold(): void {
    this.#fold.textContent = say("Show more ({count} characters hidden)", { count: formatCount(this.#foldedChars) });
    if (this.#foldedChars === 0) this.#fold.remove();
    else if (!this.#fold.parentNode) this.#head.after(this.#fold);
  }

  #draw({ text, style }: Span): Node | string {
    const parts = this.#linkLines(text);
    if (style === PLAIN && parts.length === 1) return text;
    const element = h("span", {}, ...parts);
    Object.assign(element.style, style);
    return element;
  }

  #linkLines(text: string): (Node | string)[] {
    const { onTracebackLine, onTracebackFile } = this.#options;
    if (!onTracebackLine && !onTracebackFile) return [text];
    const parts: (Node | string)[] = [];
    let from = 0;
    for (const match of text.matchAll(TRACEBACK_LINE)) {
      const [cell, path, line] = match.slice(match[3] ? 1 : 4);
      if (!(path ? onTracebackFile : onTracebackLine)) continue;
      const follow = () =>
        path ? onTracebackFile?.(path, Number(line)) : onTracebackLine?.(Number(cell), Number(line));
      parts.push(text.slice(from, match.index), action(match[0], follow));
      from = match.index + match[0].length;
    }
    return [...parts, text.slice(from)];
  }
}
