// The calls that the host makes to a worker over Comlink. A worker is never given a Comlink endpoint of its own: all
// that it starts travels on the channel (channel.ts).

import type { CarryCall } from "./carrying.js";
import type { WireError } from "./errors.js";
import type { DatabaseRequest, FileChange, GuestChange } from "./file-changes.js";
import type { Chore, LearningRequest, Product } from "./learning.js";
import type { NpmAnswer, ReleaseAnswer, ScriptRequest } from "./npm.js";
import type { MimeBundle } from "./outputs.js";
import type { PackageAnswer, PackageRequest, Wheel } from "./packages.js";

/** Open to new members. */
export type AbortReason = "error" | "timeout" | "interrupt" | "memory" | "crash";

export interface RunError {
  name: string;
  message: string;
  traceback: string;
}

export interface Completion {
  /** Where in the code the text that a match replaces begins. It ends at the cursor. */
  start: number;
  matches: { text: string; kind: string }[];
}

/** What is known of a live object. */
export interface Help {
  /** The name of its type, such as "function" or "DataFrame". */
  type: string;
  /** Plain text, which may be empty. For a short plain value, the value. */
  documentation: string;
  /** Present if it can be called. Parameters are as declared, or just "…" where they cannot be known. */
  call?: { parameters: string[]; returns: string };
}

export interface Variable {
  name: string;
  type: string;
  preview: string;
}

/** A part of a checkpoint that later ones may share. It never changes. */
export interface Piece {
  id: string;
  size: number;
  data?: Blob;
}

export interface BootRequest {
  /** The language's runtime files by name. */
  core: Record<string, Blob>;
  /** What `save` gave in a worker that never ran guest code. */
  base?: Blob;
  /** What `save` gave in this context, against that same base. */
  checkpoint?: Blob;
  pieces?: Piece[];
  /** The wheels named by the snapshot being restored. */
  wheels: Wheel[];
}

export interface OpenRequest {
  /** The context's. One worker serves both JavaScript and TypeScript. */
  language?: string;
  /** The whole workspace. */
  files: FileChange[];
  memoryLimitMb: number;
  workspaceLimitMb: number;
  /** What the frame's policy allows. The worker needs it only to explain a refusal. */
  network: string[] | "*";
}

/** What a checkpoint could not bring back. */
export interface OpenReport {
  lostNames: string[];
  /** Whole sentences on losses that have no name, such as pending timers. */
  notes: string[];
}

/** `sessionJson` is what the last command left: the shell's folder, variables and jobs. It is opaque to the host. */
export interface ExecTask {
  kind: "exec";
  command: string;
  stdin?: Uint8Array;
  sessionJson?: string;
}

export type Task =
  /**
   * `catalog` is the `FunctionInfo` of each function that the cell may call, as JSON text. `waitMs` is set for a run
   * with `untilIdle`, to its time limit.
   */
  | {
      kind: "cell";
      code: string;
      executionCount: number;
      folder?: string;
      script?: string;
      steps?: boolean;
      catalog?: string;
      waitMs?: number;
      trackNames?: boolean;
    }
  | ExecTask
  /** `wheels` are installed as given; `requirements` are resolved as `%pip install` would. */
  | { kind: "install"; wheels: Wheel[]; requirements: string[] }
  /** Imports modules ahead of a shared image, or fetches a JavaScript context's pinned packages. It binds no names. */
  | { kind: "preload"; modules: string[] }
  | { kind: "chore"; chore: Chore }
  /** Takes in the variables that another build packed. Each call gives a `product`. */
  | { kind: "unpack"; unpack: CarryCall<{ parcel: Blob }> }
  | { kind: "session-start"; filePath: string; funcName: string; paramsJson: string }
  | { kind: "session-resume"; answersJson: string }
  | { kind: "session-cancel" };

export interface RunRequest {
  /**
   * The parent id of all that this run starts. A cell's is its execution count, which a notebook can match to the cell
   * even after a reload. Every other task has 0, so the steps of a session count as one run.
   */
  runId: number;
  task: Task;
  /** A blob: URL that stays readable until the host wants the run stopped. */
  signalUrl: string;
  timeoutMs: number;
  /** Text past this is dropped in the worker, but for its tail. */
  outputChars: number;
  stdin: string[];
  /** Whether the host has someone to ask once `stdin` runs out. */
  interactive: boolean;
  /** What others changed in the workspace since the last run. */
  files: FileChange[];
}

/** Top-level names that guest code bound to something new, and those that it removed. */
export interface NameChanges {
  bound: string[];
  deleted: string[];
}

/** What a cell did with variables, as far as its code and their values tell. */
export interface NameUsage {
  /** Those that it read before it bound them. */
  read: string[];
  /** Those that it bound, deleted or changed in place. */
  bound: string[];
  /** Those that it assigned or imported, and that have the value they had. */
  kept: string[];
  /** Those of `read` that did not exist before the run. */
  missing: string[];
}

export interface TaskOutcome {
  /** The last expression, with at least "text/plain". */
  result?: MimeBundle;
  /** Both or neither. The host appends the traceback to stderr. "crash" says that the worker is beyond use. */
  error?: RunError;
  abortReason?: AbortReason;
  names?: NameChanges;
  /** For a cell with `trackNames`. */
  usage?: NameUsage;
  /** What a chore gives. */
  product?: Product;
  /** How an `ExecTask` ended. */
  shell?: { exitCode: number; sessionJson: string };
  /** Where a session's function now stands: paused at a `UIWindow`, or finished. */
  session?: { status: "waiting"; formJson: string } | { status: "completed"; resultJson?: string };
}

export interface RunOutcome extends TaskOutcome {
  /** What guest code changed in the workspace since the last report. A deleted folder lists its contents too. */
  files: GuestChange[];
}

export interface SaveRequest {
  /** Only what differs from this image is saved. It need not be the one that the worker booted from. */
  base?: Blob;
  maxBytes: number;
  /** The pieces of earlier snapshots that the host still has. Without the list, the image is whole in itself. */
  held?: string[];
  /** A blob: URL that stays readable until the host wants the worker back. */
  hurryUrl?: string;
}

export interface Snapshot {
  /** Opaque to the host. It carries its own checksum, and `boot` rejects a damaged one. */
  image: Blob;
  /** The sha256 of each wheel that `boot` will need again. */
  wheels: string[];
  /** What the image needs beside itself. Those that the host holds come without data. */
  pieces?: Omit<Piece, "size">[];
  /** The save gave way, and has no image. Its pieces spare the next one that much work. */
  isPartial?: boolean;
}

/**
 * Called in the order boot, open, then the rest; a worker that makes a shared image runs and saves before `open`.
 * Only `ping` and `echo` overlap other calls.
 */
export interface KernelCalls {
  /** May come before `boot`, with the same core. It begins what needs no image, and `boot` reports any failure of that. */
  compile(core: BootRequest["core"]): Promise<void>;
  boot(request: BootRequest): Promise<void>;
  /** Makes the worker one context's own. */
  open(request: OpenRequest): Promise<OpenReport>;
  run(request: RunRequest): Promise<RunOutcome>;
  /** The first part of a long list of `files`, ahead of the call or delivery that brings the rest. */
  applyFiles(files: FileChange[]): Promise<void>;
  complete(code: string, cursor: number): Promise<Completion>;
  help(expression: string): Promise<Help | null>;
  variables(): Promise<Variable[]>;
  /** Leaves the worker as it was. Rejects, saying why, when the state cannot be saved or is over `maxBytes`. */
  save(request: SaveRequest): Promise<Snapshot>;
  /** Ends the timers, tasks, threads and processes that runs have left, as far as they let themselves be ended. */
  endWork(): Promise<void>;
  /** Does nothing, and so resolves as soon as the worker's thread is free. */
  echo(): Promise<void>;
  /** Shows that the worker is responsive, gives timers and tasks a signal to heed, and takes the files they changed. */
  ping(signalUrl: string): Promise<{ memoryMb: number | null; hasWork: boolean; files: GuestChange[] }>;
}

/** What a Python child of a context in another language starts from. `base` is the shared image. */
export interface PythonFiles {
  script: Blob;
  core: Record<string, Blob>;
  base?: Blob;
}

/** What processes need: a script of the shell's, Python, and the wheels that are pinned to the context. */
export type ProcessRequest = { kind: "program"; name: string } | { kind: "python" } | { kind: "pinned" };

export type GuestRequest =
  | { kind: "input"; prompt: string; secret?: boolean }
  | { kind: "call"; name: string; argsJson: string }
  | DatabaseRequest
  | LearningRequest
  | PackageRequest
  | ProcessRequest
  | ScriptRequest;

/** The requests that the caller of a run answers. */
export type Question = Extract<GuestRequest, { kind: "input" | "call" }>;

export interface Answers {
  /** null is end of file. */
  input: string | null;
  /** JSON text. */
  call: string;
  program: Blob;
  python: PythonFiles;
  pinned: Wheel[];
  packages: PackageAnswer;
  modules: PackageAnswer;
  pin: null;
  /** Packs, by archive. */
  bytecode: Record<string, Blob> | null;
  lesson: null;
  /** The database and its journal as they are stored, or null while another context is writing it. */
  database: FileChange[] | null;
  /** The part's script. */
  part: Blob;
  npm: NpmAnswer;
  release: ReleaseAnswer;
}

export type Answer = Answers[keyof Answers];

export type Reply = { value: Answer } | { error: WireError };
