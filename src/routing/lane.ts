import { Queue } from "../async/queue.js";
import { abortable, ignore, onAbort } from "../async/signals.js";
import { unstartedRun } from "../context/results.js";
import { sizeOf } from "../protocol/channel.js";
import { SandboxError } from "../protocol/errors.js";
import { limits } from "../protocol/limits.js";
import type { Command } from "./commands.js";

/** Takes a command to its context's owner. */
type Deliver = (command: Command, signal?: AbortSignal) => Promise<unknown>;

/** Keeps this tab's commands to one context in call order, whichever tabs come to own it meanwhile. */
export class Lane {
  readonly #commands = new Queue();
  /** Messages have a queue of their own, so that they reach a run which is waiting for them. */
  readonly #messages = new Queue();
  #messageBytes = 0;
  /** One for each run in the queue, oldest first. */
  readonly #runs = new Set<AbortController>();

  get isEmpty(): boolean {
    return this.#commands.size + this.#messages.size === 0;
  }

  async add(command: Command, signal: AbortSignal | undefined, deliver: Deliver): Promise<unknown> {
    switch (command.type) {
      case "stop":
        return deliver(command);
      case "interrupt": {
        // If the owner has no run under way, the current one is still on its way there.
        const [next] = this.#runs;
        if (!(await deliver(command))) next?.abort();
        return;
      }
      case "restart": {
        for (const run of this.#runs) run.abort();
        const restarted = deliver(command);
        void this.#commands.add(() => restarted.catch(ignore));
        return restarted;
      }
      case "run":
        return this.#run(command, signal, deliver);
      case "send":
        return this.#send(command, deliver);
      default:
        return this.#inTurn(() => deliver(command));
    }
  }

  async #run(command: Command & { type: "run" }, given: AbortSignal | undefined, deliver: Deliver): Promise<unknown> {
    const controller = new AbortController();
    const { signal } = controller;
    const unsubscribe = onAbort(given, () => controller.abort());
    const waits = this.#runs.size > 0;
    this.#runs.add(controller);
    try {
      return await this.#inTurn(() => {
        const placeInQueue = this.#runs.size > 1 ? "middle" : "last";
        return deliver(waits ? { ...command, placeInQueue } : command, signal);
      }, signal);
    } catch (error) {
      if (signal.aborted && error === signal.reason) return unstartedRun();
      throw error;
    } finally {
      this.#runs.delete(controller);
      unsubscribe();
    }
  }

  async #send(command: Command & { type: "send" }, deliver: Deliver): Promise<unknown> {
    const { count, bytes } = limits.messageBurst;
    const size = sizeOf(command.message);
    if (this.#messages.size >= count || this.#messageBytes + size > bytes) {
      const limit = `${count} messages or ${bytes / 2 ** 20} MB`;
      throw new SandboxError("LIMIT_EXCEEDED", `send: at most ${limit} may be waiting. Await the earlier ones.`);
    }
    this.#messageBytes += size;
    try {
      return await this.#messages.add(() => deliver(command));
    } finally {
      this.#messageBytes -= size;
    }
  }

  /** A command also waits for the messages that were sent before it. */
  #inTurn(job: () => Promise<unknown>, signal?: AbortSignal): Promise<unknown> {
    const earlier = this.#messages.size > 0 ? this.#messages.drained() : undefined;
    return this.#commands.add(earlier ? () => abortable(earlier, signal).then(job) : job, signal);
  }
}
