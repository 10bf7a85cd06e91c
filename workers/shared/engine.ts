import type { Message } from "../../src/protocol/channel.js";
import type { FileChange, GuestChange } from "../../src/protocol/file-changes.js";
import type {
  BootRequest,
  Completion,
  ExecTask,
  Help,
  NameChanges,
  OpenReport,
  OpenRequest,
  SaveRequest,
  Snapshot,
  Task,
  TaskOutcome,
  Variable,
} from "../../src/protocol/kernel.js";
import type { HostLink } from "./host-link.js";
import type { Outputs } from "./outputs.js";
import type { StopFlag, StopReason } from "./stop-flag.js";

export type EngineTask = Exclude<Task, { kind: "exec" }>;

/** The part of a kernel that is particular to one language. `KernelCalls` documents the methods that they share. */
export interface Engine {
  compile?(core: BootRequest["core"]): void;
  boot(request: BootRequest): Promise<void>;
  open(request: OpenRequest): Promise<OpenReport>;
  /** What guest code does wrong is an outcome, never a rejection. */
  execute(task: EngineTask, runId: number): Promise<TaskOutcome>;
  /**
   * Calls the guest's listeners, also while a task awaits. What they throw is printed. If some are async and have not
   * finished, the engine calls `HostLink.finished` once they all have.
   */
  deliver(message: Message): Promise<{ names: NameChanges; unfinished: boolean }>;
  /**
   * Ends a task or listener that is waiting, and so cannot poll the stop flag. Repeated until it ends. It gives false
   * while something must finish first, whose requests to the host then stay open.
   */
  cancel(reason: StopReason): boolean;
  /** The engine's system, which starts when it is first asked for. */
  startShell(): Shell | Promise<Shell>;
  /** It is undefined until something has started the system. */
  readonly shell: Shell | undefined;
  /** Mirrors others' changes, which `takeFiles` must not report back. */
  applyFiles(changes: FileChange[]): void;
  takeFiles(): GuestChange[];
  complete(code: string, cursor: number): Completion | Promise<Completion>;
  help(expression: string): Help | null | Promise<Help | null>;
  variables(): Variable[] | Promise<Variable[]>;
  save(request: SaveRequest): Snapshot | Promise<Snapshot>;
  memoryMb(): number | null;
  /** Whether something goes on between runs that sleep would end, such as a thread, a child process or a shell's job. */
  hasWork(): boolean;
  endWork(): void | Promise<void>;
}

/** What a kernel needs of the system that its engine hosts. */
export interface Shell {
  /** `stop` ends all that the command started, and nothing else. */
  exec(task: ExecTask, runId: number): { outcome: Promise<TaskOutcome>; stop(reason: StopReason): void };
  /** The command lines of what is running. */
  commands(): string[];
}

/** What every engine is given. */
export interface Services {
  output: Outputs;
  stop: StopFlag;
  host: HostLink;
}
