import {
  type Call,
  type CallName,
  type Handle,
  type News,
  type Notice,
  type ResultOf,
  type System,
  type SystemCalls,
  SystemError,
} from "./calls.js";

/** These come in floods, so they are batched. Any other call may be what another process is waiting for. */
const BATCHED: CallName[] = ["write", "editFile"];
const BATCH_MS = 5;

/** A child's way to the system, over its worker's messages. Calls arrive in the order in which they were made. */
export class Link implements System {
  onNews: (news: News) => void = () => {};
  /** Gives the calls that must go ahead of a batch. */
  prelude: () => Call[] = () => [];

  readonly #open = new Map<number, { resolve(value: never): void; reject(error: Error): void }>();
  readonly #lent = new Map<Handle, (bytes: Uint8Array) => void>();
  #batch: Call[] = [];
  #sentAt = -Infinity;
  #lastId = 0;

  /** Tells the system that this worker is running, and gives what it is to do. */
  static connect<Launch>(): Promise<[Link, Launch]> {
    postMessage([]);
    return new Promise((resolve) => {
      addEventListener("message", ({ data }) => resolve([new Link(), data]), { once: true });
    });
  }

  private constructor() {
    addEventListener("message", ({ data }) => this.#receive(data));
  }

  ask<Name extends CallName>(name: Name, ...args: Parameters<SystemCalls[Name]>): Promise<ResultOf<Name>> {
    return new Promise((resolve, reject) => {
      this.#open.set(++this.#lastId, { resolve, reject });
      this.#batch.push({ id: this.#lastId, name, args });
      this.#flush();
    });
  }

  tell<Name extends CallName>(name: Name, ...args: Parameters<SystemCalls[Name]>): void {
    if (this.#batch.push({ name, args }) === 1) queueMicrotask(() => this.#flush());
    if (BATCHED.includes(name)) this.flushIfDue(performance.now());
    else this.#flush();
  }

  lend(handle: Handle, write: (bytes: Uint8Array) => void): void {
    this.#lent.set(handle, write);
    this.tell("lend", handle);
  }

  /** Busy code calls this, since it keeps the batch from going by itself. */
  flushIfDue(time: number): void {
    if (time - this.#sentAt >= BATCH_MS) this.#flush();
  }

  #flush(): void {
    if (this.#batch.length === 0) return;
    postMessage(this.prelude().concat(this.#batch));
    this.#batch = [];
    this.#sentAt = performance.now();
  }

  #receive(notice: Notice): void {
    if ("lent" in notice) {
      this.#lent.get(notice.lent)?.(notice.bytes);
      return;
    }
    const { id, value, error, news } = notice;
    if (news) this.onNews(news);
    if (error) this.#open.get(id)?.reject(new SystemError(error.code, error.message));
    else this.#open.get(id)?.resolve(value as never);
    this.#open.delete(id);
  }
}
