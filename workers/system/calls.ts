// A context's own worker acts as the operating system of its processes, which run in workers nested in it. It keeps the
// files, pipes, semaphores and the table of processes. These are the calls that those workers make to it.

import type { FileData } from "../../src/protocol/file-data.js";
import type { Answer, GuestRequest } from "../../src/protocol/kernel.js";
import type { Wheel } from "../../src/protocol/packages.js";
import type { FileCalls } from "./files.js";
import type { Environment, Job, ProcessInfo, ShellSession } from "./process.js";

/** Names one end of a pipe, or a file that was lent to a child. Whoever makes it chooses the name. */
export type Handle = string;

/** /dev/null, which is always open. Some programs act otherwise when their input is an empty pipe. */
export const NULL_HANDLE: Handle = "null";

/** Standard input, output and error. */
export type StandardHandles = [Handle, Handle, Handle];

/** A call gives its result at once if it can, so that the context's own Python need not wait for the event loop. */
export type Soon<T> = T | Promise<T>;

/** In milliseconds. null waits for ever. */
export type Timeout = number | null;

export interface Command {
  argv: string[];
  cwd: string;
  env: Environment;
  stdio: StandardHandles;
  /** Given by a worker that has several processes. Otherwise the caller is the parent. */
  parentPid?: number;
  ignoredSignals?: number[];
  /** One of those that were set aside for the caller. */
  pid?: number;
}

/** A command for a shell's worker. With `jobs` it is a call of `Context.exec`, whose script is its last argument. */
export interface Launch extends Command {
  pid: number;
  /** Its further processes take this pid, and then every `PID_STEP`th. */
  nextPid: number;
  jobs?: Job[];
}

/** Each worker has its own remainder, so that it can name its processes without asking. */
export const PID_STEP = 32;

/** A copy of a Python process, with the pipes that it had open and the memory that it shares. */
export interface Fork {
  image: Blob;
  /** The key under which the copy finds what it is to run. */
  body: number;
  wheels: Wheel[];
  descriptors: [fd: number, handle: Handle][];
  shared: Region[];
}

export type Region = [address: number, length: number];
export type Patch = [address: number, bytes: Uint8Array];

/** Every call describes the semaphore, so one that nobody holds or waits for needs no entry. */
export interface Semaphore {
  name: string;
  initial: number;
  most: number;
}

/** What a child did to its copy of the files. Paths are absolute. */
export type FileEdit = { path: string } & (
  | { type: "make"; mode: number }
  | { type: "link"; target: string }
  | { type: "remove" }
  | { type: "rename"; to: string }
  | { type: "write"; position: number; append: boolean; bytes: Uint8Array }
  | { type: "set"; attributes: { size?: number; mtime?: number; mode?: number } }
);

/** A file as it now stands. Without a mode it is gone. Its first `from` bytes are as the receiver has them. */
export interface FileState {
  path: string;
  mode?: number;
  mtime?: number;
  link?: string;
  from?: number;
  data?: FileData;
}

/** A command that is waited for. A stream that is null is a pipe, to `input` or into the reply. */
export interface RunToEnd {
  command: Omit<Command, "stdio">;
  stdio: (Handle | null)[];
  input: Uint8Array;
  maxBuffer: number;
  timeout?: number;
  killSignal: number;
}

export type BlockedCall = { run: RunToEnd } | { read: Handle; toEnd: boolean } | { drain: Handle };

export interface SystemCalls extends FileCalls {
  /** The first end reads what the second writes. With `duplex` it also goes the other way. */
  pipe(first: Handle, second: Handle, duplex: boolean): void;
  /** Makes a handle whose writes come back to the caller, which has the file that they are meant for. */
  lend(handle: Handle): void;
  /** Gives no bytes at the end of the file, and null when the time is up. */
  read(handle: Handle, length: number, timeout: Timeout): Soon<Uint8Array | null>;
  /** It never waits. A writer calls `drain` now and then instead. */
  write(handle: Handle, bytes: Uint8Array): void;
  /** Waits until the pipe has room. It fails if nobody will read it. */
  drain(handle: Handle): Soon<true>;
  /** Waits until a reader is waiting for the pipe, so that a writer need take no input that nobody asks for. */
  wanted(handle: Handle): Soon<boolean>;
  /** Gives those that can be read, and those that can be written. */
  poll(reads: Handle[], writes: Handle[], timeout: Timeout): Soon<[Handle[], Handle[]] | null>;
  close(handle: Handle): void;

  /** An address is a name at which `offer` leaves an end of a pipe for `accept` to take. */
  listen(address: string, isOpen: boolean): void;
  offer(address: string, handle: Handle): void;
  accept(address: string): Soon<Handle>;

  acquire(semaphore: Semaphore, timeout: Timeout): Soon<true | null>;
  release(semaphore: Semaphore): void;
  count(semaphore: Semaphore): number;

  hasConsoleScript(name: string): Soon<boolean>;
  /** Both give the child's pid once its worker is running. */
  spawn(command: Command): Promise<number>;
  fork(fork: Fork): Promise<number>;
  /** Gives the exit code, which is minus the signal for a process that was killed. */
  wait(pid: number, timeout: Timeout): Soon<number | null>;
  kill(pid: number, signal: number): void;
  exit(code: number): void;
  processes(): ProcessInfo[];

  /** A shell's worker says which processes it starts and ends, and when it has nothing left to do. */
  enter(pid: number, parentPid: number, argv: string[]): void;
  leave(pid: number, status: number, session?: ShellSession): void;
  rest(): void;
  /** It answers each signal with this, which shows that it is not stuck. */
  acknowledge(): void;
  /** Gives the script of a family of programs. */
  program(family: string): Soon<string>;

  /** A Node process says which signals it handles. */
  trap(signals: number[]): void;
  /** It is answered by mailbox, with all but the first `newsHeard` news of files again. */
  answerBlocked(call: BlockedCall, newsHeard: number): Promise<void>;

  editFile(edit: FileEdit): void;
  patchMemory(patches: Patch[]): void;
  /** Asks to be the one writer of a SQLite database, and does not wait. A worker with several processes says for which. */
  claimDatabase(path: string, pid?: number): Promise<boolean>;
  releaseDatabase(path: string, pid?: number): void;
  /** Asks the page, as the context itself would. */
  request(request: GuestRequest): Promise<Answer>;
}

export type CallName = keyof SystemCalls;
export type ResultOf<Name extends CallName> = Awaited<ReturnType<SystemCalls[Name]>>;

/** How a process reaches the system. */
export interface System {
  ask<Name extends CallName>(name: Name, ...args: Parameters<SystemCalls[Name]>): Soon<ResultOf<Name>>;
  /** Makes a call without waiting for it. A child does not hear if it fails. */
  tell<Name extends CallName>(name: Name, ...args: Parameters<SystemCalls[Name]>): void;
  /** Makes a handle whose writes go to `write`, which is given no bytes once the handle has closed. */
  lend(handle: Handle, write: (bytes: Uint8Array) => void): void;
}

/** A child posts these in arrays. The first array, which is empty, says that its worker is running. */
export interface Call {
  id?: number;
  name: CallName;
  args: unknown[];
}

/** What others have changed since the child last heard. It comes with every reply. */
export interface News {
  files: FileState[];
  memory: Patch[];
}

/** The system posts these in arrays. */
export type Notice =
  | { id: number; value?: unknown; error?: { code: string; message: string }; news?: News }
  | { lent: Handle; bytes: Uint8Array }
  | Order;

/** What the system tells a shell's worker to do. */
export type Order = { launch: Launch } | { pid: number; signal: number };

/** Like `then`, but with no wait for a result that is already there. */
export function whenReady<T, U>(result: Soon<T>, next: (value: T) => U): Soon<U> {
  return result instanceof Promise ? result.then(next) : next(result);
}
