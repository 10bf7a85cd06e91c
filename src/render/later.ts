import { messageOf } from "../protocol/errors.js";
import { h, note } from "./dom.js";

/**
 * A place for a view whose code loads only when an output needs it. `height` pixels are set aside meanwhile, and
 * `pending` is given a promise of the place being filled.
 */
export function later(view: Promise<HTMLElement>, height = 0, pending?: Promise<void>[]): HTMLElement {
  const place = h("div");
  place.style.minHeight = `${height}px`;
  const filled = view
    .catch((error) => note(`This output cannot be shown: ${messageOf(error).slice(0, 300)}`))
    .then((element) => {
      place.style.minHeight = "";
      place.append(element);
    });
  pending?.push(filled);
  return place;
}
