import type { UIField } from "../protocol/sessions.js";
import { h } from "./dom.js";

export interface Control {
  element: HTMLElement;
  /** The answer, or undefined where nothing was entered. */
  read(): unknown;
}

const asText = (value: unknown) => (value === undefined || value === null ? "" : String(value));

function textControl(element: HTMLInputElement | HTMLTextAreaElement, value: unknown): Control {
  element.value = asText(value);
  return { element, read: () => element.value };
}

function numberControl({ min, max, step, default: fallback }: UIField, value: unknown): Control {
  // Left empty, the field takes its default, so that is what shows through.
  const placeholder = asText(fallback);
  const element = h("input", { type: "number", step: asText(step ?? "any"), value: asText(value), placeholder });
  if (min !== undefined) element.min = asText(min);
  if (max !== undefined) element.max = asText(max);
  // Text that is no number reads as NaN, so that it is refused and not taken for an empty field.
  return { element, read: () => (element.value || element.validity.badInput ? element.valueAsNumber : undefined) };
}

function checkboxControl(value: unknown): Control {
  const element = h("input", { type: "checkbox", checked: value === true });
  return { element, read: () => element.checked };
}

function selectControl({ options = [], default: fallback }: UIField, value: unknown): Control {
  const hasValue = options.includes(value as string);
  const choices = hasValue && options.includes(fallback as string) ? options : [undefined, ...options];
  const element = h("select", {}, ...choices.map((text) => h("option", { value: text ?? "" }, text ?? "Choose…")));
  element.selectedIndex = hasValue ? choices.indexOf(value as string) : 0;
  return { element, read: () => choices[element.selectedIndex] };
}

/** Checkboxes, as few people know how to choose several in a `<select multiple>`. */
function multiselectControl({ name, options = [] }: UIField, value: unknown): Control {
  const chosen = new Set(Array.isArray(value) ? value : []);
  const boxes = options.map((it) =>
    h("input", { type: "checkbox", name: safeName(name), value: it, checked: chosen.has(it) }),
  );
  const element = h("div", { role: "group" }, ...boxes.map((box) => h("label", {}, box, box.value)));
  return { element, read: () => options.filter((_, index) => boxes[index]?.checked) };
}

/** A control's name becomes a property of its form, where "append" or "submit" would hide the real one. */
function safeName(name: string): string {
  return name in HTMLFormElement.prototype ? `field-${name}` : name;
}

function createControl(field: UIField, value: unknown): Control {
  switch (field.type) {
    case "number":
      return numberControl(field, value);
    case "checkbox":
      return checkboxControl(value);
    case "select":
      return selectControl(field, value);
    case "multiselect":
      return multiselectControl(field, value);
    case "textarea":
      return textControl(h("textarea", { rows: 4 }), value);
    default:
      return textControl(h("input", { type: "text" }), value);
  }
}

/** One field of a form: its control, with a label, a unit, help and a place for an error, all tied to it by id. */
export class FieldView {
  readonly element: HTMLElement;
  readonly #control: Control;
  readonly #error: HTMLElement;

  constructor(
    readonly field: UIField,
    value: unknown,
    id: string,
  ) {
    this.#control = createControl(field, value);
    this.#error = h("p", { id: `${id}-error`, className: "sandtab-problem" });
    const input = this.#control.element;
    const isGroup = field.type === "multiselect";
    const label = h(isGroup ? "span" : "label", { id: `${id}-label`, className: "sandtab-label" });
    label.append(field.label || field.name);
    const unit = field.unit ? [h("span", { id: `${id}-unit`, className: "sandtab-unit" }, field.unit)] : [];
    const help = field.help ? [h("p", { id: `${id}-help`, className: "sandtab-help" }, field.help)] : [];

    input.id = id;
    input.setAttribute("aria-describedby", [...unit, ...help, this.#error].map((it) => it.id).join(" "));
    if (isGroup) input.setAttribute("aria-labelledby", label.id);
    else {
      label.setAttribute("for", id);
      Object.assign(input, { name: safeName(field.name), required: field.required === true });
    }
    const row = (...parts: Node[]) => h("div", { className: "sandtab-control" }, ...parts, ...unit);
    const parts = field.type === "checkbox" ? [row(input, label)] : [label, row(input)];
    this.element = h("div", { className: "sandtab-field" }, ...parts, ...help, this.#error);
    this.element.toggleAttribute("data-required", field.required === true);
  }

  read(): unknown {
    return this.#control.read();
  }

  get hasProblem(): boolean {
    return this.#error.textContent !== "";
  }

  /** `problem` is the words that follow the field's name: "is required". */
  showProblem(problem: string | undefined): void {
    this.#error.textContent = problem ? `${this.field.label || this.field.name} ${problem}.` : "";
    this.#control.element.ariaInvalid = problem ? "true" : null;
  }

  focus(): void {
    this.element.querySelector<HTMLElement>("input, select, textarea")?.focus();
  }
}
