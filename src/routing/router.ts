import { abortable, ignore } from "../async/signals.js";
import type { Caller, RunReport } from "../context/caller.js";
import { abandonedRun, collectorFor } from "../context/results.js";
import type { Network } from "../isolation/network.js";
import { hasCode, OwnershipLost, SandboxError } from "../protocol/errors.js";
import type { Question } from "../protocol/kernel.js";
import type { Exchange } from "../protocol/link.js";
import type { Output } from "../protocol/outputs.js";
import type { RunEvent } from "../protocol/run-event.js";
import { type Peers, TabSilent } from "../tabs/peers.js";
import { audit } from "./audit.js";
import { type Command, type CommandResult, dispatch } from "./commands.js";
import { Lane } from "./lane.js";
import type { Ownership } from "./ownership.js";

/** How long an owner holds up its context for a caller that does not confirm its command, as a frozen tab will not. */
const CONFIRM_MS = 4000;

/** What an owner answers when that has happened. Nothing has run, so the caller sends the command again. */
const NOT_BEGUN = "not begun";

/** A command on its way to another tab. */
interface Forwarded {
  id: string;
  command: Command;
  maxNetwork: Network;
}

/** What an owner asks the tab that sent it a command. */
type Asked = Question | { kind: "begin"; executionCount: number };

export type Callbacks = Pick<Caller, "signal" | "onStart" | "onOutput" | "ask">;

/** Takes commands, in call order, to whichever tab owns their context. */
export class Router {
  /** Called when this tab has no more commands for some context. */
  onIdle: (() => void) | undefined;
  onRun: ((event: RunEvent) => void) | undefined;
  readonly #lanes = new Map<string, Lane>();

  constructor(
    private readonly ownership: Ownership,
    private readonly peers: Peers,
    private readonly maxNetwork: Network,
    private readonly closing: AbortSignal,
  ) {
    peers.serve = (request, exchange) => this.#serve(request as Forwarded, exchange);
  }

  hasCommandsFor(id: string): boolean {
    return this.#lanes.has(id);
  }

  async send<C extends Command>(id: string, command: C, callbacks: Callbacks = {}): Promise<CommandResult<C>> {
    const lane = this.#lanes.get(id) ?? new Lane();
    this.#lanes.set(id, lane);
    const deliver = (ordered: Command, signal?: AbortSignal) =>
      this.#deliver(id, ordered, { ...callbacks, signal, maxNetwork: this.maxNetwork });
    try {
      const done = lane.add(command, callbacks.signal, deliver);
      if (command.type === "run" && this.onRun) audit(id, command, done as Promise<RunReport>, this.onRun);
      return (await done) as CommandResult<C>;
    } finally {
      if (lane.isEmpty && this.#lanes.get(id) === lane) {
        this.#lanes.delete(id);
        this.onIdle?.();
      }
    }
  }

  /** Tries again whenever the owner changes. A run or a message that an owner had begun is never sent again. */
  async #deliver(id: string, command: Command, caller: Caller, wasSilent = false): Promise<unknown> {
    const { ownership } = this;
    for (;;) {
      this.closing.throwIfAborted();
      const owner = ownership.owned.get(id) ?? (await ownership.locate(id, wasSilent));
      try {
        if (typeof owner === "string") {
          const result = await this.#forward(owner, id, command, caller);
          if (result !== NOT_BEGUN) return result;
        } else if (ownership.owned.get(id) === owner) return await dispatch(owner, command, caller);
      } catch (error) {
        const ownerIsGone =
          typeof owner === "string" ? hasCode(error, "SANDBOX_CLOSED") : error instanceof OwnershipLost;
        if (!ownerIsGone) throw error;
        wasSilent = error instanceof TabSilent;
      }
    }
  }

  async #forward(tab: string, id: string, command: Command, caller: Caller): Promise<unknown> {
    const { signal, maxNetwork } = caller;
    signal?.throwIfAborted();
    let begunAs: number | undefined;
    const ask = (asked: Asked) => {
      if (asked.kind !== "begin") return caller.ask?.(asked);
      signal?.throwIfAborted();
      begunAs = asked.executionCount;
      return undefined;
    };
    const collector = command.type === "run" ? collectorFor(command) : undefined;
    const note = (it: number | Output) => {
      if (typeof it === "number") return caller.onStart?.(it);
      collector?.add(it);
      caller.onOutput?.(it);
    };
    const exchange = { signal, note, ask } as Exchange;
    try {
      return await this.peers.call(tab, { id, command, maxNetwork } satisfies Forwarded, exchange);
    } catch (error) {
      if (begunAs === undefined || !hasCode(error, "SANDBOX_CLOSED")) throw error;
      // The work is about to be reported as lost, so the silent owner must not be able to finish it at its thaw.
      if (error instanceof TabSilent)
        await this.#deliver(id, { type: "checkpoint" }, { maxNetwork }, true).catch(ignore);
      if (collector) return abandonedRun(begunAs, this.closing.aborted, collector);
      this.closing.throwIfAborted();
      const doubt =
        command.type === "undo" ? "the run may not be undone" : "its listeners may not have had the message";
      throw new SandboxError("CONTEXT_CREATION_FAILED", `The tab that has this context closed or froze, so ${doubt}`);
    }
  }

  async #serve(forwarded: Forwarded, { signal, note, ask }: Required<Exchange>): Promise<unknown> {
    const { id, command, maxNetwork } = forwarded;
    const context = this.ownership.owned.get(id);
    if (!context) throw new OwnershipLost();
    let isUnconfirmed = false;
    const begin = async (executionCount: number) => {
      const patience = AbortSignal.timeout(CONFIRM_MS);
      try {
        await abortable(ask({ kind: "begin", executionCount } satisfies Asked) as Promise<void>, patience);
      } finally {
        isUnconfirmed = patience.aborted;
      }
    };
    const caller = { maxNetwork, signal, onStart: note, onOutput: note, ask: ask as Caller["ask"], begin };
    const result = await dispatch(context, command, caller).catch((error) => {
      if (!isUnconfirmed) throw error;
    });
    if (isUnconfirmed) return NOT_BEGUN;
    // The other tab knows the context only from the store. A message changes nothing there that it could ask for.
    if (command.type !== "send") await context.flush();
    return result;
  }
}
