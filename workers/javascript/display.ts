import { inspect } from "node-inspect-extracted";
import { DISPLAY_ID, type MimeBundle } from "../../src/protocol/outputs.js";
import type { Outputs } from "../shared/outputs.js";
import { findProperty, inherits, isObject } from "./inspect.js";

export type GuestOutputs = Pick<Outputs, "write" | "display" | "update" | "clear">;

/** The method by which an object gives its own MIME bundle, as in Deno's Jupyter kernel. */
const SELF_DISPLAY = Symbol.for("Jupyter.display");
const MIME_TYPE = /^(text|image|application|audio|video)\/[\w.+-]+$/;
const IMAGE_SIGNATURES: [RegExp, string][] = [
  [/^\x89PNG/, "image/png"],
  [/^\xff\xd8\xff/, "image/jpeg"],
  [/^GIF8[79]a/, "image/gif"],
  [/^RIFF.{4}WEBP/s, "image/webp"],
];

/** Text in a markup language. */
export class Markup {
  constructor(
    readonly type: string,
    readonly text: string,
  ) {}

  toString(): string {
    return this.text;
  }

  [SELF_DISPLAY]() {
    return { [this.type]: this.text, "text/plain": this.text };
  }
}

/** The bundle for a cell's result. */
export function bundleOf(value: unknown): MimeBundle {
  const show = isObject(value) && findProperty(value, SELF_DISPLAY)?.value;
  if (typeof show === "function") return toBundle(Reflect.apply(show, value, []), value);
  if (inherits(value, Blob.prototype) && (value as Blob).type.startsWith("image/")) {
    const { type, size } = value as Blob;
    return toBundle({ [type.replace(/;.*/, "")]: value, "text/plain": `[${type}, ${size} bytes]` });
  }
  return { data: { "text/plain": inspect(value) }, metadata: {} };
}

/**
 * The bundle for `display(value)`. Text is shown as it is, a MIME bundle as given, and an image's bytes as the image.
 */
export function displayBundleOf(value: unknown): MimeBundle {
  if (typeof value === "string") return toBundle({ "text/plain": value });
  const bytes = value instanceof ArrayBuffer ? new Uint8Array(value) : value;
  if (bytes instanceof Uint8Array) {
    const head = String.fromCharCode(...bytes.subarray(0, 12));
    const type = IMAGE_SIGNATURES.find(([signature]) => signature.test(head))?.[1];
    return bundleOf(type ? new Blob([bytes as BlobPart], { type }) : value);
  }
  const keys = isObject(value) && Object.getPrototypeOf(value) === Object.prototype ? Object.keys(value) : [];
  return keys.length > 0 && keys.every((key) => MIME_TYPE.test(key)) ? toBundle(value) : bundleOf(value);
}

function toBundle(given: unknown, subject?: unknown): MimeBundle {
  if (!isObject(given)) throw new TypeError("A MIME bundle must be an object, such as { 'text/html': '<b>x</b>' }");
  const data = Object.fromEntries(Object.entries(given).map(([type, content]) => [type, encode(type, content)]));
  data["text/plain"] ??= subject ? inspect(subject) : `[${Object.keys(data).join(", ")}]`;
  return { data, metadata: {} };
}

/** Encodes content as nbformat stores it: JSON as itself, text as a string, and anything else in base64. */
function encode(type: string, content: unknown): unknown {
  if (!MIME_TYPE.test(type)) throw new TypeError(`${JSON.stringify(type)} is not a MIME type`);
  if (/[/+]json$/.test(type)) return JSON.parse(JSON.stringify(content) ?? "null");
  if (typeof content === "string") return content;
  if (!(content instanceof Blob || content instanceof ArrayBuffer || ArrayBuffer.isView(content))) {
    throw new TypeError(`The ${type} of a MIME bundle must be a string, bytes or a Blob`);
  }
  const blob = new Blob([content as BlobPart]);
  if (type.startsWith("text/") || type === "image/svg+xml") return new FileReaderSync().readAsText(blob);
  return new FileReaderSync().readAsDataURL(blob).replace(/^[^,]*,?/, "");
}

export function createDisplay(output: GuestOutputs) {
  const identified = (id: string, value: unknown) => ({ ...displayBundleOf(value), metadata: { [DISPLAY_ID]: id } });

  function update(id: string, value: unknown): void {
    output.update(String(id), identified(String(id), value));
  }

  /** With an `id`, or `id: true` for a new one, it returns a handle that can update the display. */
  function display(value: unknown, options?: { id?: string | true }) {
    if (!options?.id) return void output.display(displayBundleOf(value));
    const id = options.id === true ? Math.random().toString(36).slice(2) : String(options.id);
    output.display(identified(id, value));
    return { id, update: (next: unknown) => update(id, next) };
  }

  /** With `wait`, what is shown stays until the next output, so that an animation does not flicker. */
  function clear(options?: { wait?: boolean }): void {
    output.clear(Boolean(options?.wait));
  }

  return Object.assign(display, { update, clear });
}
