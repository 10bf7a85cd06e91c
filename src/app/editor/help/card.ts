import { editor, type IPosition } from "monaco-editor/editor";
import type { Help } from "sandtab";
import "./card.css";

const { ABOVE, BELOW } = editor.ContentWidgetPositionPreference;
/** A brief signature shows this many parameters on each side of the one being typed. */
const NEIGHBOURS = 4;

function element(tag: string, ...children: (Node | string)[]): HTMLElement {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** The box that help appears in. What a guest says stays text. */
export class Card implements editor.IContentWidget {
  readonly allowEditorOverflow = true;
  /** The editor keeps the focus while the card is scrolled. */
  readonly suppressMouseDown = true;
  readonly #node = Object.assign(element("div"), { className: "help-card", role: "tooltip" });
  #position: IPosition | undefined;

  constructor(private readonly instance: editor.ICodeEditor) {
    instance.addContentWidget(this);
    // Monaco would take the wheel for itself.
    this.#node.addEventListener("wheel", (event) => event.stopPropagation(), { passive: true });
  }

  getId = () => "sandtab.help";
  getDomNode = () => this.#node;
  getPosition = () => (this.#position ? { position: this.#position, preference: [ABOVE, BELOW] } : null);

  /** The signature alone, round the parameter at `active`. */
  showSignature(at: IPosition, name: string, help: Help, active: number): void {
    this.#show(at, true, heading(name, help, active, NEIGHBOURS));
  }

  showDocumentation(at: IPosition, name: string, help: Help, active = -1): void {
    this.#show(
      at,
      false,
      heading(name, help, active, Infinity),
      help.documentation && element("pre", help.documentation),
    );
  }

  showNote(at: IPosition, text: string): void {
    this.#show(at, true, text);
  }

  /** Has a screen reader say what is shown. */
  announce(): void {
    const voice = Object.assign(element("div"), { className: "help-voice", role: "status" });
    const text = this.#node.textContent;
    this.#node.append(voice);
    requestAnimationFrame(() => voice.append(text));
  }

  hide(): void {
    if (!this.#position) return;
    this.#position = undefined;
    this.#node.replaceChildren();
    this.instance.layoutContentWidget(this);
  }

  #show(at: IPosition, isBrief: boolean, ...content: (Node | string)[]): void {
    this.#position = at;
    this.#node.classList.toggle("brief", isBrief);
    this.#node.replaceChildren(element("div", ...content));
    this.instance.layoutContentWidget(this);
  }
}

function heading(name: string, { type, call }: Help, active: number, neighbours: number): HTMLElement {
  if (!call) return element("code", `${name}: ${type}`);
  const from = Math.max(0, active - neighbours);
  const to = from + 2 * neighbours + 1;
  const shown = call.parameters.map((it, at) => (at === active ? element("mark", it) : it)).slice(from, to);
  const parts = [...(from > 0 ? ["…"] : []), ...shown, ...(to < call.parameters.length ? ["…"] : [])];
  const list = parts.flatMap((it, at) => (at > 0 ? [", ", it] : [it]));
  return element("code", `${name}(`, ...list, call.returns ? `) -> ${call.returns}` : ")");
}
