import { Readable, Writable } from "readable-stream";
import type { Handle } from "../../system/calls.js";
import { isSystemError } from "../../system/errors.js";
import { newHandle } from "../../system/streams.js";
import { aborted, coded } from "../errors.js";
import { beforeEffect, guest, loop, supervisor } from "../lent.js";
import { Buffer } from "../modules/buffer.js";
import EventEmitter from "../modules/events.js";
import { endingOf, spawnError } from "./endings.js";
import { launcher, withStreams } from "./launcher.js";
import { DEFAULT_MAX_BUFFER, decoded, type Options, type Request, readRequest, readSignal } from "./options.js";

const READ_BYTES = 2 ** 16;

export class ChildProcess extends EventEmitter {
  pid: number | undefined;
  stdin: Writable | null = null;
  stdout: Readable | null = null;
  stderr: Readable | null = null;
  exitCode: number | null = null;
  signalCode: string | null = null;
  killed = false;
  readonly spawnfile: string;
  readonly spawnargs: string[];
  readonly #system = launcher.system;
  #hasEnded = false;
  readonly #owner = supervisor.owner;
  readonly #scope = supervisor.scope;
  /** A run with `untilIdle` lasts as long as its children do. */
  #release: (() => void) | undefined;

  constructor(request: Request) {
    super();
    beforeEffect();
    const { command, options } = request;
    [this.spawnfile = ""] = this.spawnargs = command.argv;
    const { pid, started } = withStreams(
      request,
      (fd) => this.#pipe(fd),
      (stdio) => launcher.spawn({ ...command, stdio }),
    );
    this.pid = pid;
    this.ref();
    this.#limit(options);
    void this.#follow(started);
  }

  get stdio(): unknown[] {
    return [this.stdin, this.stdout, this.stderr];
  }

  kill(signal?: string | number): boolean {
    const [number, { pid }] = [readSignal(signal), this];
    if (pid === undefined || this.#hasEnded) return false;
    try {
      this.#system.tell("kill", pid, number);
    } catch (error) {
      if (isSystemError(error, "ESRCH")) return false;
      throw error;
    }
    this.killed ||= number !== 0;
    return true;
  }

  ref(): void {
    this.#release ??= this.#owner.looseEnds?.hold();
  }

  unref(): void {
    this.#release?.();
    this.#release = undefined;
  }

  #pipe(fd: number): Handle {
    const direct = this.#system;
    const [read, write] = [newHandle(), newHandle()];
    direct.tell("pipe", read, write, false);
    const mine = fd === 0 ? write : read;
    const destroy = (error: Error | null, done: (error: Error | null) => void) => {
      direct.tell("close", mine);
      done(error);
    };
    if (fd === 0) {
      const send = async (bytes: Uint8Array) => {
        direct.tell("write", mine, new Uint8Array(bytes));
        await direct.ask("drain", mine);
      };
      this.stdin = new Writable({
        write: (bytes, _, done) =>
          void send(bytes).then(
            () => this.#call(done),
            () => this.#call(done, coded("EPIPE", "write EPIPE")),
          ),
        destroy,
      });
      return read;
    }
    const receive = async () => {
      const bytes = await direct.ask("read", mine, READ_BYTES, null);
      this.#call(() => stream.push(bytes?.length ? Buffer.from(bytes.buffer) : null));
    };
    // A read fails only once the stream has been destroyed.
    const stream: Readable = new Readable({ read: () => void receive().catch(() => {}), destroy });
    this[fd === 1 ? "stdout" : "stderr"] = stream;
    return write;
  }

  #limit({ timeout, killSignal, signal }: Options): void {
    const timer = timeout ? guest.setTimeout(() => this.kill(killSignal), timeout) : undefined;
    const abort = () => this.kill(killSignal) && this.emit("error", aborted(signal));
    if (signal?.aborted) queueMicrotask(() => this.#call(abort));
    signal?.addEventListener("abort", abort);
    this.once("close", () => {
      guest.clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    });
  }

  async #follow(started: Promise<number>): Promise<void> {
    const outputs = [this.stdout, this.stderr].filter((it) => it !== null);
    const closed = outputs.map((stream) => new Promise((resolve) => stream.once("close", resolve)));
    try {
      this.pid = await started;
      this.#call(() => this.emit("spawn"));
      const status = await this.#system.ask("wait", this.pid, null);
      this.#hasEnded = true;
      [this.exitCode, this.signalCode] = endingOf(status as number);
      this.#call(() => this.emit("exit", this.exitCode, this.signalCode));
    } catch (error) {
      [this.pid, this.exitCode] = [undefined, -2];
      this.#call(() => this.emit("error", spawnError(error, "spawn", this.spawnargs)));
    }
    this.stdin?.destroy();
    // As in Node, output that nobody reads does not keep "close" from coming.
    for (const stream of outputs)
      if (stream.readableFlowing === null && !stream.listenerCount("readable")) stream.resume();
    await Promise.all(closed);
    this.#call(() => {
      this.unref();
      this.emit("close", this.exitCode, this.signalCode);
    });
  }

  #call<Args extends unknown[]>(callback: (...args: Args) => unknown, ...args: Args): void {
    supervisor.enter(this.#owner, this.#scope);
    loop.afterIo(() => callback(...args));
  }
}

type Callback = (error: Error | null, stdout: Buffer | string, stderr: Buffer | string) => void;

export function execFile(file: unknown, ...rest: unknown[]): ChildProcess {
  const callback = rest.find((it) => typeof it === "function") as Callback | undefined;
  const request = readRequest(file, ...rest.filter((it) => it !== callback));
  const { encoding = "utf8", maxBuffer = DEFAULT_MAX_BUFFER, killSignal, shell } = request.options;
  const child = new ChildProcess({ ...request, stdio: ["pipe", "pipe", "pipe"] });
  let failure: Error | undefined;

  const [stdout, stderr] = (["stdout", "stderr"] as const).map((name) => {
    const chunks: Buffer[] = [];
    let size = 0;
    if (encoding && encoding !== "buffer") child[name]?.setEncoding(encoding);
    child[name]?.on("data", (chunk) => {
      if (size > maxBuffer) return;
      chunks.push(Buffer.from(chunk, encoding as never));
      size += (chunks.at(-1) as Buffer).length;
      if (size <= maxBuffer) return;
      failure ??= coded("ERR_CHILD_PROCESS_STDIO_MAXBUFFER", `${name} maxBuffer length exceeded`, RangeError);
      child.kill(killSignal);
    });
    return () => decoded(Buffer.concat(chunks).subarray(0, maxBuffer), encoding);
  }) as [() => Buffer | string, () => Buffer | string];

  child.on("error", (error) => {
    failure ??= error;
  });
  child.on("close", (code, signal) => {
    const cmd = shell ? child.spawnargs.at(-1) : child.spawnargs.join(" ");
    if (code !== 0) {
      failure ??= Object.assign(new Error(`Command failed: ${cmd}\n${stderr()}`), {
        code,
        killed: child.killed,
        signal,
      });
    }
    callback?.(failure ? Object.assign(failure, { cmd }) : null, stdout(), stderr());
  });
  return child;
}

export function exec(command: unknown, second?: unknown, third?: unknown): ChildProcess {
  const [options, callback] = typeof second === "function" ? [{}, second] : [second as Options, third];
  return execFile(command, { ...options, shell: options?.shell || true }, callback);
}

for (const start of [exec, execFile] as ((...args: unknown[]) => ChildProcess)[]) {
  function promisified(...args: unknown[]) {
    let child: ChildProcess | undefined;
    const finished = new Promise((resolve, reject) => {
      const callback: Callback = (error, stdout, stderr) =>
        error ? reject(Object.assign(error, { stdout, stderr })) : resolve({ stdout, stderr });
      child = start(...args, callback);
    });
    return Object.assign(finished, { child });
  }
  Object.defineProperty(start, Symbol.for("nodejs.util.promisify.custom"), { value: promisified });
}
