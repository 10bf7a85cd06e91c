import { effect } from "@preact/signals";
import { caretOf } from "../editor/caret.js";
import { MOST_LINES } from "../editor/editor.js";
import { monaco } from "../editor/load.js";
import type { CellModel } from "../notebook/cell.js";
import type { CellList } from "../notebook/cell-list.js";
import { whenOnPage } from "../views/cell-element.js";
import { spansIn } from "./pattern.js";
import { type Match, MOST_MATCHES, type Search, textOf } from "./search.js";

const SHOWN_BY = { source: ".still-code, .prose", outputs: ".cell-outputs" };

/** Marks the matches that are near the screen, and brings the current one into view. It changes no element. */
export class MatchMarker {
  #frame?: number;
  #undo: (() => void)[] = [];
  #unmarkEditors: (() => void)[] = [];
  /** The Markdown cell that shows its source only because the current match is in it. */
  #opened?: CellModel;

  constructor(
    private readonly search: Search,
    private readonly cells: CellList,
  ) {}

  /** Gives what stops it. */
  start(): () => void {
    const page = document.querySelector("main .page") as Element;
    const paintSoon = () => {
      this.#frame ??= requestAnimationFrame(() => this.#paint());
    };
    // Marking an editor makes it draw again.
    const observer = new MutationObserver((changes) => {
      if (changes.some(({ target }) => !(target as Element).closest(".editor"))) paintSoon();
    });
    observer.observe(page, { childList: true, subtree: true });
    page.addEventListener("scroll", paintSoon);
    this.#undo = [
      effect(() => {
        this.search.matches.value;
        this.search.index.value;
        paintSoon();
      }),
      () => observer.disconnect(),
      () => page.removeEventListener("scroll", paintSoon),
    ];
    return () => this.stop();
  }

  stop(): void {
    for (const undo of this.#undo.splice(0)) undo();
    this.#openSource(undefined);
    this.#clear();
  }

  async showCurrent(): Promise<void> {
    const match = this.search.current.value;
    this.#openSource(match?.part === "source" ? match.cell : undefined);
    if (!match) return;
    const { cell, part, start } = match;
    const caret = caretOf(start, textOf(cell));
    this.cells.folding.reveal(cell);
    if (part === "outputs") cell.setOutputsHidden(false);
    // Only an editor has the lines past these.
    else if (caret.line > MOST_LINES) this.cells.select(cell);
    const element = await whenOnPage(cell);
    if (!element || this.search.current.value?.cell !== cell) return;
    element.scrollIntoView({ block: "nearest" });
    const range = this.#rangesOf(element, part)[match.nth];
    if (range) scrollTo(range.startContainer.parentElement, () => range.getBoundingClientRect());
    const place = part === "source" && monaco.value?.revealIn(cell, caret);
    if (place) scrollTo(element, place);
  }

  #openSource(cell: CellModel | undefined): void {
    if (cell === this.#opened) return;
    if (this.#opened && !document.activeElement?.closest(".editor")) this.#opened.isEditing.value = false;
    this.#opened =
      (cell?.type.value === "markdown" || cell?.hidesCode.value) && !cell.isEditing.value ? cell : undefined;
    if (this.#opened) this.#opened.isEditing.value = true;
  }

  #paint(): void {
    this.#clear();
    const [others, current] = [new Highlight(), new Highlight()];
    const byId = Map.groupBy(this.search.matches.value, ({ cell }) => cell.id);
    const active = this.search.current.value;
    for (const element of document.querySelectorAll<HTMLElement>("main .cell")) {
      const matches = byId.get(element.dataset.cellId ?? "");
      if (!matches || !isNearScreen(element)) continue;
      for (const [part, here] of Map.groupBy(matches, (match) => match.part)) {
        const ranges = this.#rangesOf(element, part);
        for (const [nth, range] of ranges.entries()) (here[nth] === active ? current : others).add(range);
        if (part === "source" && element.querySelector(".monaco-editor")) this.#markEditor(here, active);
      }
    }
    CSS.highlights.set("match", others).set("current-match", current);
  }

  #markEditor(matches: Match[], active: Match | undefined): void {
    const marks = matches.map((match) => ({ ...match, className: match === active ? "current-match" : "match" }));
    const unmark = monaco.value?.markIn((matches[0] as Match).cell, marks);
    if (unmark) this.#unmarkEditors.push(unmark);
  }

  #rangesOf(element: Element, part: Match["part"]): Range[] {
    const [shown, pattern] = [element.querySelector(SHOWN_BY[part]), this.search.pattern.value];
    return shown && pattern ? rangesIn(shown, pattern, MOST_MATCHES) : [];
  }

  #clear(): void {
    cancelAnimationFrame(this.#frame ?? 0);
    this.#frame = undefined;
    for (const unmark of this.#unmarkEditors.splice(0)) unmark();
    for (const name of ["match", "current-match"]) CSS.highlights.delete(name);
  }
}

function isNearScreen(element: Element): boolean {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > -innerHeight && top < 2 * innerHeight;
}

/** Scrolls each box from `inner` out to the page, where the place is not well within it. */
function scrollTo(inner: Element | null, place: () => { top: number; left: number }): void {
  const MARGIN = 40;
  for (let box = inner; box && !box.matches("main"); box = box.parentElement) {
    const [{ top, left }, frame] = [place(), box.getBoundingClientRect()];
    if (top < frame.top || top > frame.bottom - MARGIN) box.scrollTop += top - (frame.top + frame.bottom) / 2;
    if (left < frame.left || left > frame.right - MARGIN) box.scrollLeft += left - (frame.left + frame.right) / 2;
  }
}

/** Where a pattern matches the text that an element shows, however that is split among its children. */
function rangesIn(element: Element, pattern: RegExp, most: number): Range[] {
  const pieces: { node: Node; start: number }[] = [];
  let text = "";
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node instanceof Text) {
      pieces.push({ node, start: text.length });
      text += node.data;
    } else if (/^(BR|PRE|TD|TH)$/.test(node.nodeName)) text += "\n";
  }
  let at = 0;
  /** Offsets are asked for in order. */
  const placeOf = (offset: number): [Node, number] => {
    while ((pieces[at + 1]?.start ?? Infinity) <= offset) at++;
    const { node, start } = pieces[at] as (typeof pieces)[number];
    return [node, Math.max(0, Math.min(offset - start, (node as Text).length))];
  };
  return (pieces.length > 0 ? spansIn(text, pattern, most) : []).map(({ start, end }) => {
    const range = new Range();
    range.setStart(...placeOf(start));
    range.setEnd(...placeOf(end));
    return range;
  });
}
