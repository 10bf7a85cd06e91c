import { editor, type IPosition, KeyCode } from "monaco-editor/editor";
import type { Help } from "sandtab";
import { Card } from "./card.js";
import { activeParameter, callAt, chainAt } from "./places.js";

/** Null when nothing is known of the expression. It never waits for a run. */
export type HelpSource = (expression: string) => Promise<Help | null | "busy">;

/** How long the pointer rests on a name before its documentation shows, or off the card before it goes. */
const REST_MS = 450;

/** Shows one editor's help: the signature while a call is typed, and documentation on hover and on request. */
export class Helper {
  readonly #card: Card;
  #showing: "signature" | "hover" | "request" | undefined;
  /** Counts questions and dismissals, so that an answer which comes after either is dropped. */
  #turn = 0;
  #rest: ReturnType<typeof setTimeout> | undefined;

  constructor(
    private readonly instance: editor.ICodeEditor,
    private readonly model: editor.ITextModel,
    private readonly source: HelpSource,
    pointer: IPosition | null,
  ) {
    this.#card = new Card(instance);
    instance.onDidChangeModelContent(({ isFlush }) => {
      // The caret moves just after the text changes.
      if (!isFlush) queueMicrotask(() => void this.showSignature());
    });
    instance.onDidChangeCursorPosition(({ source }) => {
      if (this.#showing === "signature" && source !== "mouse") void this.showSignature();
      else this.#hide();
    });
    instance.onKeyDown((event) => {
      const { keyCode, ctrlKey, metaKey, shiftKey, altKey } = event;
      // Escape closes what was asked for, and otherwise goes on to leave the editor.
      if (keyCode === KeyCode.Escape && this.#showing === "request") event.stopPropagation();
      const runs = keyCode === KeyCode.Enter && (ctrlKey || metaKey || shiftKey || altKey);
      if (keyCode === KeyCode.Escape || runs) this.#hide();
    });
    instance.onMouseMove(({ target }) => {
      const isOnCard = target.type === editor.MouseTargetType.CONTENT_WIDGET;
      if (isOnCard) clearTimeout(this.#rest);
      else this.#afterRest(target.type === editor.MouseTargetType.CONTENT_TEXT ? target.position : undefined);
    });
    instance.onMouseLeave(() => this.#afterRest(undefined));
    instance.onDidBlurEditorText(() => this.#hide());
    instance.onDidDispose(() => {
      this.#turn++;
      clearTimeout(this.#rest);
    });
    if (pointer) this.#afterRest(pointer);
  }

  async showSignature(): Promise<void> {
    const caret = this.instance.hasTextFocus() && this.instance.getPosition();
    const call = caret && callAt(...this.#place(caret));
    if (!call) return this.#hide();
    clearTimeout(this.#rest);
    const turn = ++this.#turn;
    const help = await this.#ask(call.callee);
    if (turn !== this.#turn) return;
    if (help === "busy" || !help?.call) return this.#hide();
    this.#showing = "signature";
    const at = this.model.getPositionAt(call.start);
    this.#card.showSignature(at, call.callee, help, activeParameter(help.call.parameters, call));
  }

  /** Of the function at the caret, or else of the call that the caret is in, or else of whatever it is on. */
  async showDocumentation(): Promise<void> {
    const caret = this.instance.getPosition();
    if (!caret) return;
    clearTimeout(this.#rest);
    const turn = ++this.#turn;
    const [code, offset, language] = this.#place(caret);
    const chain = chainAt(code, offset, language);
    const call = callAt(code, code.charAt(offset - 1) === ")" ? offset - 1 : offset, language);
    const [ofChain, ofCall] = await Promise.all([this.#ask(chain?.text), this.#ask(call?.callee)]);
    if (turn !== this.#turn) return;
    this.#showing = "request";
    if (ofChain === "busy" || ofCall === "busy") this.#card.showNote(caret, "Help is back when the running cell ends.");
    else if (call && ofCall && !ofChain?.call) {
      const active = activeParameter(ofCall.call?.parameters ?? [], call);
      this.#card.showDocumentation(this.model.getPositionAt(call.start), call.callee, ofCall, active);
    } else if (chain && ofChain)
      this.#card.showDocumentation(this.model.getPositionAt(chain.start), chain.text, ofChain);
    else this.#card.showNote(caret, "No help here. It covers the names that cells have made by running.");
    this.#card.announce();
  }

  #afterRest(position: IPosition | undefined): void {
    clearTimeout(this.#rest);
    if (this.#showing !== "request") this.#rest = setTimeout(() => void this.#hover(position), REST_MS);
  }

  async #hover(position: IPosition | undefined): Promise<void> {
    const chain = position && chainAt(...this.#place(position));
    const turn = ++this.#turn;
    const help = await this.#ask(chain?.text);
    if (turn !== this.#turn) return;
    if (chain && help && help !== "busy") {
      this.#showing = "hover";
      this.#card.showDocumentation(this.model.getPositionAt(chain.start), chain.text, help);
    } else if (this.#showing === "hover") this.#hide();
  }

  /** A context that fails says so when a cell is run. Typing is no time for it. */
  async #ask(expression: string | undefined): ReturnType<HelpSource> {
    return expression ? this.source(expression).catch(() => null) : null;
  }

  #place(position: IPosition): [code: string, offset: number, language: string] {
    return [this.model.getValue(), this.model.getOffsetAt(position), this.model.getLanguageId()];
  }

  #hide(): void {
    this.#turn++;
    clearTimeout(this.#rest);
    this.#showing = undefined;
    this.#card.hide();
  }
}
