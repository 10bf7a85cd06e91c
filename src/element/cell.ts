import { onIntent, savesData } from "../async/intent.js";
import { ignore } from "../async/signals.js";
import type { RunResult } from "../protocol/api.js";
import { say, wordListeners } from "../render/words.js";
import { Base } from "./base.js";
import { CellGroup } from "./cell-group.js";
import { announce, type Verdict } from "./events.js";
import { readMarkup } from "./markup.js";
import type { Member, Outcome, Purpose } from "./member.js";
import { recall, remember } from "./memory.js";
import { exercises, noteChange, type Work } from "./roster.js";
import { CellView } from "./view.js";

/** Makes the `<pre><code>` inside it runnable. docs/reference/embedding.md lists its attributes. */
export class SandtabCell extends Base {
  readonly #view = new CellView(
    this,
    {
      // The cell shows its own failures.
      run: () => void this.run().catch(ignore),
      step: () => void this.#start("step").catch(ignore),
      check: () => void this.check().catch(ignore),
      stop: () => this.stop(),
      reset: () => void this.reset(),
      undo: () => {
        if (!this.#erased) return;
        const { code, verdict } = this.#erased;
        this.code = code;
        this.#settle(verdict);
        this.#view.editor.focus();
      },
      edit: () => {
        this.#view.draft = this.code;
        this.#view.editor.focus();
      },
    },
    {
      language: () => readMarkup(this).language,
      neighbours: () => Array.from(this.#group?.members ?? [], ({ markup }) => markup.source),
      complete: async (code, cursor) => this.#group?.complete(code, cursor),
      onEdit: () => {
        this.#offerBack(undefined);
        this.#settle(undefined);
        if (!savesData()) this.#group?.warmUp();
      },
    },
  );
  /**
   * The code can change under a cell: a client-side router may reuse the element for another page, and the parser
   * connects an element before it has read its children.
   */
  readonly #observer = new MutationObserver(() => this.#sync());
  #member: Member | undefined;
  #group: CellGroup | undefined;
  #resets = 0;
  #lastVerdict: Verdict | undefined;
  #verdict: Verdict | undefined;
  /** The reader's work from before Reset or a file of answers, until they edit again. */
  #erased: Work | undefined;

  constructor() {
    super();
    // Not the whole cell, where the pointer of someone who is only reading may come to rest.
    const { buttons } = this.#view;
    for (const button of [buttons.run, buttons.step, buttons.check, buttons.edit])
      onIntent(button, () => this.#group?.warmUp());
  }

  /** What Run would run. Setting it opens the editor. */
  get code(): string {
    return this.#view.draft ?? readMarkup(this).source;
  }

  set code(code: string) {
    this.#sync();
    this.#view.draft = code;
    this.#offerBack(undefined);
    this.#settle(undefined);
  }

  /**
   * Runs the earlier cells of this context that have not run, then this one. It gives undefined if this cell's turn
   * never came, because it was stopped or a setup cell failed, and rejects if the sandbox or a file cannot be had.
   */
  async run(): Promise<RunResult | undefined> {
    return (await this.#start("run"))?.result;
  }

  /** Runs the cell, then its check. It rejects as `run` does, and if the cell has no check. */
  async check(): Promise<Verdict> {
    if (!readMarkup(this).test) throw new Error('This <sandtab-cell> has no code in slot="check", and no cases');
    const started = this.#start("check");
    const [member, resets] = [this.#member, this.#resets];
    this.#view.verdict = undefined;
    const { code } = this;
    const outcome = await started;
    const verdict = outcome?.verdict ?? {
      passed: false,
      message: say("Your code was not run, so it was not checked."),
    };
    const hasStartedOver = member !== this.#member || resets !== this.#resets;
    // A second press joins the first, and the page hears of them once.
    if (hasStartedOver || verdict === this.#lastVerdict) return verdict;
    this.#lastVerdict = verdict;
    if (code === this.code) this.#settle(verdict);
    announce(this, "sandtab-check", { ...verdict, code, outputs: outcome?.result.outputs ?? [] });
    return verdict;
  }

  /** Interrupts this cell and keeps the variables. */
  stop(): void {
    this.#member?.job?.controller.abort();
  }

  /** Brings back this cell's code as the page has it, and drops the variables, files and outputs of its context. */
  async reset(): Promise<void> {
    this.#sync();
    await this.#startOver({ code: readMarkup(this).source, verdict: undefined });
  }

  connectedCallback(): void {
    this.#observer.observe(this, { attributes: true, characterData: true, childList: true, subtree: true });
    addEventListener("storage", this.#followOtherTab);
    wordListeners.add(this.#view.relabel);
    this.#view.relabel();
    this.#sync();
  }

  disconnectedCallback(): void {
    // Moving a cell disconnects it and connects it again at once. Waiting a moment lets such a cell keep its state.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#observer.disconnect();
      removeEventListener("storage", this.#followOtherTab);
      wordListeners.delete(this.#view.relabel);
      this.#leave();
    });
  }

  async #startOver({ code, verdict }: Work): Promise<void> {
    this.#resets++;
    const { source } = readMarkup(this);
    if (this.code !== source && this.code !== code) this.#offerBack({ code: this.code, verdict: this.#verdict });
    this.#restore(source, code === source ? undefined : code);
    this.#settle(verdict);
    await this.#group?.reset();
  }

  /** Otherwise a tab that was left open would hand in old answers, and its next key would store them over the new. */
  readonly #followOtherTab = ({ key }: StorageEvent): void => {
    const markup = this.#member?.markup;
    if (markup?.memoryKey !== key) return;
    const { draft, verdict } = recall(markup);
    if (this.code !== (draft ?? markup.source)) this.#view.draft = draft ?? markup.source;
    this.#showVerdict(verdict);
  };

  #start(purpose: Purpose): Promise<Outcome | undefined> {
    this.#sync();
    if (!this.#member || !this.#group) throw new Error("A <sandtab-cell> must be in the page to run");
    return this.#group.run(this.#member, purpose);
  }

  /** Shows and keeps the verdict on the code as it now stands. Code that has just changed has none. */
  #settle(verdict: Verdict | undefined): void {
    this.#showVerdict(verdict);
    if (this.#member) remember(this.#member.markup, this.code, verdict);
  }

  #showVerdict(verdict: Verdict | undefined): void {
    this.#view.verdict = this.#verdict = verdict;
    noteChange();
  }

  /** Reads the markup again. If its code or attributes changed, and not only its highlighting, the cell starts over. */
  #sync(): void {
    if (!this.isConnected) return;
    const markup = readMarkup(this);
    this.#view.showChildren(markup);
    if (JSON.stringify(markup) === JSON.stringify(this.#member?.markup)) return;
    const isDraftValid = this.#view.draft !== undefined && (this.#member?.markup ?? markup).source === markup.source;
    this.#leave();
    const { draft, verdict } = recall(markup);
    if (!isDraftValid) this.#restore(markup.source, draft);
    this.#offerBack(undefined);
    this.#showVerdict(this.code === (draft ?? markup.source) ? verdict : undefined);
    this.#member = { element: this, view: this.#view, markup };
    this.#group = CellGroup.join(this.#member);
    if (markup.test) {
      exercises.set(this.#member, {
        member: this.#member,
        work: () => ({ code: this.code, verdict: this.#verdict }),
        check: () => this.check(),
        startOver: (work) => this.#startOver(work),
      });
    }
    if (this.hasAttribute("autorun")) this.#group.run(this.#member, "run").catch(ignore);
  }

  #offerBack(erased: Work | undefined): void {
    this.#erased = erased;
    this.#view.buttons.undo.hidden = !erased;
  }

  #leave(): void {
    if (!this.#member) return;
    this.#group?.leave(this.#member);
    exercises.delete(this.#member);
    noteChange();
    this.#member = this.#group = undefined;
  }

  #restore(source: string, draft?: string): void {
    this.#view.draft = draft ?? (this.hasAttribute("editor") ? source : undefined);
    this.#view.hideHelp();
  }
}
