import type { Completion } from "./completion.js";
import { edit, keysIn, type Line } from "./line.js";
import { inert, type Screen } from "./screen.js";

export const KEYS = { interrupt: "\x03", end: "\x04", tab: "\t", up: "\x1b[A", down: "\x1b[B", clear: "\x0c" };
const MOST_CHOICES = 200;

interface Helps {
  history?: string[];
  complete?(before: string): Promise<Completion>;
}

/** Turns keys into lines. Keys that are typed while nobody asks wait for the next question. */
export class Reader {
  readonly #keys: string[] = [];
  #wake: (() => void) | undefined;

  constructor(private readonly screen: Screen) {}

  feed(data: string): void {
    for (const key of keysIn(data)) this.#keys.push(key);
    this.#wake?.();
  }

  dropKeys(): void {
    this.#keys.length = 0;
  }

  /** Gives null at Ctrl+D on an empty line, and once the signal aborts. What was typed by then stays on the screen. */
  async read(prompt: string, signal: AbortSignal, { history = [], complete }: Helps = {}): Promise<string | null> {
    const { screen } = this;
    const drafts = [...history, ""];
    let at = history.length;
    let line: Line = { before: "", after: "" };
    for (;;) {
      screen.showTyped(prompt, line);
      const key = await this.#nextKey(signal);
      const text = line.before + line.after;
      if (key === undefined || key === "\r" || (key === KEYS.end && text === "")) {
        screen.keepTyped(key === "\r" ? "\n" : "");
        return key === "\r" ? text : null;
      }
      if (key === KEYS.up || key === KEYS.down) {
        drafts[at] = text;
        at = Math.max(0, Math.min(history.length, at + (key === KEYS.up ? -1 : 1)));
        line = { before: drafts[at] as string, after: "" };
      } else if (key === KEYS.clear) screen.print("\x1b[H\x1b[2J");
      else if (key === KEYS.tab && complete) {
        const { addition, choices } = await complete(line.before);
        line = { ...line, before: line.before + addition };
        if (!addition && choices.length > 0) screen.keepTyped(`\n${listed(choices)}\n`);
      } else line = edit(line, key);
    }
  }

  async #nextKey(signal: AbortSignal): Promise<string | undefined> {
    while (this.#keys.length === 0 && !signal.aborted) {
      const { promise, resolve } = Promise.withResolvers<void>();
      const wake = () => resolve();
      this.#wake = wake;
      signal.addEventListener("abort", wake);
      await promise;
      signal.removeEventListener("abort", wake);
    }
    return signal.aborted ? undefined : this.#keys.shift();
  }
}

function listed(choices: string[]): string {
  const more = choices.length > MOST_CHOICES ? `  and ${choices.length - MOST_CHOICES} more` : "";
  return inert(choices.slice(0, MOST_CHOICES).join("  ")) + more;
}
