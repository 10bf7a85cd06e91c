// The shell behind a terminal. It has a context of its own, so that neither a command nor a cell waits for the other.

import type { Context, ContextInfo, ExecOptions, ExecResult } from "sandtab";
import { abortable } from "../../async/signals.js";
import { sha256 } from "../../protocol/digest.js";
import { sandbox } from "../sandbox/sandbox.js";
import { storageName } from "../storage/storage-name.js";

export interface Place {
  workspace: string;
  network: ContextInfo["network"];
}

const DEFINITIONS = "/tmp/.terminal";

export const quote = (text: string): string => `'${text.replaceAll("'", "'\\''")}'`;

/** `exec` keeps the folder and exported variables. A terminal also keeps the rest, functions, aliases and `$?`. */
function inTerminal(command: string, status: number): string {
  return [
    '_own=" $(echo $(compgen -v)) _own _name _status "',
    `shopt -s expand_aliases; [ ! -f ${DEFINITIONS} ] || . ${DEFINITIONS}`,
    `(exit ${status}); eval ${quote(command)}`,
    "{ _status=$?; set +eux; unset IFS; } 2>/dev/null",
    `{ shopt -p; for _name in $(compgen -v); do [[ $_own == *" $_name "* ]] || declare -p $_name; done; declare -f; alias; } >|${DEFINITIONS}`,
    "exit $_status",
  ].join("; ");
}

/** The lowest number that no other tab has. So each tab has a shell to itself, and finds it again after a reload. */
function takeNumber(name: string, number = 1): Promise<number> {
  return new Promise((resolve) =>
    navigator.locks.request(`${name} ${number}`, { ifAvailable: true }, (lock) => {
      resolve(lock ? number : takeNumber(name, number + 1));
      return lock && new Promise(() => {});
    }),
  );
}

export class ShellSession {
  readonly #name: string;
  readonly #number: Promise<number>;
  #contextId: string | undefined;
  #status = 0;

  constructor(readonly place: Place) {
    this.#name = JSON.stringify([storageName("sandtab-terminal"), place.workspace, place.network]);
    this.#number = takeNumber(this.#name);
  }

  /** For what jobs print once their command has ended. */
  onLateOutput(listener: (text: string) => void): void {
    sandbox.on("output", ({ contextId, output }) => {
      if (contextId === this.#contextId && output.output_type === "stream") listener(output.text);
    });
  }

  async run(command: string, options: ExecOptions): Promise<ExecResult> {
    const context = await abortable(this.#connect(), options.signal);
    const result = await context.exec(inTerminal(command, this.#status), options);
    this.#status = result.exitCode;
    return result;
  }

  /** Runs a script of the terminal's own, which leaves `$?` as it is. */
  async ask(script: string): Promise<ExecResult> {
    return (await this.#connect()).exec(script);
  }

  /** Whether the text stops short inside a quotation, a loop or the like. */
  async isUnfinished(text: string): Promise<boolean> {
    if (/(?<!\\)(\\\\)*\\$/.test(text)) return true;
    const { stderr } = await this.ask(`bash -O extglob -n -c ${quote(text)}`);
    return /unexpected (end of file|EOF)|delimited by end-of-file/.test(stderr);
  }

  /** It makes a new context if the last was stopped. */
  async #connect(): Promise<Context> {
    const number = await this.#number;
    const context = await sandbox.createContext({
      ...this.place,
      key: await sha256(new Blob([`${this.#name} ${number}`])),
      name: number > 1 ? `Terminal ${number}` : "Terminal",
      // Someone is there to press Ctrl+C.
      timeoutMs: Number.POSITIVE_INFINITY,
    });
    this.#contextId = context.id;
    return context;
  }
}
