import { SandtabCell } from "./cell.js";
import type { SandtabCellEvents } from "./events.js";
import { SandtabProgress } from "./progress/element.js";

declare global {
  interface HTMLElementTagNameMap {
    "sandtab-cell": SandtabCell;
    "sandtab-progress": SandtabProgress;
  }
  interface GlobalEventHandlersEventMap extends SandtabCellEvents {}
}

// A server that renders the page has no registry, and a page may load two copies of this file.
if (globalThis.customElements && !customElements.get("sandtab-cell")) {
  customElements.define("sandtab-cell", SandtabCell);
  customElements.define("sandtab-progress", SandtabProgress);
}

/**
 * Makes a cell of every code block that fits the selector, now and whenever the page changes. Each cell gets the
 * attributes given.
 */
export async function makeCells(selector: string, attributes: Record<string, string> = {}): Promise<void> {
  if (globalThis.document) (await import("./blocks/watch.js")).watchBlocks(selector, attributes);
}

// A module cannot tell which element loaded it, so any script element may say which blocks to take.
for (const script of globalThis.document?.querySelectorAll("script[data-cells]") ?? []) {
  const settings = [...script.attributes].filter(({ name }) => name.startsWith("data-"));
  const { cells = "", ...attributes } = Object.fromEntries(settings.map(({ name, value }) => [name.slice(5), value]));
  void makeCells(cells, attributes);
}

export { translate } from "../render/words.js";
export type { SandtabCellEvents, Verdict } from "./events.js";
export { SandtabCell };
