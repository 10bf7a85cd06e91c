import { h } from "../dom.js";
import drawingCss from "../drawing/drawing.css?inline";
import { Picture } from "../drawing/picture.js";
import { styled } from "../styled.js";
import { TextView } from "../text.js";
import { say } from "../words.js";
import { recordSchema, type Step, type StepRecord } from "./record.js";
import css from "./steps.css?inline";

/** Of a longer file, only this many lines round the current one are in the page. */
const MOST_LINES = 400;

const shownBefore = new WeakSet<object>();

/** Lets a person go through a recorded run, forwards and backwards. One that `isFresh` takes the keyboard, once. */
export function stepsView(data: unknown, isFresh: boolean): HTMLElement {
  const { data: record } = recordSchema.safeParse(data);
  if (!record?.steps.length) throw new Error("its steps are damaged");
  const stepper = new Stepper(record);
  if (isFresh && !shownBefore.has(data as object)) requestAnimationFrame(() => stepper.focus());
  shownBefore.add(data as object);
  return stepper.element;
}

class Stepper {
  readonly element: HTMLElement;
  readonly #slider = h("input", { type: "range", min: "0", ariaLabel: say("Step") });
  readonly #back = h("button", { type: "button", onclick: () => this.#go(this.#index - 1) }, say("Back"));
  readonly #next = h("button", { type: "button", onclick: () => this.#go(this.#index + 1) }, say("Next"));
  readonly #status = h("p", { role: "status" });
  readonly #file = h("b");
  readonly #code = h("ol", { tabIndex: 0, ariaLabel: say("Code") });
  readonly #frames = h("div", { className: "sandtab-frames" });
  readonly #printed = h("div", {
    className: "sandtab-printed",
    tabIndex: 0,
    role: "group",
    ariaLabel: say("Output so far"),
  });
  readonly #picture = new Picture();
  readonly #paper = h("div", { className: "sandtab-paper", role: "img", ariaLabel: say("Turtle drawing") });
  #index = 0;
  #listed = "";

  constructor(private readonly record: StepRecord) {
    this.#slider.max = `${record.steps.length - 1}`;
    this.#slider.oninput = () => this.#go(this.#slider.valueAsNumber);
    this.#paper.append(this.#picture.element);
    const controls = h("div", { className: "sandtab-step-controls" }, this.#back, this.#slider, this.#next);
    controls.onkeydown = (event) => {
      const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!move || event.altKey || event.target === this.#slider) return;
      event.preventDefault();
      this.#go(this.#index + move);
    };
    const panes = h(
      "div",
      { className: "sandtab-step-panes" },
      h("div", {}, this.#file, this.#code),
      h("div", {}, this.#frames, this.#printed, this.#paper),
    );
    this.element = styled("sandtab-steps", drawingCss + css, controls, this.#status, panes);
    Object.assign(this.element, { role: "group", ariaLabel: say("Steps") });
    this.#go(0);
  }

  focus(): void {
    this.#next.focus({ preventScroll: true });
    // As much of it as fits, and the controls in any case.
    for (const it of [this.element, this.#next]) it.scrollIntoView({ block: "nearest" });
  }

  #go(wanted: number): void {
    const { steps, frames, drawings, printed } = this.record;
    this.#index = Math.max(0, Math.min(wanted, steps.length - 1));
    const step = steps[this.#index] as Step;
    const [, file = "", line = 0] = frames[step.frames.at(-1) ?? -1] ?? [];
    const place = say("Step {number} of {count}.", { number: this.#index + 1, count: steps.length });
    this.#slider.value = `${this.#index}`;
    this.#back.ariaDisabled = String(this.#index === 0);
    this.#next.ariaDisabled = String(this.#index === steps.length - 1);
    this.#status.textContent = `${place} ${this.#happening(step, line)}`;
    this.#markLine(file, line, step.event);
    this.#frames.replaceChildren(...this.#tables(step, steps[this.#index - 1] ?? step));

    const text = printed.slice(0, step.printed);
    const shown = new TextView(text.slice(Math.max(0, text.lastIndexOf("\x1b[2J"))), {}).element;
    this.#printed.hidden = printed === "";
    this.#printed.replaceChildren(h("b", {}, say("Output so far")), shown);
    this.#printed.scrollTop = this.#printed.scrollHeight;
    const drawing = drawings[step.drawing ?? -1];
    this.#paper.hidden = !drawing;
    if (drawing) this.#picture.show(drawing);
  }

  #happening({ event, text }: Step, line: number): string {
    const sentences = {
      line: say("Line {line} is next.", { line }),
      return: say("Line {line} returns {value}.", { line, value: text }),
      yield: say("Line {line} yields {value}.", { line, value: text }),
      raise: say("Line {line} raises {error}", { line, error: text }),
      end: text ? say("The code has ended with {error}", { error: text }) : say("The code has ended."),
    };
    const isLimit = this.record.isCut && this.#index === this.record.steps.length - 1;
    return `${sentences[event]} ${isLimit ? say("That is the limit of steps. The code went on from here.") : ""}`.trim();
  }

  #markLine(file: string, line: number, event: Step["event"]): void {
    const { sources } = this.record;
    const code = this.#code;
    const first = Math.max(0, Math.floor(line / (MOST_LINES / 2) - 0.5)) * (MOST_LINES / 2);
    if (this.#listed !== `${first} ${file}`) {
      this.#listed = `${first} ${file}`;
      const source = Object.hasOwn(sources, file) ? (sources[file] as string) : "";
      const lines = source
        .trimEnd()
        .split("\n")
        .slice(first, first + MOST_LINES);
      code.start = first + 1;
      code.replaceChildren(...lines.map((text) => h("li", {}, text)));
      this.#file.textContent = Object.keys(sources).length > 1 ? nameOf(file) : "";
    }
    code.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const item = code.children[line - first - 1] as HTMLElement | undefined;
    if (!item) return;
    item.ariaCurrent = "step";
    item.dataset.event = event;
    const top = item.offsetTop - code.scrollTop;
    if (top < 0 || top + item.offsetHeight > code.clientHeight) code.scrollTop = item.offsetTop - code.clientHeight / 2;
  }

  /** A variable that differs from the step before is marked. */
  #tables(step: Step, before: Step): HTMLElement[] {
    const { frames, variables } = this.record;
    const tables: HTMLElement[] = step.frames.map((at, depth) => {
      const [name = "", file = "", , indexes = []] = frames[at] ?? [];
      const earlier = frames[before.frames[depth] ?? -1]?.[3] ?? [];
      const rows = indexes.map((index) => {
        const [variable = "", value = "", twin] = variables[index] ?? [];
        const aside = twin ? [" ", h("i", {}, say("the same object as {name}", { name: twin }))] : [];
        const shown = earlier.includes(index) ? value : h("mark", {}, value);
        return h("tr", {}, h("th", { scope: "row" }, variable), h("td", {}, shown, ...aside));
      });
      const title = name !== "<module>" ? name : depth === 0 ? say("Global variables") : nameOf(file);
      return h("table", {}, h("caption", {}, title), ...rows);
    });
    if (step.hidden > 0) tables.splice(1, 0, h("i", {}, say("Calls not shown: {count}", { count: step.hidden })));
    return tables;
  }
}

const nameOf = (file: string) => file.replace("/workspace/", "");
