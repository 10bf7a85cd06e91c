import type { Call, CallName, Handle, News, Notice, Order, ResultOf, System, SystemCalls } from "./calls.js";
import { SystemError } from "./errors.js";

/** These come in floods, so they are batched. Any other call may be what another process is waiting for. */
const BATCHED: CallName[] = ["write", "writeFile", "editFile", "enter", "leave"];
const BATCH_MS = 5;

/** A child's way to the system, over its worker's messages. Calls arrive in the order in which they were made. */
export class Link implements System {
  onOrder: (order: Order) => void = () => {};
  /** Calls back once the code that is making calls has come to a wait. */
  whenWaiting = (callback: () => void): void => queueMicrotask(callback);
  /** Gives the calls that must go ahead of a batch. */
  prelude: () => Call[] = () => [];

  readonly #open = new Map<number, { resolve(value: never): void; reject(error: Error): void }>();
  readonly #lent = new Map<Handle, (bytes: Uint8Array) => void>();
  /** A Node process has no such global. */
  readonly #post: (calls: Call[]) => void = postMessage.bind(globalThis);
  readonly #earlyNews: News[] = [];
  #onNews = (news: News): void => void this.#earlyNews.push(news);
  #batch: Call[] = [];
  #sentAt = -Infinity;
  #lastId = 0;

  /** Tells the system that this worker is running. */
  constructor() {
    this.#post([]);
  }

  /** For a worker that is sent something ahead of notices. */
  receiveLaunch<Launch>(): Promise<Launch> {
    return new Promise((resolve) => {
      const receive = ({ data }: MessageEvent<Launch>) => {
        this.listen();
        resolve(data);
      };
      addEventListener("message", receive, { once: true });
    });
  }

  /** Each piece of news is sent only once, so the listener first gets what came while the child was starting. */
  followNews(listener: (news: News) => void): void {
    this.#onNews = listener;
    for (const news of this.#earlyNews.splice(0)) listener(news);
  }

  listen(): void {
    addEventListener("message", ({ data }: MessageEvent<Notice[]>) => {
      for (const notice of data) this.#receive(notice);
    });
  }

  ask<Name extends CallName>(name: Name, ...args: Parameters<SystemCalls[Name]>): Promise<ResultOf<Name>> {
    return new Promise((resolve, reject) => {
      this.#open.set(++this.#lastId, { resolve, reject });
      this.#send({ id: this.#lastId, name, args });
    });
  }

  tell<Name extends CallName>(name: Name, ...args: Parameters<SystemCalls[Name]>): void {
    this.#send({ name, args });
  }

  lend(handle: Handle, write: (bytes: Uint8Array) => void): void {
    this.#lent.set(handle, write);
    this.tell("lend", handle);
  }

  /** Busy code calls this, since it keeps the batch from going by itself. */
  flushIfDue(time: number): void {
    if (time - this.#sentAt >= BATCH_MS) this.#flush();
  }

  #send(call: Call): void {
    this.#batch.push(call);
    if (BATCHED.includes(call.name)) this.flushIfDue(performance.now());
    else this.#flush();
    if (this.#batch.length === 1) this.whenWaiting(() => this.#flush());
  }

  #flush(): void {
    if (this.#batch.length === 0) return;
    this.#post(this.prelude().concat(this.#batch));
    this.#batch = [];
    this.#sentAt = performance.now();
  }

  #receive(notice: Notice): void {
    if ("lent" in notice) {
      this.#lent.get(notice.lent)?.(notice.bytes);
      if (notice.bytes.length === 0) this.#lent.delete(notice.lent);
    } else if ("id" in notice) this.#settle(notice);
    else this.onOrder(notice);
  }

  #settle(notice: Extract<Notice, { id: number }>): void {
    const { id, value, error, news } = notice;
    if (news) this.#onNews(news);
    if (error) this.#open.get(id)?.reject(new SystemError(error.code, error.message));
    else this.#open.get(id)?.resolve(value as never);
    this.#open.delete(id);
  }
}
