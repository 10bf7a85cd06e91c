import type { Context, Pin } from "sandtab";
import { type Notebook, notebookPins, pinRequirement, withPins } from "sandtab/notebook";
import { messageOf } from "../notices/notices.js";

/** Gives a new context the versions that its notebook records. Returns what to tell the user if that fails. */
export async function installPins(context: Context, notebook: Pick<Notebook, "metadata">): Promise<string | undefined> {
  const pins = notebookPins(notebook);
  try {
    if (pins.length > 0) await context.install(pins.map(pinRequirement));
    return undefined;
  } catch (error) {
    return `The package versions that this notebook records could not be installed, so others may be used. ${messageOf(error)}`;
  }
}

/**
 * The notebook's metadata once its context's pins have gone from `before` to `now`, or undefined if it stays as it is.
 * A pin that the context never had is kept, so that running a notebook offline does not erase it.
 */
export function followPins(
  notebook: Pick<Notebook, "metadata">,
  before: Pin[],
  now: Pin[],
): Notebook["metadata"] | undefined {
  const recorded = notebookPins(notebook);
  const known = new Set([...before, ...now].map(({ name }) => name));
  const pins = [...recorded.filter(({ name }) => !known.has(name)), ...now].sort((a, b) => (a.name < b.name ? -1 : 1));
  const lines = (list: Pin[]) => list.map(pinRequirement).sort().join();
  return lines(pins) === lines(recorded) ? undefined : withPins(notebook.metadata, pins);
}
