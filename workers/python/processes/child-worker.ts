import { type Call, type News, type Notice, type SystemCalls, SystemError } from "../../system/calls.js";
import { describeFailure } from "./file-calls.js";

/** A worker with this name is a child process. */
export const CHILD_NAME = "sandtab-child";

interface Server {
  calls(): SystemCalls;
  afterCalls(): void;
  news(): News | undefined;
}

/** The system's end of one child: it carries out the child's calls in order, and replies. */
export class ChildWorker {
  #hasEnded = false;
  #onRunning = () => {};

  constructor(
    private readonly worker: Worker,
    private readonly server: Server,
  ) {}

  /** Resolves once the worker runs. Until then it needs this thread, and would stand still if its parent were busy. */
  start(launch: object): Promise<void> {
    const calls = this.server.calls();
    this.worker.onmessage = ({ data }: MessageEvent<Call[]>) => {
      this.#onRunning();
      for (const call of data) if (!this.#hasEnded) void this.#carryOut(calls, call);
      this.server.afterCalls();
    };
    this.worker.postMessage(launch);
    return new Promise((resolve, reject) => {
      this.#onRunning = resolve;
      this.worker.onerror = (event) => {
        event.preventDefault();
        reject(new SystemError("EAGAIN", "The browser could not start a worker for the process"));
      };
    });
  }

  notify(notice: Notice): void {
    if (!this.#hasEnded) this.worker.postMessage(notice);
  }

  terminate(): void {
    this.#hasEnded = true;
    this.worker.terminate();
    this.#onRunning();
  }

  async #carryOut(calls: SystemCalls, { id, name, args }: Call): Promise<void> {
    let outcome: object;
    try {
      outcome = { value: await Reflect.apply(calls[name], calls, args) };
    } catch (error) {
      outcome = { error: describeFailure(error) };
    }
    if (id !== undefined) this.notify({ id, ...outcome, news: this.server.news() });
  }
}
