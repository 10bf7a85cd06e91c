// What a program sees of the system. Text here, in arguments, variables and paths alike, is as `decode` in text.ts gives it.

import type { ReleaseAnswer } from "../../src/protocol/npm.js";
import type { FileInfo, OpenMode } from "./files.js";

/** Gives its exit status. It may also throw a `Failure` or a `SystemError`, which is printed under its name. */
export type Program = (process: Process) => Promise<number>;

/** An open file, one end of a pipe, or a device. Whoever shares it shares its position. */
export interface Stream {
  readonly kind: "file" | "pipe" | "device";
  /** Gives at least one byte, or null at the end. Nobody changes the bytes afterwards. */
  read(): Promise<Uint8Array | null>;
  /** Resolves once `read` would not wait. It takes nothing, so it can be raced against a timeout. */
  ready(): Promise<void>;
  /** Gives back the end of what was read, for the next reader. */
  unread(bytes: Uint8Array): void;
  /** Waits while the reader is behind. The caller must not change the bytes afterwards. */
  write(bytes: Uint8Array): Promise<void>;
  /** For a file, how many bytes are left to read. Other streams give undefined. */
  remaining(): Promise<number | undefined>;
  /** Moves a file's position by so many bytes, forth or back. */
  skip(bytes: number): Promise<void>;
  /** Gives up this holder's share. It rejects if an earlier write failed. A process's streams close when it ends. */
  close(): Promise<void>;
}

/**
 * The files, by paths that start from the process's folder. A failure is a `SystemError`. `open` and `stat` also know
 * /dev/null, /dev/zero, /dev/urandom, /dev/stdin, /dev/stdout, /dev/stderr and /dev/fd/N.
 */
export interface Files {
  open(path: string, mode: OpenMode): Promise<Stream>;
  stat(path: string): Promise<FileInfo>;
  /** As `stat`, but it describes a link and not its target. */
  lstat(path: string): Promise<FileInfo>;
  /** A folder's entries in the order of their names, each as `lstat` describes it. */
  list(path: string): Promise<[name: string, info: FileInfo][]>;
  makeFolder(path: string): Promise<void>;
  /** Removes a file, a link or an empty folder. */
  remove(path: string): Promise<void>;
  rename(path: string, to: string): Promise<void>;
  symlink(target: string, path: string): Promise<void>;
  readlink(path: string): Promise<string>;
  realpath(path: string): Promise<string>;
  chmod(path: string, mode: number): Promise<void>;
  truncate(path: string, size: number): Promise<void>;
  /** Sets the time of the last change, in milliseconds. */
  touch(path: string, mtime: number): Promise<void>;
}

export type Environment = Record<string, string>;

/** What a child starts with. Whatever is left out is as its parent has it. It gets its own share of each stream. */
export interface Start {
  argv: string[];
  cwd?: string;
  env?: Environment;
  streams?: ReadonlyMap<number, Stream>;
  /** Signals that do nothing to it or to its children, beside those that its parent ignores. */
  ignoredSignals?: number[];
}

export interface ProcessInfo {
  pid: number;
  parentPid: number;
  argv: string[];
  /** In milliseconds since 1970. */
  startedAt: number;
}

/** A command that a shell left running in the background. */
export interface Job {
  number: number;
  pid: number;
  command: string;
}

/** What lasts from one call of `Context.exec` to the next. */
export interface ShellSession {
  cwd: string;
  env: Environment;
  jobs: Job[];
}

/**
 * Processes take turns in one worker. Once a signal has ended a process, none of its calls ever returns, so a program
 * needs no code for that. A write to a pipe that nobody reads ends it so, with SIGPIPE, unless it ignores that signal.
 */
export interface Process {
  readonly pid: number;
  readonly parentPid: number;
  /** The program's name, without a folder. */
  readonly name: string;
  readonly args: string[];
  readonly env: Environment;
  /** An absolute path. A shell changes it. */
  cwd: string;
  /** The permissions that its new files lack. A shell changes it, and children inherit it. */
  umask: number;
  /** The signals that it was started to ignore. A shell may not trap them. */
  readonly ignoredSignals: readonly number[];
  /** By descriptor. A shell changes them, and `stdin`, `stdout`, `stderr` and /dev/fd follow. */
  readonly streams: Map<number, Stream>;
  readonly stdin: Stream;
  readonly stdout: Stream;
  readonly stderr: Stream;
  readonly files: Files;
  /** A signal in this map does not end the process: its handler is called. SIGKILL cannot be handled. */
  readonly handlers: Map<number, () => void>;

  /** For work that is not one of these calls, such as a download, and so would outlast the process. */
  readonly ended: AbortSignal;

  print(text: string): Promise<void>;
  /** Writes "name: message" as a line of standard error. */
  warn(message: string): Promise<void>;

  pipe(): [read: Stream, write: Stream];
  /** A stream to read that holds these bytes. */
  streamOf(bytes: Uint8Array): Stream;
  /** Another share of a stream, which is closed by itself. */
  duplicate(stream: Stream): Stream;

  /** The path of the program that `spawn` would start for this name, such as /usr/bin/ls. */
  locate(name: string, env?: Environment): Promise<string | undefined>;
  /** Starts a program and gives its pid. It fails with ENOENT, EACCES or ENOEXEC, and a message that can be shown. */
  spawn(start: Start): Promise<number>;
  /** Runs a function as a child process, as for a subshell. `argv` is what `ps` shows. */
  fork(start: Start, body: Program): number;
  /** Gives the status of any process of the context once it has ended: minus the signal, if one ended it. */
  wait(pid: number): Promise<number>;
  /** A signal that ends a process ends its descendants too. Signal 0 only asks. It fails with ESRCH. */
  kill(pid: number, signal: number): Promise<void>;
  processes(): Promise<ProcessInfo[]>;

  /**
   * Asks to be the one writer of the SQLite database at this real path, which brings the file up to date. It gives false
   * while another has it. A claim ends with its process.
   */
  claimDatabase(path: string): Promise<boolean>;
  releaseDatabase(path: string): void;

  /** Asks the page for an npm package. src/protocol/npm.ts says what `via` is. */
  fetchRelease(spec: string, via: string[]): Promise<ReleaseAnswer>;

  sleep(ms: number): Promise<void>;
  /** A loop that neither reads nor writes must check this every so many rounds, and then await `pause`. */
  mustPause(): boolean;
  /** Lets other processes, timers and signals have a turn. */
  pause(): Promise<void>;
}
