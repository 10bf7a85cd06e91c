import { type GuestTopics, type Message, sizeOf } from "../../src/protocol/channel.js";
import { fromWireError, messageOf } from "../../src/protocol/errors.js";
import type { GuestChange } from "../../src/protocol/file-changes.js";
import type { Answers, GuestRequest, NameChanges, Reply, TaskOutcome } from "../../src/protocol/kernel.js";
import { limits } from "../../src/protocol/limits.js";
import type { Channel } from "./channel.js";
import { DatabaseWriters } from "./database-writers.js";
import type { Outputs } from "./outputs.js";
import { SendAllowance } from "./send-allowance.js";
import type { StopFlag } from "./stop-flag.js";

/** Nothing waits for the last two, so they must not hold the clock. */
const COUNTED: GuestRequest["kind"][] = ["call", "bytecode", "lesson"];
const STOPPED = "The run was stopped";

/** What an engine may ask of the host, and tell it. */
export class HostLink {
  /** The lines supplied with this run and not yet read. Shift them off before asking for "input". */
  stdin: string[] = [];
  /** When false, input past `stdin` is end of file. */
  interactive = false;

  /** Set during a run, until it has been reported. It gives what the run has changed so far. */
  takeRunFiles: (() => GuestChange[]) | undefined;

  readonly #open = new Map<number, { kind: GuestRequest["kind"]; settle(reply: Reply): void }>();
  readonly allowance = new SendAllowance();
  readonly databases = new DatabaseWriters((request) => this.request(request));
  #lastId = 0;
  #isImporting = false;

  constructor(
    private readonly channel: Channel,
    private readonly output: Outputs,
    private readonly stop: StopFlag,
  ) {
    channel.on("answer", ({ requestId, reply }) => this.#settle(requestId, reply));
  }

  /** Waiting for a person or for packages is off the run's clock. Waiting for one of the page's functions is not. */
  async request<R extends GuestRequest>(request: R): Promise<Answers[R["kind"]]> {
    // A prompt that swallows the stop, as the debugger's does, would otherwise ask again.
    if (request.kind === "input" && this.stop.reason) throw new Error(STOPPED);
    const requestId = ++this.#lastId;
    const ask = () =>
      new Promise<Reply>((settle) => {
        this.#open.set(requestId, { kind: request.kind, settle });
        this.#post("request", { requestId, request });
      });
    const reply = await (COUNTED.includes(request.kind) ? ask() : this.stop.uncounted(ask));
    if ("error" in reply) throw fromWireError(reply.error);
    return reply.value as Answers[R["kind"]];
  }

  /** Hands a message to the page's listeners. It throws a RangeError for one that is past the limits. */
  send(message: Message): void {
    if (message.topic.length > limits.nameChars) {
      throw new RangeError(`send: the topic is over the limit of ${limits.nameChars} characters`);
    }
    this.allowance.spend(sizeOf(message));
    this.#post("message", message);
  }

  /** Says which names the cell may bind, before it runs. */
  assigns(names: string[]): void {
    if (names.length > 0) this.channel.post("assigns", names);
  }

  /** Says that the async listeners of one delivery have all finished. */
  finished(names: NameChanges): void {
    this.#post("finished", names);
  }

  /** The host is patient with a worker that is importing a library. */
  setImporting(isImporting: boolean): void {
    if (isImporting !== this.#isImporting) this.channel.post("importing", isImporting);
    this.#isImporting = isImporting;
  }

  /** Reports a stopped run now, with the outcome that it will have once its import has finished. */
  linger(outcome: TaskOutcome): void {
    const files = this.stop.reason && this.takeRunFiles?.();
    if (!files) return;
    this.takeRunFiles = undefined;
    this.endInput();
    this.output.drain();
    this.channel.post("lingering", { ...outcome, files });
    this.channel.flush();
  }

  /** Tells the host to replace this worker. */
  fatal(error: unknown): void {
    this.#post("fatal", messageOf(error));
    this.channel.flush();
  }

  /** Nobody can be asked once a run is over, so the questions that it left open get end of file. */
  endInput(): void {
    this.stdin = [];
    this.interactive = false;
    for (const [requestId, { kind }] of this.#open) if (kind === "input") this.#settle(requestId, { value: null });
  }

  /** Rejects every open request, which frees code that is blocked on one. */
  abandon(): void {
    for (const requestId of this.#open.keys()) this.#settle(requestId, { error: { message: STOPPED } });
  }

  /** What was printed before a message arrives before it. */
  #post<T extends keyof GuestTopics>(topic: T, body: GuestTopics[T]): void {
    this.output.flush();
    this.channel.post(topic, body, this.output.parentRunId);
  }

  #settle(requestId: number, reply: Reply): void {
    this.#open.get(requestId)?.settle(reply);
    this.#open.delete(requestId);
  }
}
