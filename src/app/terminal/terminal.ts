import { fetchForCode } from "../contents/for-code.js";
import { plainMessage } from "../notices/plain-words.js";
import { saveEverything } from "../saving/unsaved-work.js";
import { storageName } from "../storage/storage-name.js";
import { complete } from "./completion.js";
import { KEYS, Reader } from "./reader.js";
import { inert, Screen } from "./screen.js";
import { type Place, quote, ShellSession } from "./shell-session.js";

const HISTORY = storageName("sandtab.terminal-history");
const HISTORY_LINES = 500;
const HISTORY_LINE_CHARS = 2000;
const ROOT = "/workspace";

const readHistory = (): string[] => JSON.parse(localStorage.getItem(HISTORY) ?? "[]");

/** As in bash, a line that starts with a space is not kept. */
function remember(command: string): void {
  if (command.startsWith(" ") || command.length > HISTORY_LINE_CHARS) return;
  const lines = [...readHistory().filter((line) => line !== command), command];
  localStorage.setItem(HISTORY, JSON.stringify(lines.slice(-HISTORY_LINES)));
}

/** Reads commands and runs them, for as long as the page lasts. It goes on while it is out of sight. */
export class Terminal {
  readonly screen = new Screen();
  readonly #reader = new Reader(this.screen);
  readonly #session: ShellSession;
  #folder = ROOT;
  /** Ends the command that is being typed or run. */
  #turn = new AbortController();

  constructor(place: Place, folder: string) {
    this.#session = new ShellSession(place);
    this.#session.onLateOutput((text) => this.screen.print(text));
    this.screen.terminal.onData((data) => this.type(data));
    void this.#serve(folder);
  }

  type(data: string): void {
    if (data === KEYS.interrupt) {
      this.#reader.dropKeys();
      this.#turn.abort(KEYS.interrupt);
    } else this.#reader.feed(data);
  }

  async #serve(firstFolder: string): Promise<never> {
    this.screen.print("Starting…\r");
    await this.#say(this.#session.ask(`[ "$PWD" != ${ROOT} ] || cd ${quote(`./${firstFolder}`)}`));
    this.screen.print("\x1b[K");
    for (;;) {
      this.#turn = new AbortController();
      await this.#say(this.#findFolder());
      this.screen.startLine();
      const command = await this.#readCommand();
      if (command?.trim()) await this.#say(this.#run(command));
      if (this.#turn.signal.aborted) this.screen.print("^C");
    }
  }

  async #findFolder(): Promise<void> {
    const { stdout, stderr } = await this.#session.ask("pwd");
    if (stderr) this.screen.print(`${inert(this.#folder)} is gone.\n`);
    this.#folder = stdout.slice(0, -1) || ROOT;
  }

  async #readCommand(): Promise<string | null> {
    const { signal } = this.#turn;
    const helps = {
      history: readHistory(),
      complete: (before: string) => complete(this.#session, before).catch(() => ({ addition: "", choices: [] })),
    };
    const shown = inert(this.#folder.replace(/^\/workspace(?=\/|$)/, "~"));
    let command = await this.#reader.read(`\x1b[36m${shown}\x1b[0m $ `, signal, helps);
    while (command?.trim() && (await this.#session.isUnfinished(command).catch(() => false))) {
      const more = await this.#reader.read("> ", signal, helps);
      command = more === null ? null : `${command}\n${more}`;
    }
    return command;
  }

  async #run(command: string): Promise<void> {
    const { screen } = this;
    const ended = new AbortController();
    const { signal } = this.#turn;
    await this.#say(Promise.resolve(command).then(remember));
    await saveEverything();
    await fetchForCode(this.#session.place.workspace, command, this.#folder.slice(ROOT.length + 1));
    const {
      truncated,
      abortReason,
      recovery,
      conflicts = [],
    } = await this.#session
      .run(command, {
        signal,
        onOutput: ({ text }) => screen.print(text),
        onInput: () => this.#reader.read("", ended.signal),
      })
      .finally(() => ended.abort());
    const notes = [
      truncated && "Some output was left out, as there was too much.",
      (abortReason === "memory" || abortReason === "crash") && "The command crashed or ran out of memory.",
      // The shell has no variables of Python's to lose, but it may have had jobs.
      recovery?.message.includes("commands were ended") && recovery.message,
      ...conflicts.map(({ message }) => message),
    ];
    for (const note of notes) if (note) this.#note(note);
  }

  /** Shows why the work failed, if it did. */
  async #say(work: Promise<unknown>): Promise<void> {
    await work.catch((error) => error === KEYS.interrupt || this.#note(plainMessage(error)));
  }

  #note(text: string): void {
    this.screen.startLine();
    this.screen.print(`\x1b[33m${inert(text)}\x1b[0m\n`);
  }
}
