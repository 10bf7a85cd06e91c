import { messageOf } from "../../../src/protocol/errors.js";
import { isFailure, isSystemError, SystemError } from "../errors.js";
import type { Environment, Files, Process, ProcessInfo, Program, Start, Stream } from "../process.js";
import { type Finder, locate, resolve } from "../resolve.js";
import { defaultAction, signals } from "../signals.js";
import { encode } from "../text.js";
import { type Channel, Device, makePipe } from "./channels.js";
import type { Birth, Siblings } from "./host.js";
import { taskFiles, USUAL_UMASK } from "./task-files.js";

/** A new one each time, so that whatever waits for it can be collected. */
const never = () => new Promise<never>(() => {});

/** One process's share of a channel. */
class TaskStream implements Stream {
  readonly kind: Stream["kind"];

  constructor(
    private readonly task: Task,
    readonly channel: Channel,
    private readonly held: Set<TaskStream>,
  ) {
    this.kind = channel.kind;
    channel.hold();
    held.add(this);
  }

  read(): Promise<Uint8Array | null> {
    return this.task.call(async () => {
      const bytes = await this.channel.read();
      // What reached a reader that has ended belongs to the next one.
      if (bytes && this.task.hasEnded) this.channel.unread(bytes);
      return bytes;
    });
  }

  ready(): Promise<void> {
    return this.task.call(() => this.channel.ready());
  }

  unread(bytes: Uint8Array): void {
    this.channel.unread(bytes);
  }

  async write(bytes: Uint8Array): Promise<void> {
    if (bytes.length === 0) return;
    await this.task.call(() =>
      this.channel.write(bytes).catch((error) => {
        if (isSystemError(error, "EPIPE")) this.task.signal(signals.PIPE);
        throw error;
      }),
    );
  }

  remaining(): Promise<number | undefined> {
    return this.task.call(() => this.channel.remaining());
  }

  skip(bytes: number): Promise<void> {
    return this.task.call(() => this.channel.skip(bytes));
  }

  async close(): Promise<void> {
    if (this.held.delete(this)) await this.channel.release();
  }
}

const channelOf = (stream: Stream) => (stream as TaskStream).channel;

/** A process that shares its worker with others. */
export class Task implements Process {
  readonly parentPid: number;
  name: string;
  args: string[];
  readonly env: Environment;
  cwd: string;
  readonly streams = new Map<number, Stream>();
  readonly files: Files;
  readonly handlers = new Map<number, () => void>();
  hasEnded = false;
  #settle: (status: number) => void = () => {};
  readonly ending = new Promise<number>((resolve) => {
    this.#settle = resolve;
  });
  readonly #held = new Set<TaskStream>();
  readonly ignoredSignals: number[];
  umask: number;
  /** The endings of those that it has not waited for, which spare it a call to the system. */
  readonly #children = new Map<number, Promise<number>>();
  #abortion: AbortController | undefined;
  readonly #timers = new Set<() => void>();

  constructor(
    private readonly tasks: Siblings,
    readonly pid: number,
    birth: Birth,
  ) {
    [this.name = "", ...this.args] = birth.argv;
    this.parentPid = birth.parentPid;
    this.env = { ...birth.env };
    this.cwd = birth.cwd;
    this.umask = birth.umask ?? USUAL_UMASK;
    this.ignoredSignals = birth.ignoredSignals;
    this.files = taskFiles(this, tasks.host.files);
    for (const [fd, channel] of birth.channels) this.streams.set(fd, this.adopt(channel));
  }

  get ended(): AbortSignal {
    this.#abortion ??= new AbortController();
    return this.#abortion.signal;
  }

  get stdin(): Stream {
    return this.#standard(0);
  }

  get stdout(): Stream {
    return this.#standard(1);
  }

  get stderr(): Stream {
    return this.#standard(2);
  }

  async run(program: Program): Promise<void> {
    const status = await this.call(() => program(this)).catch((error) => this.#report(error));
    const closed = await Promise.allSettled([...this.#held].filter((it) => it.kind === "file").map((it) => it.close()));
    const failed = closed.find((it) => it.status === "rejected");
    this.#end(failed ? await this.#report(failed.reason) : status & 0xff);
  }

  /** Every call of the process goes through here, which is where it takes turns and where a signal holds it. */
  readonly call = async <T>(start: () => Promise<T>): Promise<T> => {
    if (this.tasks.mustPause()) await this.tasks.pause();
    if (this.hasEnded) return never();
    try {
      return await start();
    } finally {
      if (this.hasEnded) await never();
    }
  };

  adopt(channel: Channel): Stream {
    const stream = new TaskStream(this, channel, this.#held);
    if (this.hasEnded) stream.close().catch(() => {});
    return stream;
  }

  signal(signal: number): void {
    if (this.hasEnded) return;
    const handler = this.handlers.get(signal);
    if (signal === signals.KILL) this.#end(-signal);
    else if (handler) handler();
    else if (!this.ignoredSignals.includes(signal) && defaultAction(signal) === "end") this.#end(-signal);
  }

  async print(text: string): Promise<void> {
    await this.stdout.write(encode(text));
  }

  async warn(message: string): Promise<void> {
    await this.streams.get(2)?.write(encode(`${this.name}: ${message}\n`));
  }

  pipe(): [Stream, Stream] {
    const [read, write] = makePipe();
    return [this.adopt(read), this.adopt(write)];
  }

  streamOf(bytes: Uint8Array): Stream {
    const channel = new Device(() => null, "pipe");
    channel.unread(bytes);
    return this.adopt(channel);
  }

  duplicate(stream: Stream): Stream {
    return this.adopt(channelOf(stream));
  }

  locate(name: string, env = this.env): Promise<string | undefined> {
    return this.call(() => locate(this.finder, name, env));
  }

  spawn(start: Start): Promise<number> {
    const birth = this.#birthOf(start);
    const { host } = this.tasks;
    return this.call(async () => {
      const { family, argv } = await resolve(this.finder, birth.argv, birth.env);
      if (!family) return host.startWorker({ ...birth, argv });
      const program = (await this.call(() => host.load(family)))[argv[0] as string] as Program;
      return this.#startChild({ ...birth, argv }, program);
    });
  }

  fork(start: Start, body: Program): number {
    return this.#startChild(this.#birthOf(start), body);
  }

  wait(pid: number): Promise<number> {
    const child = this.#children.get(pid);
    this.#children.delete(pid);
    return this.call(() => child ?? this.tasks.wait(pid));
  }

  kill(pid: number, signal: number): Promise<void> {
    return this.call(() => this.tasks.kill(pid, signal));
  }

  processes(): Promise<ProcessInfo[]> {
    return this.call(() => this.tasks.host.processes());
  }

  claimDatabase(path: string): Promise<boolean> {
    return this.call(() => this.tasks.host.claimDatabase(path, this.pid));
  }

  releaseDatabase(path: string): void {
    this.tasks.host.releaseDatabase(path, this.pid);
  }

  fetchRelease(spec: string, via: string[]): ReturnType<Process["fetchRelease"]> {
    return this.call(() => this.tasks.host.fetchRelease(spec, via));
  }

  sleep(ms: number): Promise<void> {
    return this.call(
      () =>
        new Promise((wake) => {
          const cancel = this.tasks.host.after(ms, () => {
            this.#timers.delete(cancel);
            wake();
          });
          this.#timers.add(cancel);
        }),
    );
  }

  mustPause(): boolean {
    return this.hasEnded || this.tasks.mustPause();
  }

  pause(): Promise<void> {
    return this.call(() => this.tasks.pause());
  }

  get finder(): Finder {
    const { files } = this;
    return {
      stat: files.stat,
      hasConsoleScript: this.tasks.host.hasConsoleScript,
      async firstBytes(path, length) {
        const stream = await files.open(path, "r");
        const bytes = await stream.read();
        await stream.close();
        return bytes?.subarray(0, length) ?? new Uint8Array();
      },
    };
  }

  #startChild(birth: Birth, program: Program): number {
    if (this.hasEnded) throw new SystemError("ESRCH");
    const pid = this.tasks.start(birth, program);
    this.#children.set(pid, this.tasks.wait(pid));
    return pid;
  }

  #standard(fd: number): Stream {
    const stream = this.streams.get(fd);
    if (!stream) throw new SystemError("EBADF");
    return stream;
  }

  #birthOf({ argv, cwd = this.cwd, env = this.env, streams = this.streams, ignoredSignals = [] }: Start): Birth {
    const channels = new Map([...streams].map(([fd, stream]) => [fd, channelOf(stream)]));
    return {
      argv,
      cwd,
      env,
      channels,
      parentPid: this.pid,
      umask: this.umask,
      ignoredSignals: [...this.ignoredSignals, ...ignoredSignals],
    };
  }

  async #report(error: unknown): Promise<number> {
    const status = isFailure(error) ? error.status : isSystemError(error) ? 1 : 2;
    await (status === 0 ? this.print(`${messageOf(error)}\n`) : this.warn(messageOf(error))).catch(() => {});
    return status;
  }

  #end(status: number): void {
    if (this.hasEnded) return;
    this.hasEnded = true;
    this.#abortion?.abort();
    for (const cancel of this.#timers) cancel();
    for (const stream of this.#held) stream.close().catch(() => {});
    this.#settle(status);
    this.tasks.noteEnd(this.pid, status);
  }
}
