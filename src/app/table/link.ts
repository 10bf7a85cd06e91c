import type { Context } from "sandtab";
import { type Answer, answers, type Request, replySchema, TOPIC } from "./protocol.js";

/** From another tab, a reply can come a moment after the news that the request was delivered. */
const GRACE_MS = 3000;

/** The table must be opened again. */
export class TableClosed extends Error {}

/** One viewer's requests to a context. */
export class TableLink {
  readonly #viewer = crypto.randomUUID();

  constructor(private readonly context: Context) {}

  async ask<R extends Request>(request: R): Promise<Answer<R["kind"]>> {
    const reply = replySchema.safeParse(await this.#exchange(request)).data;
    if (reply?.closed) throw new TableClosed();
    if (reply?.error) throw new Error(reply.error.slice(0, 1000));
    const answer = answers[request.kind].safeParse(reply?.value);
    if (!answer.success) throw new Error("The context's answer is not a table.");
    return answer.data as Answer<R["kind"]>;
  }

  #exchange(request: Request): Promise<unknown> {
    const id = crypto.randomUUID();
    let unsubscribe: () => void;
    return new Promise((resolve, reject) => {
      unsubscribe = this.context.on(TOPIC, (reply) => (reply as { id?: unknown } | null)?.id === id && resolve(reply));
      const giveUp = () => reject(new Error("The context did not answer."));
      this.context
        .send(TOPIC, { ...request, id, viewer: this.#viewer })
        .then(() => setTimeout(giveUp, GRACE_MS), reject);
    }).finally(() => unsubscribe());
  }
}
