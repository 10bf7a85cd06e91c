import { Base } from "../base.js";
import type { ProgressPanel } from "./panel.js";

/** Shows how far the reader is with the page's exercises, and saves and loads their answers. */
export class SandtabProgress extends Base {
  #panel: ProgressPanel | undefined;

  async connectedCallback(): Promise<void> {
    const { ProgressPanel } = await import("./panel.js");
    this.#panel ??= new ProgressPanel(this);
    if (this.isConnected) this.#panel.follow();
  }

  disconnectedCallback(): void {
    this.#panel?.rest();
  }
}
