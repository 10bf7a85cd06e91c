// Commands for callers that cannot wait for another worker. The same programs run in this one, on a loop of their own.

import { FAMILIES, type Family } from "../programs/catalog.js";
import type { Command } from "../system/calls.js";
import { SystemError } from "../system/errors.js";
import type { OperatingSystem } from "../system/operating-system.js";
import { signals } from "../system/signals.js";
import type { serveInline } from "../system/tasks/inline.js";
import { DrivenLoop } from "./driven-loop.js";

/** These are large, so they are downloaded only for a cell that names them. */
const ON_MENTION: Family[] = ["jq", "pdf", "sqlite"];
const ALWAYS = (Object.keys(FAMILIES) as Family[]).filter((it) => !["network", "npm", ...ON_MENTION].includes(it));

export interface Waiting {
  /** Throws to give up, which ends the command. */
  heed(): void;
  /** Whether there is nothing left to wait for but the command's own end. */
  isQuiet(): boolean;
}

export class Synchronous {
  isPrepared = false;
  readonly #loop = new DrivenLoop();
  readonly #exports = new Map<string, unknown>();

  /** `evaluate` gives a script's exports, with this `Promise` in place of the standard one. */
  constructor(
    private readonly system: OperatingSystem,
    private readonly evaluate: (script: string, promise: unknown) => unknown,
  ) {}

  /** A download that fails is left for the command that needs it to report. */
  async prepare(source = ""): Promise<void> {
    const mentioned = ON_MENTION.filter((family) => FAMILIES[family].some((name) => source.includes(name)));
    await Promise.allSettled(["inline", ...ALWAYS, ...mentioned].map((name) => this.system.script(name)));
    this.isPrepared = true;
  }

  /** `wait` gives the status, as the system's call of that name does. */
  start(command: Command): { pid: number; wait(waiting: Waiting): number } {
    const { system } = this;
    const { after, nextTurn } = this.#loop;
    const inline = this.#now<{ serveInline: typeof serveInline }>("inline");
    if (!inline) throw new SystemError("EAGAIN", "The shell is not downloaded yet. Use exec or spawn, and await it");
    const familyNow = (family: Family) => this.#now<never>(family);
    let failure: Error | undefined;
    const onUnstartable = (error: Error) => {
      failure = error;
    };
    const setting = { after, nextTurn, familyNow, onUnstartable };
    const pid = system.spawnHere(command, (calls) => inline.serveInline(calls, setting));
    const wait = (waiting: Waiting) => {
      const status = this.#wait(pid, waiting);
      if (failure) throw failure;
      return status;
    };
    return { pid, wait };
  }

  readonly after = this.#loop.after;

  #wait(pid: number, { heed, isQuiet }: Waiting): number {
    const { table } = this.system;
    try {
      if (this.#loop.turnUntil(() => !table.find(pid) && isQuiet(), heed)) return table.statusOf(pid) as number;
      throw new SystemError("EDEADLK", "The command waits for another worker. Use exec or spawn, and await it");
    } finally {
      if (table.find(pid)) table.kill(pid, signals.KILL);
    }
  }

  #now<Exports>(name: string): Exports | undefined {
    if (!this.#exports.has(name)) {
      const script = this.system.script(name);
      if (typeof script !== "string") return void script.catch(() => {});
      this.#exports.set(name, this.evaluate(script, this.#loop.Promise));
    }
    return this.#exports.get(name) as Exports;
  }
}
