import type { Provenance } from "../../outputs/provenance.js";
import { action, h, note } from "../dom.js";
import type { RenderOptions } from "../options.js";
import { allowlistHolds } from "./wrapper.js";

/**
 * Resolves once an output's own script may run, which may be never. Until then `place` holds a question or a refusal,
 * which is removed again.
 */
export async function gateScripts(
  place: Element,
  { scripts = "ask" }: RenderOptions,
  from: Provenance,
  what: "output" | "file" = "output",
): Promise<void> {
  if (scripts === "always") return;
  if (scripts !== "ask") {
    place.append(h("div", {}, note(`This ${what} has a script of its own, and this page runs none.`)));
    return new Promise(() => {});
  }
  if (from.isFresh && from.hasOpenNetwork) return;
  const isSealed = await allowlistHolds();
  if (from.isFresh && isSealed) return;
  const known = what === "file" ? "the workspace's files" : "what it shows";
  const risk = isSealed
    ? "It cannot reach this page or the network."
    : `It cannot reach this page, but it could send ${known}, or what you type into it, to another site.`;
  await new Promise<void>((resolve) => {
    const run = action("Run the script", () => {
      question.remove();
      resolve();
    });
    const question = h("div", {}, note(`This ${what} has a script of its own. ${risk} `, run));
    place.append(question);
  });
}
