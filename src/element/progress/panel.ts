import { ignore } from "../../async/signals.js";
import { messageOf } from "../../protocol/errors.js";
import { h } from "../../render/dom.js";
import { download, pickFiles } from "../../render/local-files.js";
import { say, wordListeners } from "../../render/words.js";
import { type Exercise, rosterListeners } from "../roster.js";
import { cellSheet, part } from "../view.js";
import { gather, inPageOrder, isEdited, isInPage, type Loading, labelOf, match } from "./answers.js";
import { MOST_NAME_CHARS, readAnswers, writeAnswers } from "./answers-file.js";
import css from "./panel.css?inline";

const MARKS = { passed: "✓", failed: "✗", begun: "…", untouched: "○" };

function stateOf(exercise: Exercise): keyof typeof MARKS {
  const work = exercise.work();
  if (work.verdict) return work.verdict.passed ? "passed" : "failed";
  return isEdited(exercise, work) ? "begun" : "untouched";
}

/** Text that stays the same is left alone, or a screen reader would read it again at every key press. */
function show(element: Element, text: string): void {
  if (element.textContent !== text) element.textContent = text;
}

/** The shadow tree of a `<sandtab-progress>`. */
export class ProgressPanel {
  readonly #frame = part("frame", h("div", { role: "group" }));
  readonly #summary = part("summary", h("span", { role: "status" }));
  readonly #bar = part("bar", h("progress", { ariaHidden: "true" }));
  readonly #list = part("list", h("ol"));
  readonly #nameLabel = h("span");
  readonly #name = h("input", { autocomplete: "name", maxLength: MOST_NAME_CHARS });
  readonly #save = this.#button("save", () => this.#saveFile());
  readonly #load = this.#button("load", () => this.#loadFile());
  readonly #checkAll = this.#button("check", () => (this.#checking ? this.#checking.abort() : this.#checkEach()));
  readonly #message = part("message", h("p", { role: "status" }));
  readonly #choices = part("choices", h("div"));
  readonly #problem = part("problem", h("p", { role: "alert" }));
  #checking: AbortController | undefined;
  #isDue = false;

  constructor(host: HTMLElement) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(css);
    const root = host.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [cellSheet(), sheet];
    this.#frame.append(
      h("header", {}, this.#summary, this.#bar),
      this.#list,
      part("name", h("label", {}, this.#nameLabel, this.#name)),
      part("toolbar", h("div", {}, this.#save, this.#load, this.#checkAll)),
      this.#message,
      this.#choices,
      this.#problem,
    );
    // The page would take a key of the name for one of its shortcuts.
    this.#name.onkeydown = (event) => event.stopPropagation();
    root.append(this.#frame);
  }

  follow(): void {
    for (const listeners of [rosterListeners, wordListeners]) listeners.add(this.#drawSoon);
    this.#draw();
  }

  rest(): void {
    for (const listeners of [rosterListeners, wordListeners]) listeners.delete(this.#drawSoon);
    this.#checking?.abort();
  }

  readonly #drawSoon = () => {
    if (this.#isDue) return;
    this.#isDue = true;
    queueMicrotask(() => {
      this.#isDue = false;
      this.#draw();
    });
  };

  #draw(): void {
    const all = inPageOrder();
    const passed = all.map((it) => it.work().verdict).filter((it) => it?.passed);
    const unconfirmed = passed.filter((it) => it?.fromFile).length;
    const summary = say("{number} of {count} correct", { number: passed.length, count: all.length });
    const doubt = unconfirmed ? say("(from a file, and not checked here: {count})", { count: unconfirmed }) : "";
    show(this.#summary, `${summary} ${doubt}`.trim());
    Object.assign(this.#bar, { max: all.length || 1, value: passed.length });
    this.#frame.ariaLabel = say("Progress");
    show(this.#nameLabel, say("Your name"));
    show(this.#save, say("Save answers"));
    show(this.#load, say("Load answers"));
    show(this.#checkAll, this.#checking ? say("Stop") : say("Check all"));

    // The items are used again, so that the one with the focus keeps it.
    while (this.#list.children.length > all.length) this.#list.lastChild?.remove();
    while (this.#list.children.length < all.length) this.#list.append(h("li", {}, h("button", { type: "button" })));
    const inWords = {
      passed: say("correct"),
      failed: say("not right yet"),
      begun: say("not checked"),
      untouched: say("not begun"),
    };
    this.#list.querySelectorAll("button").forEach((button, index) => {
      const exercise = all[index] as Exercise;
      const [state, label] = [stateOf(exercise), labelOf(exercise, index)];
      show(part(`exercise ${state}`, button), `${MARKS[state]} ${label}`);
      button.ariaLabel = `${label}: ${inWords[state]}`;
      button.onclick = () => exercise.member.view.focus();
    });
  }

  #button(name: string, act: () => unknown, label = ""): HTMLButtonElement {
    const onclick = async () => {
      this.#tell("");
      try {
        await act();
      } catch (error) {
        this.#problem.textContent = messageOf(error);
      }
    };
    return part(`button ${name}`, h("button", { type: "button", onclick }, label));
  }

  #tell(message: string, ...choices: HTMLButtonElement[]): void {
    if (this.#choices.matches(":focus-within")) this.#load.focus();
    this.#message.textContent = message;
    this.#problem.textContent = "";
    this.#choices.replaceChildren(...choices);
  }

  async #saveFile(): Promise<void> {
    const answers = await gather(this.#name.value.trim());
    const words = `${answers.title} ${answers.name}`.match(/[\p{L}\p{M}\p{N}]+/gu) ?? ["answers"];
    const file = `${words.join("-").slice(-80)}.json`;
    download(file, writeAnswers(answers));
    this.#tell(say("Look for {file} among your downloads.", { file }));
  }

  async #loadFile(): Promise<void> {
    const [file] = await pickFiles({ multiple: false });
    if (!file) return;
    const answers = await readAnswers(file);
    const { works, leftOver } = await match(answers);
    const clashes = () =>
      [...works].flatMap(([it, { code }]) => (isEdited(it, it.work()) && it.work().code !== code ? it : []));
    const count = clashes().length;
    if (count === 0) return this.#take({ works, leftOver }, answers.name);
    const keep = () => {
      const own = new Set(clashes());
      const others = new Map([...works].filter(([it]) => !own.has(it)));
      return this.#take({ works: others, leftOver }, this.#name.value || answers.name);
    };
    const keepButton = this.#button("keep", keep, say("Keep mine"));
    this.#tell(
      say("Answers on this page that differ from the file: {count}", { count }),
      keepButton,
      this.#button("replace", () => this.#take({ works, leftOver }, answers.name), say("Replace them")),
      this.#button("cancel", ignore, say("Cancel")),
    );
    keepButton.focus();
  }

  async #take({ works, leftOver }: Loading, name: string): Promise<void> {
    this.#checking?.abort();
    this.#name.value = name;
    await Promise.all([...works].map(([exercise, work]) => isInPage(exercise) && exercise.startOver(work)));
    const labels = leftOver.slice(0, 10).map(({ label }) => label);
    const missing = `${labels.join(", ")}${leftOver.length > labels.length ? ", …" : ""}`;
    const rest = leftOver.length > 0 ? say("This page has no place for: {labels}", { labels: missing }) : "";
    this.#tell(`${say("The answers are loaded.")} ${rest}`.trim());
  }

  /** Checks the exercises that were begun, one at a time. */
  async #checkEach(): Promise<void> {
    this.#checking = new AbortController();
    const { signal } = this.#checking;
    let current: Exercise | undefined;
    signal.onabort = () => current?.member.job?.controller.abort();
    this.#draw();
    for (current of inPageOrder()) {
      if (signal.aborted || !isInPage(current) || stateOf(current) === "untouched") continue;
      // A cell shows its own failures.
      await current.check().catch(ignore);
    }
    this.#checking = undefined;
    this.#draw();
  }
}
