// What can be asked of a context's owner. Commands are plain data, as the owner may be another tab.

import type { RunResult } from "../protocol/api.js";
import type { Completion, GuestRequest, Task, TaskOutcome, Variable } from "../protocol/kernel.js";
import type { Output, OutputEdit } from "../protocol/outputs.js";
import type { Checkpoint, ContextRecord } from "../storage/records.js";

export interface RunCommand {
  type: "run";
  /** The owner numbers a cell. */
  task: Exclude<Task, { kind: "cell" }> | { kind: "cell"; code: string };
  timeoutMs?: number;
  maxOutputChars?: number;
  stdin?: string[];
  interactive?: boolean;
  /** Fail without running if any earlier run's effects were lost. */
  needsAllState?: boolean;
}

export type Command =
  | RunCommand
  | { type: "complete"; code: string; cursor: number }
  /** With `ifUnusedSince`, only if the context has been idle since then. */
  | { type: "stop"; ifUnusedSince?: number }
  | { type: "start" | "interrupt" | "restart" | "checkpoint" | "variables" | "copy" };

export interface RunReport {
  result: RunResult;
  session?: TaskOutcome["session"];
}

/** A context as it stood at one moment. */
export interface ContextCopy {
  record: ContextRecord;
  checkpoint: Checkpoint | undefined;
}

interface Results {
  run: RunReport;
  complete: Completion;
  variables: Variable[];
  copy: ContextCopy;
}

export type CommandResult<C extends Command> = C["type"] extends keyof Results ? Results[C["type"]] : undefined;

/** What guest code may ask of the caller of its run. */
export type Question = Extract<GuestRequest, { kind: "input" | "call" }>;

/** A run's ties to its caller. */
export interface RunHooks {
  signal?: AbortSignal;
  onOutput?(output: Output | OutputEdit): void;
  ask?(question: Question): Promise<string | null>;
  /** Awaited before any code runs, so that a caller in another tab knows that it must not send the run again. */
  begin?(executionCount: number): Promise<void>;
}
