import { SandtabCell } from "./cell.js";

declare global {
  interface HTMLElementTagNameMap {
    "sandtab-cell": SandtabCell;
  }
}

// A server that renders the page has no registry, and a page may load two copies of this file.
if (globalThis.customElements && !customElements.get("sandtab-cell"))
  customElements.define("sandtab-cell", SandtabCell);

export { SandtabCell };
