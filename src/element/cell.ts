import { ignore } from "../async/signals.js";
import type { RunResult } from "../protocol/api.js";
import { type CellMarkup, readMarkup } from "./markup.js";
import { type Member, PageContext } from "./page-context.js";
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
  /** Routers reuse an element for another page's code, and the parser may not have reached our children yet. */
  readonly #observer = new MutationObserver(() => this.#sync());
  #member: Member | undefined;
  #context: PageContext | undefined;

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
    if (!this.#member || !this.#context) throw new Error("A <sandtab-cell> must be in the page to run");
    return this.#context.run(this.#member);
  }

  /** Interrupts this cell and keeps the variables. */
  stop(): void {
    this.#member?.job?.controller.abort();
  }

  /** Brings back this cell's code as the page has it, and drops the variables, files and outputs of its context. */
  async reset(): Promise<void> {
    this.#sync();
    this.#restore(readMarkup(this));
    await this.#context?.reset();
  }

  connectedCallback(): void {
    this.#observer.observe(this, { attributes: true, characterData: true, childList: true, subtree: true });
    this.#sync();
  }

  disconnectedCallback(): void {
    // A cell that is only being moved is back by then, and keeps all that it has.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#observer.disconnect();
      this.#leave();
    });
  }

  /** Markup that says something new makes this a new cell. New highlighting of the same code does not. */
  #sync(): void {
    if (!this.isConnected) return;
    const markup = readMarkup(this);
    if (JSON.stringify(markup) === JSON.stringify(this.#member?.markup)) return;
    const isDraftValid = this.#view.draft !== undefined && (this.#member?.markup ?? markup).source === markup.source;
    this.#leave();
    if (!isDraftValid) this.#restore(markup);
    this.#member = { element: this, view: this.#view, markup };
    this.#context = PageContext.join(this.#member);
  }

  #leave(): void {
    if (this.#member) this.#context?.leave(this.#member);
    this.#member = this.#context = undefined;
  }

  #restore({ source }: CellMarkup): void {
    this.#view.draft = this.hasAttribute("editor") ? source : undefined;
  }
}
