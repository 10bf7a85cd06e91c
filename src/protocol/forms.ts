import type { UIField, UIWindow } from "./sessions.js";

export type Answers = Record<string, unknown>;

export interface CheckedAnswers {
  /** One value for each field, defaults filled in. A number or select left empty is null. */
  answers: Answers;
  /** What is wrong, by field name, as words that follow the name: "must be at least 0". */
  problems: Map<string, string>;
}

/** The one check of a form's answers, for the page that shows it and the session that takes it. */
export function checkAnswers({ fields }: UIWindow, given: Answers): CheckedAnswers {
  const problems = new Map<string, string>();
  const entries = fields.map((field) => {
    const answer = Object.hasOwn(given, field.name) ? given[field.name] : undefined;
    // Null is a field that was left empty. Where an answer is required, the default must not pass for one.
    const value = answer ?? (answer === null && field.required ? undefined : field.default) ?? blank(field);
    const problem = isBlank(field, value) ? field.required && "is required" : misfit(field, value);
    if (problem) problems.set(field.name, problem);
    return [field.name, value] as const;
  });
  const answers = Object.fromEntries(entries);
  for (const name of Object.keys(given)) {
    if (!Object.hasOwn(answers, name)) problems.set(name, "is not a field of this form");
  }
  return { answers, problems };
}

function blank({ type }: UIField): unknown {
  return { text: "", textarea: "", checkbox: false, multiselect: [], number: null, select: null }[type];
}

function isBlank(field: UIField, value: unknown): boolean {
  if (field.type === "multiselect") return Array.isArray(value) && value.length === 0;
  const isText = field.type === "text" || field.type === "textarea";
  return (isText && typeof value === "string" ? value.trim() : value) === blank(field);
}

/** Why a value does not suit its field, if it does not. */
export function misfit({ type, options = [], min, max, step }: UIField, value: unknown): string | undefined {
  const isOption = (item: unknown) => options.includes(item as string);
  switch (type) {
    case "text":
    case "textarea":
      return typeof value === "string" ? undefined : "must be text";
    case "checkbox":
      return typeof value === "boolean" ? undefined : "must be true or false";
    case "select":
      return isOption(value) ? undefined : `must be one of: ${options.join(", ")}`;
    case "multiselect":
      return Array.isArray(value) && value.every(isOption) ? undefined : `must be a list from: ${options.join(", ")}`;
    case "number": {
      if (typeof value !== "number" || !Number.isFinite(value)) return "must be a number";
      if (min !== undefined && value < min) return `must be at least ${min}`;
      if (max !== undefined && value > max) return `must be at most ${max}`;
      // As in HTML, steps count from the minimum. The tolerance absorbs binary fractions such as 0.1 * 3.
      const steps = step ? (value - (min ?? 0)) / step : 0;
      const offGrid = Math.abs(steps - Math.round(steps)) > 1e-9 * Math.max(1, Math.abs(steps));
      return offGrid ? `must go in steps of ${step}${min ? ` from ${min}` : ""}` : undefined;
    }
  }
}
