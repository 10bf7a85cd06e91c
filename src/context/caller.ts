// What a live context is asked to do, and by whom.

import type { Network } from "../isolation/network.js";
import type { RunResult } from "../protocol/api.js";
import type { Question, Task, TaskOutcome } from "../protocol/kernel.js";
import type { Output, OutputEdit } from "../protocol/outputs.js";
import type { Checkpoint, ContextRecord } from "../storage/records.js";

/** Whoever sent a command, in this tab or another. */
export interface Caller {
  /** The ceiling of the caller's sandbox. Guest code that runs on its behalf gets no more network than this. */
  maxNetwork: Network;
  signal?: AbortSignal;
  /** Given a cell's number, just before the worker is. */
  onStart?(executionCount: number): void;
  onOutput?(output: Output | OutputEdit): void;
  ask?(question: Question): Promise<string | null>;
  /**
   * Set for a caller in another tab, and awaited before any guest code runs. The caller then knows that it must not
   * send the command again. It rejects if the caller has given up, and then nothing may run.
   */
  begin?(executionCount: number): Promise<void>;
}

/** A run as it is asked for. It is plain data, since the context's owner may be another tab. */
export interface RunOrder {
  /** The owner numbers a cell. */
  task: Exclude<Task, { kind: "cell" }> | Omit<Extract<Task, { kind: "cell" }>, "executionCount">;
  timeoutMs?: number;
  maxOutputChars?: number;
  stdin?: string[];
  interactive?: boolean;
  undoable?: boolean;
  /** Fail without running if any earlier run's effects were lost. */
  needsAllState?: boolean;
  /** Set if it had to wait for an earlier run: whether others are still waiting behind it. */
  placeInQueue?: "middle" | "last";
}

export interface RunReport {
  result: RunResult;
  session?: TaskOutcome["session"];
  exitCode?: number;
}

/** A context as it stood at one moment. */
export interface ContextCopy {
  record: ContextRecord;
  checkpoint: Checkpoint | undefined;
}
