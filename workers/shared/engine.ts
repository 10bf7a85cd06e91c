import type {
  BootRequest,
  Completion,
  FileChange,
  OpenReport,
  OpenRequest,
  SaveRequest,
  Snapshot,
  Task,
  TaskOutcome,
  Variable,
} from "../../src/protocol/kernel.js";
import type { HostLink } from "./host-link.js";
import type { OutputBuffer } from "./output-buffer.js";
import type { StopFlag, StopReason } from "./stop-flag.js";

/** The part of a kernel that is particular to one language. `KernelCalls` documents the methods that they share. */
export interface Engine {
  boot(request: BootRequest): Promise<void>;
  open(request: OpenRequest): Promise<OpenReport>;
  /** What guest code does wrong is an outcome, never a rejection. */
  execute(task: Task): Promise<TaskOutcome>;
  /** Ends a task that is awaiting, and so cannot poll the stop flag. Repeated until the task ends. */
  cancel(reason: StopReason): void;
  /** Mirrors others' changes, which `takeFiles` must not report back. */
  applyFiles(changes: FileChange[]): void;
  takeFiles(): FileChange[];
  complete(code: string, cursor: number): Completion | Promise<Completion>;
  variables(): Variable[] | Promise<Variable[]>;
  save(request: SaveRequest): Snapshot | Promise<Snapshot>;
  memoryMb(): number | null;
}

/** What every engine is given. */
export interface Services {
  output: OutputBuffer;
  stop: StopFlag;
  host: HostLink;
}
