import EventEmitter from "events";
import { coded, wrongType } from "../errors.js";
import { report, supervisor } from "../lent.js";
import { isStandardInput, readLine } from "../stdio.js";

interface Output {
  write(text: string): unknown;
}

interface Options {
  input: AsyncIterable<string | Uint8Array>;
  output?: Output;
  prompt?: string;
}

async function* linesOf(input: Options["input"]): AsyncGenerator<string, undefined> {
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  let unfinished = "";
  let followsReturn = false;
  for await (const chunk of input) {
    const text: string = typeof chunk === "string" ? chunk : decoder.decode(chunk, { stream: true });
    const lines = (followsReturn ? text.replace(/^\n/, "") : text).split(/\r\n?|\n/);
    followsReturn = text.endsWith("\r");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield* lines;
  }
  unfinished += decoder.decode();
  if (unfinished) yield unfinished;
}

/** It takes a line from stdin only when something waits for one, as if a person typed each answer after its question. */
class Interface extends EventEmitter {
  closed = false;
  readonly #output: Output | undefined;
  readonly #nextLine: () => Promise<string | null | undefined>;
  /** Each gets null if the input ends first. */
  readonly #waiting: ((line: string | null) => void)[] = [];
  #prompt: string;
  #shown = "";
  #isPaused = false;
  #isReading = false;

  constructor({ input, output, prompt = "> " }: Options) {
    super();
    if (!input?.[Symbol.asyncIterator]) throw wrongType("input", "a readable stream", input);
    const lines = isStandardInput(input) ? undefined : linesOf(input);
    this.#nextLine = lines ? async () => (await lines.next()).value : () => readLine(this.#shown);
    this.#output = output;
    this.#prompt = prompt;
    this.on("newListener", () => this.#wake());
  }

  question(query: string, ...rest: unknown[]): unknown {
    const callback = rest.at(-1) as (answer: string) => void;
    return this.ask(query, (line) => line !== null && callback(line));
  }

  setPrompt(prompt: string): void {
    this.#prompt = prompt;
  }

  getPrompt(): string {
    return this.#prompt;
  }

  prompt(): void {
    this.#show(this.#prompt);
    this.resume();
  }

  write(text: string): void {
    this.#output?.write(text);
  }

  pause(): this {
    this.#isPaused = true;
    return this;
  }

  resume(): this {
    this.#isPaused = false;
    this.#wake();
    return this;
  }

  close(): void {
    if (this.closed) return;
    this.closed = true;
    for (const answer of this.#waiting.splice(0)) answer(null);
    this.emit("close");
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<string> {
    try {
      for (let line = await this.#take(); line !== null; line = await this.#take()) yield line;
    } finally {
      this.close();
    }
  }

  protected ask(query: string, answer: (line: string | null) => void): void {
    if (this.closed) throw coded("ERR_USE_AFTER_CLOSE", "readline was closed");
    this.#show(query);
    this.#waiting.push(answer);
    this.resume();
  }

  async #take(): Promise<string | null> {
    const line = this.closed ? null : ((await this.#nextLine()) ?? null);
    if (line !== null) this.emit("line", line);
    return line;
  }

  #show(prompt: string): void {
    this.#shown = prompt;
    this.#output?.write(prompt);
  }

  #wake(): void {
    if (this.#isReading) return;
    this.#isReading = true;
    void this.#read().catch((error) => (this.listenerCount("error") > 0 ? this.emit("error", error) : report(error)));
  }

  async #read(): Promise<void> {
    const { owner } = supervisor;
    try {
      // Listeners are added after the interface is made.
      await undefined;
      while (this.#isWanted()) {
        const line = supervisor.resume(owner, await this.#nextLine());
        this.#shown = "";
        if (typeof line !== "string") this.close();
        else if (this.#waiting.length > 0) this.#waiting.shift()?.(line);
        else if (!this.closed) this.emit("line", line);
      }
    } finally {
      this.#isReading = false;
      if (owner.stop) this.#waiting.length = 0;
    }
  }

  #isWanted(): boolean {
    return !this.closed && !this.#isPaused && this.#waiting.length + this.listenerCount("line") > 0;
  }
}

class PromiseInterface extends Interface {
  override question(query: string): Promise<string> {
    return new Promise((resolve, reject) => {
      const ended = () => coded("ERR_USE_AFTER_CLOSE", `The input ended before ${JSON.stringify(query)} was answered`);
      this.ask(query, (line) => (line === null ? reject(ended()) : resolve(line)));
    });
  }
}

function moduleOf(Kind: typeof Interface) {
  const createInterface = (first: Options | Options["input"], output?: Output) =>
    new Kind(first && Symbol.asyncIterator in first ? { input: first, output } : (first ?? {}));
  return { Interface: Kind, createInterface };
}

export default {
  ...moduleOf(Interface),
  promises: moduleOf(PromiseInterface),
  clearLine: (stream: Output) => stream.write("\x1b[2K"),
  cursorTo: (stream: Output, column: number) => stream.write(column > 0 ? `\x1b[${column + 1}G` : "\r"),
};
