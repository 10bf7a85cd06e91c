import { ignore } from "../../async/signals.js";
import type { Context } from "../../protocol/api.js";
import { DRAWING_TOPIC, type Drawing } from "../../protocol/drawings.js";
import { h } from "../dom.js";
import { styled } from "../styled.js";
import { say } from "../words.js";
import css from "./drawing.css?inline";
import { labelled, namesOf } from "./keys.js";
import { Picture } from "./picture.js";

/** Shows a turtle's drawing, and sends it keys and clicks. A button for each key serves a phone. */
export class DrawingView {
  readonly #picture = new Picture();
  readonly #paper = h("div", { className: "sandtab-paper" }, this.#picture.element);
  readonly #buttons = h("div", { className: "sandtab-keys" });
  readonly element = styled("sandtab-drawing", css, this.#paper, this.#buttons);
  readonly #heldKeys = new Set<string>();
  #drawing!: Drawing;
  #controls = "";
  #hasTakenFocus = false;
  #heldButton = 0;
  #isSendingDrag = false;

  constructor(private readonly context: Context | undefined) {
    const paper = this.#paper;
    paper.onkeydown = paper.onkeyup = (event) => this.#onKey(event);
    paper.onblur = () => {
      for (const key of this.#heldKeys) this.#send({ kind: "release", names: namesOf(key) });
      this.#heldKeys.clear();
    };
    paper.onpointerdown = paper.onpointermove = paper.onpointerup = (event) => this.#onPointer(event);
    paper.oncontextmenu = () => !this.#drawing.takesClicks;
  }

  /** Only a drawing that `isFresh`, and so not one from a file, may take the keyboard. */
  show(drawing: Drawing, isFresh: boolean): void {
    if (drawing.svg !== this.#drawing?.svg) this.#picture.show(drawing.svg);
    this.#drawing = this.context ? drawing : { ...drawing, keys: [], takesClicks: false, canStop: false };
    const { title, keys, takesClicks, canStop, wantsFocus } = this.#drawing;
    const controls = JSON.stringify([title, keys, takesClicks, canStop]);
    if (controls !== this.#controls) this.#showControls();
    this.#controls = controls;
    if (!isFresh || !wantsFocus || keys.length === 0 || this.#hasTakenFocus) return;
    this.#hasTakenFocus = true;
    requestAnimationFrame(() => this.#paper.focus());
  }

  #showControls(): void {
    const { title, keys, takesClicks, canStop } = this.#drawing;
    const paper = this.#paper;
    paper.role = keys.length > 0 ? "application" : "img";
    paper.ariaLabel = title || say("Turtle drawing");
    // One that has had the focus stays able to hold it.
    if (keys.length > 0 || paper.hasAttribute("tabindex")) paper.tabIndex = keys.length > 0 ? 0 : -1;
    paper.classList.toggle("sandtab-clickable", takesClicks);
    const buttons = labelled(keys).map(([name, label]) => this.#keyButton(name, label));
    const stop = () => {
      this.#send({ kind: "stop" });
      this.#buttons.replaceChildren();
    };
    if (canStop) buttons.push(h("button", { type: "button", onclick: stop }, say("Stop the drawing")));
    this.#buttons.replaceChildren(...buttons);
  }

  #keyButton(name: string, label: string): HTMLButtonElement {
    const send = (kind: string) => this.#send({ kind, names: [name] });
    // The keyboard has the keys themselves.
    const button = h("button", { type: "button", tabIndex: -1, ariaLabel: name || null }, label || say("Any key"));
    button.onpointerdown = ({ pointerId }) => {
      button.setPointerCapture(pointerId);
      send("press");
    };
    button.onlostpointercapture = () => send("release");
    button.onmousedown = () => false;
    // A screen reader clicks with no pointer.
    button.onclick = ({ detail }) => detail === 0 && ["press", "release"].forEach(send);
    return button;
  }

  #onKey(event: KeyboardEvent): void {
    const { key, type, ctrlKey, metaKey, altKey } = event;
    const names = namesOf(key);
    const isBound = [...names, ""].some((name) => this.#drawing.keys.includes(name));
    if (!isBound || key === "Tab" || (key !== "Control" && (ctrlKey || metaKey || altKey))) return;
    event.preventDefault();
    event.stopPropagation();
    // The key that started the program may come up here.
    if (type === "keydown") this.#heldKeys.add(key);
    else if (!this.#heldKeys.delete(key)) return;
    this.#send({ kind: type === "keydown" ? "press" : "release", names });
  }

  #onPointer({ type, button, pointerId, clientX, clientY }: PointerEvent): void {
    if (!this.#drawing.takesClicks) return;
    if (type === "pointerdown") {
      this.#heldButton = button + 1;
      this.#paper.setPointerCapture(pointerId);
    }
    if (!this.#heldButton) return;
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.#picture.element.getScreenCTM()?.inverse());
    const place = { x: Math.round(x), y: Math.round(y), button: this.#heldButton };
    if (type !== "pointermove") this.#send({ kind: type === "pointerdown" ? "down" : "up", ...place });
    else if (!this.#isSendingDrag) {
      this.#isSendingDrag = true;
      this.#send({ kind: "drag", ...place })?.then(() => (this.#isSendingDrag = false));
    }
    if (type === "pointerup") this.#heldButton = 0;
  }

  /** A context that has ended has nobody left to tell. */
  #send(event: object): Promise<void> | undefined {
    return this.context?.send(DRAWING_TOPIC, { ...event, id: this.#drawing.id }).catch(ignore);
  }
}
