// What a task needs of its surroundings.

import type { Family } from "../../programs/catalog.js";
import type { FileCalls } from "../files.js";
import type { Environment, Process, ProcessInfo, Program } from "../process.js";
import type { Channel, Promised } from "./channels.js";

export interface Birth {
  parentPid: number;
  argv: string[];
  cwd: string;
  env: Environment;
  channels: Map<number, Channel>;
  ignoredSignals: number[];
  umask?: number;
}

/** The rest of the system, as the tasks of one worker need it. Its table of processes has theirs too. */
export interface TaskHost {
  files: Promised<FileCalls>;
  load(family: Family): Promise<Record<string, Program>>;
  hasConsoleScript(name: string): Promise<boolean>;
  /** Starts Python or Node, each of which has a worker to itself. */
  startWorker(birth: Birth): Promise<number>;
  /** Enters a task in the table, and gives its pid. */
  enter(parentPid: number, argv: string[]): number;
  /** Takes it out. If a signal ended it, the table passes that signal on to its children. */
  leave(pid: number, status: number): void;
  wait(pid: number): Promise<number>;
  kill(pid: number, signal: number): Promise<void>;
  processes(): Promise<ProcessInfo[]>;
  claimDatabase(path: string, pid: number): Promise<boolean>;
  releaseDatabase(path: string, pid: number): void;
  fetchRelease: Process["fetchRelease"];
  /** Gives the function that cancels the call. */
  after(ms: number, callback: () => void): () => void;
  /** Resolves once waiting timers and messages have had their turn. */
  nextTurn(): Promise<void>;
}

/** The tasks of its own worker. */
export interface Siblings {
  readonly host: TaskHost;
  start(birth: Birth, program: Program): number;
  wait(pid: number): Promise<number>;
  kill(pid: number, signal: number): Promise<void>;
  noteEnd(pid: number, status: number): void;
  mustPause(): boolean;
  pause(): Promise<void>;
}
