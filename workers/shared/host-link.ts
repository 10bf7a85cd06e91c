import { fromWireError } from "../../src/protocol/errors.js";
import type { Answers, GuestMessage, GuestRequest, Reply } from "../../src/protocol/kernel.js";
import type { OutputBuffer } from "./output-buffer.js";
import type { StopFlag } from "./stop-flag.js";

/** What the worker may ask of the host. */
export class HostLink {
  /** The lines supplied with this run and not yet read. Shift them off before asking for "input". */
  stdin: string[] = [];
  /** When false, input past `stdin` is end of file. */
  interactive = false;

  readonly #pending = new Map<number, (reply: Reply) => void>();
  #lastId = 0;

  constructor(
    private readonly post: (message: GuestMessage) => void,
    private readonly output: OutputBuffer,
    private readonly stop: StopFlag,
  ) {}

  /** Waiting for a person or for packages is off the run's clock; waiting for a host function is not. */
  async request<R extends GuestRequest>(request: R): Promise<Answers[R["kind"]]> {
    const requestId = ++this.#lastId;
    const ask = () =>
      new Promise<Reply>((resolve) => {
        this.#pending.set(requestId, resolve);
        this.output.flush();
        this.post({ type: "request", requestId, request });
      });
    const reply = await (request.kind === "call" ? ask() : this.stop.uncounted(ask));
    if ("error" in reply) throw fromWireError(reply.error);
    return reply.value as Answers[R["kind"]];
  }

  answer(requestId: number, reply: Reply): void {
    this.#pending.get(requestId)?.(reply);
    this.#pending.delete(requestId);
  }

  /** Rejects every request under way, which frees code that is blocked on one. */
  abandon(): void {
    for (const requestId of this.#pending.keys()) this.answer(requestId, { error: { message: "The run was stopped" } });
  }

  /** Tells the host to replace this worker. */
  fatal(error: unknown): void {
    this.output.flush();
    this.post({ type: "fatal", message: error instanceof Error ? error.message : `${error}` });
  }
}
