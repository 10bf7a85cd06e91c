import type { LooseEnds } from "../javascript/loose-ends.js";
import type { Child } from "../javascript/modules/parts.js";
import { coded, wrongType } from "../node/errors.js";
import { fileCalls } from "../node/fs/open-files.js";
import { inspection, loop, output, supervisor } from "../node/lent.js";
import { process } from "../node/lifetime.js";
import { stderr } from "../node/stdio.js";
import { downloads } from "../node/ticks.js";
import { block } from "../shared/waiting.js";
import type { Connection } from "./connection.js";
import type { StandardStreams } from "./standard-streams.js";

/** Node's statuses for a handler of uncaught errors that threw, and for a top-level `await` that never ends. */
const [HANDLER_FAILED, UNSETTLED] = [7, 13];
const NAP_MS = 100;
const EXCERPT_CHARS = 200;

/** How a process goes on while it has work, and how it ends. */
export class Life {
  /** Called when nothing is left to do. It gives true if it has made more work. */
  onIdle: () => boolean = () => false;
  /** If set, it takes what a callback throws and no listener hears, and the process goes on. */
  onStray: ((thrown: unknown) => void) | undefined;
  readonly #ends: LooseEnds;
  #isExiting = false;

  constructor(
    private readonly child: Child,
    private readonly connection: Connection,
    private readonly streams: StandardStreams,
  ) {
    this.#ends = supervisor.owner.looseEnds as LooseEnds;
    child.onUncaught((thrown, promise) => (promise ? this.#onRejection(thrown, promise) : this.#onStray(thrown)));
  }

  /** Keeps the process until the function that this gives is called, which must be once. */
  hold(): () => void {
    return this.#ends.hold();
  }

  async live(main: Promise<unknown>): Promise<never> {
    let isSettled = false;
    void main
      .catch((error) => this.#onThrow(error))
      .then(() => {
        isSettled = true;
      });
    for (;;) {
      await this.#idle();
      if (this.onIdle()) continue;
      this.#guarded(() => process.emit("beforeExit", Number(process.exitCode ?? 0)));
      await supervisor.finish();
      // As in Node, ticks and promises do not bring the loop back.
      if (this.#ends.isHeld) continue;
      if (!isSettled) stderr.write("Warning: Detected unsettled top-level await\n");
      return this.exit(process.exitCode ?? (isSettled ? 0 : UNSETTLED));
    }
  }

  /** The thread stands still until the system ends it, so no `catch` or `finally` runs. */
  readonly exit = (code?: number | string | null): never => {
    if (!Number.isInteger(Number(code ?? 0))) throw wrongType("code", "of type number", code);
    if (code !== undefined && code !== null) process.exitCode = code;
    if (!this.#isExiting) {
      this.#isExiting = true;
      this.#guarded(() => process.emit("exit", Number(process.exitCode ?? 0)));
    }
    return this.halt(() => this.connection.link.tell("exit", Number(process.exitCode ?? 0) & 0xff));
  };

  /** `end` asks the system to end the process. */
  halt(end: () => void): never {
    output.flush();
    this.streams.flush();
    end();
    for (;;) block(NAP_MS);
  }

  get #isBusy(): boolean {
    return this.#ends.isHeld || loop.owes(supervisor.owner) || downloads.size > 0;
  }

  async #idle(): Promise<void> {
    do {
      await Promise.all(downloads);
      await this.#ends.finish(() => supervisor.finish());
      await supervisor.finish();
      // Callbacks of I/O are held back during a `finish`.
      if (loop.owes(supervisor.owner)) await new Promise<void>((resolve) => loop.afterIo(resolve));
    } while (this.#isBusy);
    await supervisor.finish();
    if (this.#isBusy) await this.#idle();
  }

  #guarded(work: () => void): void {
    try {
      work();
    } catch (error) {
      this.#onThrow(error);
    }
  }

  #onRejection(reason: unknown, promise: Promise<unknown>): void {
    if (process.listenerCount("unhandledRejection") > 0)
      this.#guarded(() => process.emit("unhandledRejection", reason, promise));
    else {
      const message = `A promise was rejected with the reason ${inspection.inspect(reason)}, and nothing handled that`;
      this.#onStray(reason instanceof Error ? reason : coded("ERR_UNHANDLED_REJECTION", message), "unhandledRejection");
    }
  }

  #onStray(thrown: unknown, origin?: string): void {
    if (this.onStray && process.listenerCount("uncaughtException") === 0) this.onStray(thrown);
    else this.#onThrow(thrown, origin);
  }

  #onThrow(thrown: unknown, origin = "uncaughtException"): void {
    try {
      process.emit("uncaughtExceptionMonitor", thrown, origin);
      if (process.emit("uncaughtException", thrown, origin)) return;
    } catch (error) {
      this.#isExiting = true;
      this.#die(error, HANDLER_FAILED);
    }
    this.#die(thrown, 1);
  }

  #die(thrown: unknown, status: number): never {
    output.flush();
    const { traceback } = this.child.describeError(thrown);
    const excerpt = Object(thrown).name === "SyntaxError" && traceback.endsWith("^") ? "" : excerptFor(traceback);
    stderr.write(`${excerpt}${traceback}\n\nNode.js ${process.version}\n`);
    return this.exit(status);
  }
}

/** The line of the trace's first frame, with a caret under the place. */
function excerptFor(traceback: string): string {
  const [, path, line, column] = /^ +at (?:.*? \()?(\/.*):(\d+):(\d+)\)?(?: \{)?$/m.exec(traceback) ?? [];
  try {
    const text = (fileCalls.readFile(path, "utf8") as string).split(/\r?\n/)[Number(line) - 1];
    if (text === undefined || text.length > EXCERPT_CHARS) return "";
    return `${path}:${line}\n${text}\n${text.slice(0, Number(column) - 1).replace(/[^\t]/g, " ")}^\n\n`;
  } catch {
    return "";
  }
}
