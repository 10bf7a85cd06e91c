import type { Environment } from "../api/environment.js";
import { Queue } from "../async/queue.js";
import { ignore, onAbort } from "../async/signals.js";
import { abandonedRun, unstartedRun } from "../context/results.js";
import { hasCode, SandboxError } from "../protocol/errors.js";
import type { Exchange } from "../protocol/link.js";
import { Peers } from "../tabs/peers.js";
import type { Command, CommandResult, Question, RunHooks } from "./commands.js";
import { Ownership } from "./ownership.js";

/** This tab's calls to one context. */
interface Lane {
  queue: Queue;
  /** Of the runs in the queue, oldest first. */
  runs: Set<AbortController>;
}

interface Forwarded {
  id: string;
  command: Command;
}

/** Takes commands, in call order, to whichever tab owns their context. */
export class Router {
  readonly ownership: Ownership;
  readonly #peers: Peers;
  readonly #lanes = new Map<string, Lane>();

  constructor(private readonly env: Environment) {
    this.ownership = new Ownership(env, (id) => this.#lanes.has(id));
    this.#peers = new Peers(env.tabId, env.bus, env.locks, (request, exchange) =>
      this.#serve(request as Forwarded, exchange),
    );
  }

  async send<C extends Command>(id: string, command: C, hooks: RunHooks = {}): Promise<CommandResult<C>> {
    const lane = this.#lanes.get(id) ?? { queue: new Queue(), runs: new Set() };
    this.#lanes.set(id, lane);
    try {
      return (await this.#order(lane, command, hooks, (hooks) =>
        this.#deliver(id, command, hooks),
      )) as CommandResult<C>;
    } finally {
      if (lane.queue.size === 0 && this.#lanes.get(id) === lane) {
        this.#lanes.delete(id);
        this.env.slots.rebalance();
      }
    }
  }

  async close(save: boolean): Promise<void> {
    await this.ownership.close(save);
    this.#peers.close();
  }

  async #order(
    { queue, runs }: Lane,
    command: Command,
    hooks: RunHooks,
    deliver: (hooks: RunHooks) => Promise<unknown>,
  ): Promise<unknown> {
    switch (command.type) {
      case "stop":
        return deliver(hooks);
      case "interrupt": {
        // If the owner has no run under way, the current one is still on its way there.
        const [next] = runs;
        if (!(await deliver(hooks))) next?.abort();
        return;
      }
      case "restart": {
        for (const run of runs) run.abort();
        const restarted = deliver(hooks);
        void queue.add(() => restarted.catch(ignore));
        return restarted;
      }
      case "run": {
        const controller = new AbortController();
        const { signal } = controller;
        const unsubscribe = onAbort(hooks.signal, () => controller.abort());
        runs.add(controller);
        try {
          return await queue.add(() => deliver({ ...hooks, signal }), signal);
        } catch (error) {
          if (signal.aborted && error === signal.reason) return unstartedRun();
          throw error;
        } finally {
          runs.delete(controller);
          unsubscribe();
        }
      }
      default:
        return queue.add(() => deliver(hooks));
    }
  }

  /** Tries again whenever the owner changes, except with a run that it had begun: that is never replayed. */
  async #deliver(id: string, command: Command, hooks: RunHooks): Promise<unknown> {
    for (;;) {
      this.env.closing.throwIfAborted();
      const owner = this.ownership.owned.get(id) ?? (await this.ownership.locate(id));
      if (typeof owner !== "string") {
        if (this.ownership.owned.get(id) === owner) return owner.handle(command, hooks);
        continue;
      }
      let executionCount: number | undefined;
      const exchange: Exchange = {
        signal: hooks.signal,
        note: (output) => hooks.onOutput?.(output as never),
        ask(asked) {
          const question = asked as Question | { kind: "begin"; executionCount: number };
          if (question.kind !== "begin") return hooks.ask?.(question);
          executionCount = question.executionCount;
          return undefined;
        },
      };
      try {
        return await this.#peers.link(owner).call({ id, command } satisfies Forwarded, exchange);
      } catch (error) {
        if (!hasCode(error, "SANDBOX_CLOSED")) throw error;
        if (executionCount !== undefined) return abandonedRun(executionCount, this.env.closing.aborted);
      }
    }
  }

  async #serve({ id, command }: Forwarded, { signal, note, ask }: Required<Exchange>): Promise<unknown> {
    const context = this.ownership.owned.get(id);
    if (!context) throw new SandboxError("SANDBOX_CLOSED", "This tab no longer owns the context");
    const begin = (executionCount: number) => ask({ kind: "begin", executionCount }) as Promise<void>;
    const result = await context.handle(command, { signal, onOutput: note, ask: ask as RunHooks["ask"], begin });
    // The other tab knows the context only from the store.
    await context.flush();
    return result;
  }
}
