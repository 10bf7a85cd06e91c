import { OutputList } from "../outputs/output-list.js";
import { joinLines } from "../protocol/nbformat.js";
import type { Output, OutputEdit } from "../protocol/outputs.js";
import { widgetIdOf } from "../protocol/widgets.js";
import { action, formatCount } from "./dom.js";
import type { RenderOptions, ViewOptions } from "./options.js";
import { type OutputView, outputView } from "./output.js";
import { block } from "./theme.js";
import { say } from "./words.js";

/** How many of the first outputs, and of the last, are in the page. Those between are folded away. */
const HEAD = 200;
const TAIL = 20;
/** Pushed outputs are drawn at once, until the head is full or drawing them has taken this long in all. */
const EAGER_MS = 250;
/** Otherwise drawing goes in slices with rests between, so the page stays responsive and most of a flood is never drawn. */
const SLICE_MS = 25;
const REST_MS = 40;

interface Drawn extends OutputView {
  output: Output;
}

/** Shows a run's outputs as they arrive. It takes over the content of its element. */
export class OutputArea {
  readonly #element: HTMLElement;
  readonly #options: ViewOptions;
  readonly #list = new OutputList({ extended: (text) => this.#extend(text), cleared: () => this.#reset() });
  /** By index in the list. */
  #drawn = new Map<number, Drawn>();
  readonly #unfoldButton = action("", () => this.#unfold());
  readonly #fold = block("display", this.#unfoldButton);
  #head = HEAD;
  #eagerMs = 0;
  #timer?: ReturnType<typeof setTimeout>;

  constructor(element: HTMLElement, options: RenderOptions = {}) {
    this.#element = element;
    this.#options = options;
  }

  /** Takes whatever `onOutput` gives. */
  push(output: Output | OutputEdit): void {
    this.#list.apply(withJoinedText(output));
    if (this.#list.outputs.length > HEAD || this.#eagerMs > EAGER_MS) this.#drawLater();
    else {
      const startedAt = performance.now();
      this.#draw();
      this.#eagerMs += performance.now() - startedAt;
    }
  }

  /** Replaces all that is shown. */
  set(outputs: readonly Output[]): void {
    this.#list.clear();
    this.#adopt(outputs);
    this.#draw();
  }

  /**
   * As `set`, but draws only what differs from what is shown, and a large change over several tasks. Outputs must be
   * replaced, never changed in place.
   */
  update(outputs: readonly Output[]): void {
    this.#adopt(outputs);
    this.#draw(SLICE_MS);
  }

  #adopt(outputs: readonly Output[]): void {
    const joined = new OutputList();
    for (const output of outputs) joined.add(withJoinedText(output));
    this.#list.rewrite([...joined.outputs]);
  }

  #drawLater(): void {
    this.#timer ??= setTimeout(() => this.#draw(SLICE_MS), REST_MS);
  }

  /** The last output is drawn whatever the budget, since that is where an error stands. */
  #draw(budgetMs = Number.POSITIVE_INFINITY): void {
    const deadline = performance.now() + budgetMs;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const { outputs } = this.#list;
    const folded = this.#options.whole ? 0 : Math.max(0, outputs.length - this.#head - TAIL);
    const before = this.#drawn;
    this.#drawn = new Map();
    const elements: HTMLElement[] = [];
    for (let index = 0; index < outputs.length; index++) {
      if (index === this.#head && folded > 0) {
        this.#unfoldButton.textContent =
          folded > 1
            ? say("Show more ({count} outputs hidden)", { count: formatCount(folded) })
            : say("Show more (1 output hidden)");
        elements.push(this.#fold);
        index += folded;
      }
      const mustWait = index < outputs.length - 1 && performance.now() > deadline;
      if (mustWait) this.#drawLater();
      const drawn = mustWait ? before.get(index) : this.#redraw(before.get(index), outputs[index] as Output);
      if (!drawn) continue;
      this.#drawn.set(index, drawn);
      elements.push(drawn.element);
    }
    this.#arrange(elements, [this.#fold, ...[...before.values()].map((it) => it.element)]);
  }

  #redraw(drawn: Drawn | undefined, output: Output): Drawn {
    if (drawn && isSame(drawn.output, output)) return drawn;
    // A live widget follows its context, so a newer saved look is no reason to start its frame again.
    const widget = this.#options.context && widgetIdOf(output);
    if (drawn && widget && widget === widgetIdOf(drawn.output)) return drawn;
    if (drawn?.update?.(output)) return { ...drawn, output };
    const added = drawn?.stream && addedText(drawn.output, output);
    if (!drawn || added === undefined) return { ...outputView(output, this.#options), output };
    drawn.stream?.write(added);
    return { ...drawn, output };
  }

  /** An element that stays is not moved, so it keeps its scroll position, its focus and any selected text. */
  #arrange(elements: HTMLElement[], earlier: HTMLElement[]): void {
    const kept = new Set(elements);
    for (const element of earlier) if (!kept.has(element)) element.remove();
    let next: HTMLElement | null = null;
    for (const element of elements.toReversed()) {
      if (element.parentNode !== this.#element) this.#element.insertBefore(element, next);
      next = element;
    }
  }

  /** Spares `#redraw` from comparing a long stream with its start at every chunk. */
  #extend(text: string): void {
    const index = this.#list.outputs.length - 1;
    const drawn = this.#drawn.get(index);
    if (!drawn?.stream) return;
    drawn.stream.write(text);
    drawn.output = this.#list.outputs[index] as Output;
  }

  #unfold(): void {
    this.#head += 5 * HEAD;
    this.#draw(SLICE_MS);
  }

  #reset(): void {
    this.#element.replaceChildren();
    this.#drawn.clear();
    this.#head = HEAD;
    this.#eagerMs = 0;
  }
}

/** A file may hold a stream's text as a list of lines. */
function withJoinedText<Event extends Output | OutputEdit>(event: Event): Event {
  if (event?.output_type !== "stream" || typeof event.text === "string") return event;
  return { ...event, text: joinLines(event.text) ?? "" };
}

/** A run's result holds copies of the displays that were streamed, with the same content. */
function isSame(a: Output, b: Output): boolean {
  if (a?.output_type !== "display_data" || b?.output_type !== "display_data") return a === b;
  return a.data === b.data && a.metadata === b.metadata;
}

/** Undefined unless `after` is the same stream as `before`, continued. */
function addedText(before: Output, after: Output): string | undefined {
  if (before?.output_type !== "stream" || after?.output_type !== "stream" || before.name !== after.name) return;
  return after.text.startsWith(before.text) ? after.text.slice(before.text.length) : undefined;
}
