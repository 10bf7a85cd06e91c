import type { UIField, UIWindow } from "../../src/protocol/sessions.js";

/** What a session yields in order to pause. The host checks its contents. */
export class Form implements UIWindow {
  constructor(
    readonly title: string,
    readonly fields: UIField[],
    readonly caption?: string,
  ) {}
}

export function Field(name: string, options: Partial<UIField> = {}): UIField {
  if (typeof options !== "object") {
    throw new TypeError('Field: the options must be an object, such as { type: "number" }');
  }
  return { ...options, name, type: options.type ?? "text", label: options.label ?? name };
}

export function UI(title: string, fields: UIField[] = [], options?: string | { caption?: string }): Form {
  if (!Array.isArray(fields)) throw new TypeError("UI: the fields must be an array of Field(…)");
  const complete = fields.map((field) => (typeof field === "string" ? Field(field) : Field(field?.name, field)));
  return new Form(title, complete, typeof options === "string" ? options : options?.caption);
}
