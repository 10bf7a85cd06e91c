import library from "virtual:frame/scripted/document";
import type { Provenance } from "../../outputs/provenance.js";
import { h } from "../dom.js";
import type { RenderOptions } from "../options.js";
import { gateScripts } from "../sealed/gate.js";
import { sealedView } from "../sealed/view.js";

/** Markup with scripts in it, or a script alone. */
export type Scripted = { html: string } | { javascript: string };

/** The gate's question, and then the running output, which takes the place of `still`: the same without its script. */
export function scriptedView(
  content: Scripted,
  still: Element | undefined,
  options: RenderOptions,
  from: Provenance,
): HTMLElement {
  const place = h("div");
  gateScripts(place, options, from).then(() => {
    const height = still?.clientHeight || 24;
    still?.remove();
    const connect = (send: (data: unknown) => void) => void send(content);
    place.append(sealedView({ library, title: "output", tier: "script", height, keep: true, connect }));
  });
  return place;
}
