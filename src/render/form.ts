import { messageOf } from "../protocol/errors.js";
import type { UIWindow } from "../protocol/sessions.js";
import { h } from "./dom.js";
import { FieldView } from "./field.js";
import formCss from "./form.css?inline";
import { styled } from "./styled.js";
import { block } from "./theme.js";

export interface FormOptions {
  /** Answers to start from, in place of the fields' defaults. */
  values?: Record<string, unknown>;
  /** "Continue". */
  submitLabel?: string;
  /** Called with answers that fit the form. It is not called again until it settles, and a rejection is shown. */
  onSubmit?(answers: Record<string, unknown>): unknown;
}

let formsMade = 0;

/** Shows what is wrong with the field's answer, if anything, and tells whether it fits. */
function check(view: FieldView): boolean {
  view.showProblem(view.element.querySelector<HTMLInputElement>("input, select, textarea")?.validationMessage);
  return !view.hasProblem;
}

/** Replaces the content of `element` with a session's form. Titles, labels and answers all stay text. */
export function renderForm(ui: UIWindow, element: HTMLElement, options: FormOptions = {}): HTMLFormElement {
  const { values = {}, submitLabel = "Continue", onSubmit } = options;
  const id = `sandtab-form-${++formsMade}`;
  const views = ui.fields.map((field, index) => {
    const value = Object.hasOwn(values, field.name) ? values[field.name] : field.default;
    const view = new FieldView(field, value, `${id}-${index}`);
    view.element.oninput = () => void (view.hasProblem && check(view));
    return view;
  });
  const title = h("div", { id: `${id}-title`, className: "sandtab-title" }, ui.title);
  const caption = ui.caption ? [h("p", { className: "sandtab-help" }, ui.caption)] : [];
  const failure = h("p", { className: "sandtab-problem", role: "alert" });
  const submit = h("button", { type: "submit" }, submitLabel);
  const form = h("form", { noValidate: true }, title, ...caption, ...views.map((it) => it.element), failure, submit);
  form.setAttribute("aria-labelledby", title.id);

  form.onsubmit = async (event) => {
    event.preventDefault();
    if (submit.ariaDisabled) return;
    failure.textContent = "";
    const [firstUnfit] = views.filter((view) => !check(view));
    if (firstUnfit) return firstUnfit.focus();
    const answers = views.map((view) => [view.field.name, view.read()]).filter(([, value]) => value !== undefined);
    // Not `disabled`, which would take the keyboard's focus away.
    submit.ariaDisabled = "true";
    try {
      await onSubmit?.(Object.fromEntries(answers));
    } catch (error) {
      failure.textContent = messageOf(error);
    } finally {
      submit.ariaDisabled = null;
    }
  };
  element.replaceChildren(block("form", styled("sandtab-fields", formCss, form)));
  return form;
}
