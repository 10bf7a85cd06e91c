import type { Output, OutputEdit } from "../protocol/outputs.js";

/** What is known of where an output came from. It decides whether the output's own script may start unasked. */
export interface Provenance {
  /** A run made it while this page was open, as against a file or a stored notebook. */
  isFresh: boolean;
  /** Its context may reach any host, so a script can leak nothing that the context could not. */
  hasOpenNetwork: boolean;
}

/** By the identity of a bundle's data, which no guest can forge and no file can keep. */
const fresh = new WeakMap<object, boolean>();

export function markFresh<Event extends Output | OutputEdit>(event: Event, hasOpenNetwork = false): Event {
  if ("data" in event) fresh.set(event.data, hasOpenNetwork);
  return event;
}

export function provenanceOf(data: object): Provenance {
  return { isFresh: fresh.has(data), hasOpenNetwork: fresh.get(data) === true };
}
