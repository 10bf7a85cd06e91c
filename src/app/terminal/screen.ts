import { FitAddon } from "@xterm/addon-fit";
import { type IMarker, Terminal } from "@xterm/xterm";
import "@xterm/xterm/css/xterm.css";
import { Queue } from "../../async/queue.js";
import type { Line } from "./line.js";

const HYPERLINK = 8;
/** Takes back whatever colours and modes a program left on, the mouse's included. */
const RESET = "\x1b[!p\x1b[?1047l\x1b[?1000l";

/** Text for the screen in which no character can act on it. */
export const inert = (text: string): string => text.replace(/[^\P{Cc}\n\t]/gu, "?");

/** What a terminal shows: output, and after it the line that is being typed. */
export class Screen {
  readonly element = document.createElement("div");
  readonly terminal = new Terminal({
    convertEol: true,
    fontFamily: '"JetBrains Mono Variable", ui-monospace, monospace',
    fontSize: 13,
    scrollback: 5000,
    screenReaderMode: true,
    minimumContrastRatio: 4.5,
    theme: { background: "#161614", foreground: "#e9e5dc" },
  });
  readonly #fitter = new FitAddon();
  readonly #writes = new Queue();
  #typed: { prompt: string; line: Line } | undefined;
  /** Where the drawn line starts. */
  #anchor: { marker: IMarker; column: number } | undefined;

  constructor() {
    this.terminal.loadAddon(this.#fitter);
    // A link's text would hide an address that guest code chose.
    this.terminal.parser.registerOscHandler(HYPERLINK, () => true);
    new ResizeObserver(() => this.element.isConnected && this.#fitter.fit()).observe(this.element);
  }

  showIn(parent: HTMLElement): void {
    parent.replaceChildren(this.element);
    if (this.terminal.element) return;
    this.terminal.open(this.element);
    this.#takeTextWithoutKeys();
  }

  /** Dictation and a phone's accents and emoji come with no key, and xterm.js drops them when it serves screen readers. */
  #takeTextWithoutKeys(): void {
    let isKeyDown = false;
    const { element } = this;
    for (const type of ["keydown", "keyup", "focusout"]) {
      element.addEventListener(type, () => (isKeyDown = type === "keydown"), true);
    }
    element.addEventListener("input", (event) => {
      const { inputType, data } = event as InputEvent;
      if (inputType === "insertText" && data && !isKeyDown) this.terminal.input(data);
    });
  }

  print(text: string): void {
    this.#change(() => text);
  }

  /** Goes to the start of a clean line. */
  startLine(): void {
    this.#change(() => RESET + (this.terminal.buffer.active.cursorX > 0 ? "\n" : ""));
  }

  showTyped(prompt: string, line: Line): void {
    this.#typed = { prompt, line };
    this.#change(() => "");
  }

  /** The line becomes part of the output. */
  keepTyped(ending: string): void {
    const { prompt = "", line } = this.#typed ?? {};
    this.#typed = undefined;
    this.print(prompt + inert(`${line?.before ?? ""}${line?.after ?? ""}`) + ending);
  }

  /** Takes the typed line away, writes, and draws it again unless another change is waiting. */
  #change(text: () => string): void {
    void this.#writes.add(async () => {
      if (this.#anchor) await this.#write(`${this.#toAnchor()}\x1b[J`);
      this.#anchor?.marker.dispose();
      this.#anchor = undefined;
      await this.#write(text());
      if (this.#typed && this.#writes.size === 1) await this.#draw(this.#typed.prompt, this.#typed.line);
    });
  }

  async #draw(prompt: string, { before, after }: Line): Promise<void> {
    const marker = this.terminal.registerMarker();
    this.#anchor = marker && { marker, column: this.terminal.buffer.active.cursorX };
    await this.#write(prompt + inert(before + after));
    // Writing the first part again leaves the cursor after it, however wide its letters are and wherever it wraps.
    if (after) await this.#write(this.#toAnchor() + prompt + inert(before));
  }

  #toAnchor(): string {
    const row = Math.max(0, (this.#anchor?.marker.line ?? 0) - this.terminal.buffer.active.baseY);
    return `\x1b[${row + 1};${(this.#anchor?.column ?? 0) + 1}H`;
  }

  async #write(text: string): Promise<void> {
    if (text) await new Promise<void>((resolve) => this.terminal.write(text, resolve));
  }
}
