import type { Pin } from "../protocol/api.js";
import { isRecord } from "../protocol/nbformat.js";
import type { Metadata, Notebook } from "./model.js";

/** The pins in a notebook's `metadata.sandtab.pins`. The file is untrusted, so anything but a plain pin is left out. */
export function notebookPins({ metadata: { sandtab } }: Pick<Notebook, "metadata">): Pin[] {
  const pins: unknown[] = isRecord(sandtab) && Array.isArray(sandtab.pins) ? sandtab.pins : [];
  const fits = (value: unknown, form: RegExp): value is string => typeof value === "string" && form.test(value);
  return pins.filter(isRecord).flatMap(({ name, version, sha256 }) => {
    const isPin =
      fits(name, /^(@[\w.-]+\/)?\w[\w.-]*$/) && fits(version, /^\w[\w.!+-]*$/) && fits(sha256, /^[\da-f]{64}$/);
    return isPin ? { name, version, sha256 } : [];
  });
}

/** A notebook's metadata with these pins in the place of its own. */
export function withPins(metadata: Metadata, pins: Pin[]): Metadata {
  const { sandtab, ...rest } = metadata;
  const { pins: _, ...ours } = isRecord(sandtab) ? sandtab : {};
  if (pins.length > 0) ours.pins = pins;
  return Object.keys(ours).length > 0 ? { ...rest, sandtab: ours } : rest;
}

/** The line for `install` or `packages` that gives this very file. */
export function pinRequirement({ name, version, sha256 }: Pin): string {
  return `${name}==${version} --hash=sha256:${sha256}`;
}
