import type { Message } from "../../src/protocol/channel.js";
import type { Supervisor } from "./supervisor.js";

export interface Subscription {
  topic: string;
  listener: (data: unknown, buffers: Uint8Array[]) => unknown;
  /** The run that subscribed, which is the parent of what the listener prints. */
  runId: number | undefined;
}

/** The guest's end of `Context.send`. */
export class Listeners {
  /** In the order in which they were added. A checkpoint saves those that it can. */
  readonly subscriptions = new Set<Subscription>();

  constructor(
    private readonly supervisor: Supervisor,
    private readonly onUncaught: (thrown: unknown) => void,
  ) {}

  /** Returns the function that unsubscribes. */
  add(topic: string, listener: Subscription["listener"]): () => void {
    const subscription = { topic, listener, runId: this.supervisor.owner.runId };
    this.subscriptions.add(subscription);
    return () => void this.subscriptions.delete(subscription);
  }

  /** Calls each listener of the topic, and resolves when the async ones have finished too. It never rejects. */
  async notify({ topic, json, buffers }: Message): Promise<void> {
    const { supervisor } = this;
    const calls = [...this.subscriptions].map(async ({ topic: wanted, listener, runId }) => {
      if (wanted !== topic || supervisor.halting) return;
      // Each call has an owner of its own, so that stopping it leaves the subscribing run's timers alone.
      supervisor.enter({ runId });
      await listener(JSON.parse(json), [...buffers]);
    });
    await Promise.all(calls.map((call) => call.catch(this.onUncaught)));
  }
}
