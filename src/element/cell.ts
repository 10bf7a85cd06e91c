import { ignore } from "../async/signals.js";
import type { RunResult } from "../protocol/api.js";
import { CellGroup } from "./cell-group.js";
import { type CellMarkup, readMarkup } from "./markup.js";
import type { Member } from "./member.js";
import { CellView } from "./view.js";

/** Lets the module load on a server, which has no HTMLElement. */
const Base = globalThis.HTMLElement ?? (class {} as typeof HTMLElement);

/** Makes the `<pre><code>` inside it runnable. docs/embedding.md lists its attributes. */
export class SandtabCell extends Base {
  readonly #view = new CellView(this, {
    // The cell shows its own failures.
    run: () => void this.run().catch(ignore),
    stop: () => this.stop(),
    reset: () => void this.reset(),
    edit: () => {
      this.#view.draft = this.code;
      this.#view.focusEditor();
    },
  });
  /**
   * The code can change under a cell: a client-side router may reuse the element for another page, and the parser
   * connects an element before it has read its children.
   */
  readonly #observer = new MutationObserver(() => this.#sync());
  #member: Member | undefined;
  #group: CellGroup | undefined;

  /** What Run would run. Setting it opens the editor. */
  get code(): string {
    return this.#view.draft ?? readMarkup(this).source;
  }

  set code(code: string) {
    this.#sync();
    this.#view.draft = code;
  }

  /**
   * Runs the earlier cells of this context that have not run, then this one. It gives undefined if this cell's turn
   * never came, because it was stopped or a setup cell failed, and rejects if the sandbox or a file cannot be had.
   */
  async run(): Promise<RunResult | undefined> {
    this.#sync();
    if (!this.#member || !this.#group) throw new Error("A <sandtab-cell> must be in the page to run");
    return this.#group.run(this.#member);
  }

  /** Interrupts this cell and keeps the variables. */
  stop(): void {
    this.#member?.job?.controller.abort();
  }

  /** Brings back this cell's code as the page has it, and drops the variables, files and outputs of its context. */
  async reset(): Promise<void> {
    this.#sync();
    this.#restore(readMarkup(this));
    await this.#group?.reset();
  }

  connectedCallback(): void {
    this.#observer.observe(this, { attributes: true, characterData: true, childList: true, subtree: true });
    this.#sync();
  }

  disconnectedCallback(): void {
    // Moving a cell disconnects it and connects it again at once. Waiting a moment lets such a cell keep its state.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#observer.disconnect();
      this.#leave();
    });
  }

  /** Reads the markup again. If its code or attributes changed, and not only its highlighting, the cell starts over. */
  #sync(): void {
    if (!this.isConnected) return;
    const markup = readMarkup(this);
    if (JSON.stringify(markup) === JSON.stringify(this.#member?.markup)) return;
    const isDraftValid = this.#view.draft !== undefined && (this.#member?.markup ?? markup).source === markup.source;
    this.#leave();
    if (!isDraftValid) this.#restore(markup);
    this.#member = { element: this, view: this.#view, markup };
    this.#group = CellGroup.join(this.#member);
  }

  #leave(): void {
    if (this.#member) this.#group?.leave(this.#member);
    this.#member = this.#group = undefined;
  }

  #restore({ source }: CellMarkup): void {
    this.#view.draft = this.hasAttribute("editor") ? source : undefined;
  }
}
