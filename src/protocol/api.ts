// The public contract. Any duration may be Infinity.

/// <reference lib="esnext.disposable" preserve="true" />

import type { Archive } from "./archive.js";
import type { Files } from "./files.js";
import type { FolderInfo, Folders } from "./folders.js";
import type { DescribedFunction } from "./functions.js";
import type { Alert, Health, HealthRules } from "./health.js";
import type { AbortReason, Completion, Help, NameUsage, RunError, Variable } from "./kernel.js";
import type { Output, OutputEdit } from "./outputs.js";
import type { RunEvent } from "./run-event.js";
import type { Session, Sessions } from "./sessions.js";

export interface SandboxOptions extends Policy {
  /** Tabs of one origin that give the same name share contexts and files. "default". */
  name?: string;
  /** false: nothing is stored and nothing is shared between tabs. true. */
  persist?: boolean;
  /** Folder with the Pyodide core. Found beside the library by default. */
  assetsUrl?: string;
  /** Folder with pyodide-lock.json and its wheels. Pyodide's CDN for the pinned version by default. */
  packagesUrl?: string;
  /** Where the page, never the guest, looks for what the lock does not hold. None by default. */
  indexes?: {
    /** A simple index (PEP 691 or 503), such as "/pypi/simple/". */
    pypi?: string;
    /** An npm registry, such as "/npm/". */
    npm?: string;
    /** The only projects that guest code may ask an index for; their dependencies come with them. Any by default. */
    allow?: string[];
  };
  /** Keep a clean Python worker ready, with these packages already imported. */
  preload?: { packages?: string[] };
  /**
   * Use idle time to make the imports that contexts have used faster. With "stored", what is learned is kept between
   * visits even without `persist`. true.
   */
  learn?: boolean | "stored";
  /** An unused context's state is saved and its worker terminated. 600_000. */
  idleTimeoutMs?: number;
  /** A context unused for this long is stopped. Off by default. */
  expireAfterMs?: number;
  /** A session left waiting for this long is cancelled. 3_600_000. */
  sessionTimeoutMs?: number;
  /** Live workers; past it the least recently used idle context sleeps, else the call waits. 8. */
  maxWorkers?: number;
  /** The most that the files of any one workspace may take. A write past it is refused. No limit by default. */
  maxWorkspaceMb?: number;
  /** Workspace folders that sessions may load from. The whole workspace by default. */
  safeDirs?: string[];
  /** The most that a context may ask for in `network`, which is then only the default. `network` by default. */
  maxNetwork?: string[] | "*";
  /** Files that guest code deletes go to the bin of `archive`, as they always do in a folder on disk. false. */
  keepDeleted?: boolean;
  health?: Partial<HealthRules>;
  /** Callable from every run that this sandbox object starts. A context's own function of the same name wins. */
  functions?: Record<string, HostFunction>;
}

/** The sandbox sets defaults. A context stores its own policy, and may narrow `network`, never widen it. */
export interface Policy {
  /** Per run; time spent waiting for a person's input or for packages is not counted. 300_000. */
  timeoutMs?: number;
  /** Python's heap. 2048. */
  memoryLimitMb?: number;
  /** Origins that guest code may reach, or "*". None by default. */
  network?: string[] | "*";
}

export interface Sandbox extends AsyncDisposable {
  createContext(options: ContextOptions): Promise<Context>;
  /** Disposing of this handle leaves the context alive. `functions` are attached again here after a reload. */
  getContext(id: string, options?: Pick<ContextOptions, "functions">): Promise<Context>;
  /** The active ones, newest first, from every tab. */
  listContexts(): Promise<ContextInfo[]>;
  /** The files of a workspace, "default" unless named. */
  files(workspace?: string): Files;
  /** Stops its contexts and erases its files, with their history and bin. A folder on disk is only forgotten. */
  deleteWorkspace(name: string): Promise<void>;
  /** Stores the Python core and these packages, with what they depend on, for use offline. */
  prefetch(packages?: string[]): Promise<void>;
  readonly sessions: Sessions;
  readonly archive: Archive;
  readonly folders: Folders;
  health(): Promise<Health>;
  readonly profile: Profile;
  /** Name, description and JSON Schemas of each tool, ready for an LLM's tool list. */
  readonly tools: readonly ToolDefinition[];
  /** snake_case in and out. Never throws: a failure is `{ error, code }`. */
  callTool(name: string, args?: object, options?: ToolCallOptions): Promise<Record<string, unknown>>;
  /** Returns the function that unsubscribes. */
  on<K extends keyof SandboxEvents>(event: K, listener: (detail: SandboxEvents[K]) => void): () => void;
  /** Saves state and frees every frame, worker, timer, lock and connection. Safe to call twice. */
  close(): Promise<void>;
}

export interface SandboxEvents {
  context: ContextInfo;
  /** A run, command, install or session step has ended. Only the sandbox object that asked for it is told. */
  run: RunEvent;
  /** Output of a timer, task or listener whose run is over. `executionCount` is that of the cell that started it. */
  output: { contextId: string; output: Output | OutputEdit; executionCount?: number };
  files: { workspace: string; paths: string[] };
  /** A context's code and someone else changed the same files, during a run or between runs, in any tab. */
  conflict: { workspace: string; contextId: string; conflicts: FileConflict[] };
  progress: { contextId?: string; label: string; loaded: number; total?: number };
  /** A session started or changed status, in any tab. */
  session: { sessionId: string; status: Session["status"] };
  /** A session changed in another way, in any tab: a running step gave output, or it was superseded or deleted. */
  sessionUpdate: { sessionId: string };
  alert: Alert;
  /** Something came into the archive or left it, in any tab. */
  archive: { workspace: string };
  /** A folder on disk was opened or closed, in any tab, or this tab found that its status had changed. */
  folder: FolderInfo;
  /** The disk was full, and these were deleted to make room, in any tab. */
  eviction: Eviction;
}

export interface Eviction {
  /** Python's own files or packages, such as `prefetch` stores. They need a connection again. */
  downloads: boolean;
  /** The ids of the contexts that lost undo points. */
  undoPoints: string[];
  /** The ids of the contexts that lost their saved variables. One that is awake still has them in its worker. */
  variables: string[];
  /** Present if the oldest items of the archive went. */
  archive?: true;
}

/** Open to new members. */
export type Language = "python" | "javascript" | "typescript";

export interface ContextOptions extends Policy {
  name: string;
  /** "python". */
  language?: Language;
  description?: string;
  /**
   * Contexts that name the same workspace see the same files in their working directory, and can import them:
   * give parties that distrust each other a workspace each. "default".
   */
  workspace?: string;
  /** Find or create: an active context with this key is returned instead of a new one, even when tabs race. */
  key?: string;
  /** Requirements or wheel URLs. The host fetches them, so they need no `network`. They outlive restart(). */
  packages?: string[];
  /**
   * It is stopped when this sandbox object closes or its tab does, and its variables are never written to storage.
   * Unless it names a workspace it has one of its own, which goes with it. false.
   */
  temporary?: boolean;
  /** What guest code may call, with JSON in and out. The handle that started the run answers. */
  functions?: Record<string, HostFunction>;
}

// biome-ignore lint/suspicious/noExplicitAny: the argument is whatever JSON the guest sent, and each function declares its own
export type HostFunction = ((args: any) => unknown) | DescribedFunction;

/** What the description of `run_code` is made from. It does not change in a handle's life. */
export interface Profile extends Required<Pick<Policy, "network" | "memoryLimitMb">> {
  /** The name of the sandbox, if that is stored. */
  storedAs?: string;
  /** Absent for a whole sandbox. */
  language?: Language;
  /** The longest that a tool lets a run last. Absent for a whole sandbox, whose contexts each have their own. */
  timeoutMs?: number;
  /** Whether pip has an index, or the only projects that it may install from there. */
  pypi: boolean | string[];
  /** The same for npm. */
  npm?: boolean | string[];
  /** How to call the page's functions, with their signatures. Empty if there are none. */
  manual: string;
}

/** A package from an index, down to its file. */
export interface Pin {
  name: string;
  version: string;
  sha256: string;
}

export interface ContextInfo extends Required<Policy> {
  /** "ctx-" and a UUID. */
  id: string;
  name: string;
  language: Language;
  description: string;
  workspace: string;
  key?: string;
  /** Open to new members. */
  status: "active" | "stopped";
  /** Open to new members. */
  state: "starting" | "idle" | "running" | "waiting_input" | "asleep";
  /** ISO 8601, UTC. */
  createdAt: string;
  lastUsed: string;
  /** The last run did not finish. History, not death: the next run works, and a success clears it. */
  abortedLastRun: boolean;
  /** What the context has from an index, if anything. */
  pins?: Pin[];
  abortReason?: AbortReason;
  /** Runs and messages whose effects a reload would lose now. Absent when there are none. */
  unsavedRuns?: number;
  /** Present while a timer, task, thread or process that a run left behind goes on. It can be a second late. */
  hasWork?: true;
  /** What the next result will report. Only `Context.info()` can foresee it for a context that has not yet woken. */
  recovery?: Recovery;
}

/** Disposing of the handle that created a context stops it. */
export interface Context extends AsyncDisposable {
  readonly id: string;
  /** The files of its workspace. */
  readonly files: Files;
  readonly profile: Profile;
  info(): Promise<ContextInfo>;
  /** Runs of one context go in call order. What guest code does wrong is a result, never a rejection. */
  run(code: string, options?: RunOptions): Promise<RunResult>;
  /**
   * Runs a shell command on the context's files, in order with its runs. The working folder and exported variables last
   * from one call to the next, and a job started with `&` goes on. A command that fails is a result, never a rejection.
   */
  exec(command: string, options?: ExecOptions): Promise<ExecResult>;
  /** Ends the current run and keeps the variables. `background` also ends every timer, task, thread and process. */
  interrupt(options?: { background?: boolean }): Promise<void>;
  /** Same id and files, no variables. */
  restart(): Promise<void>;
  /**
   * Brings the variables back as they were before the last run, or before the run with this execution count. That run
   * must have been `undoable`. Files are not rolled back. With no point to go back to, it rejects with NOTHING_TO_UNDO.
   */
  undo(options?: { executionCount?: number }): Promise<Undone>;
  /** Resolves once the state is stored. It also happens by itself soon after each run. */
  checkpoint(): Promise<void>;
  /**
   * Moves the context to a workspace of its own for good, with a copy of the files that it has written. `toolkit` calls
   * this. It does nothing if the context's workspace was named.
   */
  separateFiles(): Promise<void>;
  /** A new context that starts with this one's variables. Naming a new workspace copies the files into it. */
  fork(options?: Partial<Omit<ContextOptions, "language">>): Promise<Context>;
  /** Lines of a requirements file, whose paths are in the workspace. What it installs is pinned, and outlives restart(). */
  install(requirements: string[], options?: { signal?: AbortSignal }): Promise<void>;
  complete(code: string, cursor: number): Promise<Completion>;
  /** For a name or a path such as `rows[0].name`. Null if only running guest code could tell what that is. */
  help(expression: string): Promise<Help | null>;
  variables(): Promise<Variable[]>;
  /**
   * Hands JSON data to the guest's listeners, during a run or between runs, waking the context if it sleeps.
   * Resolves once they have had it. Messages keep their order, and are never delivered twice.
   */
  send(topic: string, data: unknown, buffers?: Uint8Array[]): Promise<void>;
  /** Hears what guest code sends, in every tab that listens. Returns the function that unsubscribes. */
  on(topic: string, listener: (data: unknown, buffers: Uint8Array[]) => void): () => void;
  /** Final. A run under way ends as interrupted; queued and later calls get CONTEXT_NOT_FOUND. */
  stop(): Promise<void>;
}

export interface RunOptions {
  timeoutMs?: number;
  /** Interrupts the run. One still queued never starts, and resolves as interrupted. */
  signal?: AbortSignal;
  /** Text kept in the result: its head and tail, and always the error. 1_000_000. */
  maxOutputChars?: number;
  /** Keeps the variables as they are before this run, for `undo`. The run waits for that snapshot. false. */
  undoable?: boolean;
  /** Has the result say which variables the code read and bound. false. */
  trackNames?: boolean;
  /** Lines for input() and prompt(). When they run out `onInput` is asked, else it is end of file. */
  stdin?: string[];
  /**
   * The folder of the workspace that relative paths start in, for this run and later ones. It is made if it is missing.
   * Python's own `chdir` lasts for as long as runs name the same folder.
   */
  folder?: string;
  /**
   * In Python, runs the code as `python` would run the workspace file at this path: it sets `__file__`, `sys.argv` and
   * `sys.path`, and tracebacks name the file.
   */
  script?: string;
  /** In Python, records up to 1,000 steps of the run, and adds an output in which a person can go through them. false. */
  steps?: boolean;
  /** In JavaScript, the run lasts until its timers and promises are done, as `node script.js` does. The tools set it. */
  untilIdle?: boolean;
  /** `details` is passed only for an answer that must not be shown, as with `getpass`. */
  onInput?(prompt: string, details?: { secret: true }): Promise<string | null> | string | null;
  /** Called as the run starts, with its `executionCount`: before any of its output, by whichever way that comes. */
  onStart?(executionCount: number): void;
  /** Called while the code is still running. */
  onOutput?(output: Output | OutputEdit): void;
}

export interface RunResult {
  success: boolean;
  /** All that was printed while the run was under way, cleared or not, by earlier runs' timers and tasks too. */
  stdout: string;
  /** Ends with the traceback when the run failed. */
  stderr: string;
  /** repr or inspect text of the last expression; null for None, undefined or no expression. */
  result: string | null;
  /** Everything in the order it was made, clears and updates applied: a valid nbformat 4 `outputs` list. */
  outputs: Output[];
  error?: RunError;
  abortReason?: AbortReason;
  executionCount: number;
  durationMs: number;
  /** What the run changed in the workspace. Stored by the time the run resolves. */
  files: ChangedFile[];
  /** Present if this run, or a timer or thread since the last one, changed a file that someone else changed too. */
  conflicts?: FileConflict[];
  /** With `trackNames`, unless the worker ended or the code was bare arithmetic. Reads are judged from the code. */
  names?: NameUsage;
  /** Output past the cap was left out. */
  truncated: boolean;
  /** On the first result after a worker was replaced and something did not come back. */
  recovery?: Recovery;
}

export interface ExecOptions extends Pick<RunOptions, "timeoutMs" | "signal" | "maxOutputChars"> {
  stdin?: string | Uint8Array;
  /** Without `stdin`, it is asked for a line whenever the command reads one. null is end of file. */
  onInput?(): string | null | Promise<string | null>;
  /** Called while the command is still running. */
  onOutput?(output: { name: "stdout" | "stderr"; text: string }): void;
}

export interface ExecResult
  extends Pick<RunResult, "stdout" | "stderr" | "files" | "conflicts" | "durationMs" | "truncated" | "recovery"> {
  /** As a shell gives it. It is 124 after a timeout, and 130 after an interrupt. */
  exitCode: number;
  /** Set only when the command did not end by itself. */
  abortReason?: Exclude<AbortReason, "error">;
}

export interface Undone {
  /** Of the first and the last run that were undone. */
  executionCount: number;
  lastExecutionCount: number;
  /** The variables that had been bound or deleted since. Changes made in place are undone too, but not listed. */
  names: string[];
  /** What happened, in sentences for a person or a model. */
  message: string;
  /** What did not come back, as after a reload. The next result reports it too. */
  recovery?: Recovery;
}

export interface ChangedFile {
  path: string;
  size: number;
  /** Open to new members. */
  change: "created" | "modified" | "deleted";
}

/** Nothing was lost: what was stored first is still at `path`. */
export interface FileConflict {
  path: string;
  /** Where the code's own version went, if both could not have the path. */
  copy?: string;
  /** What happened, in whole sentences. */
  message: string;
}

export interface Recovery {
  message: string;
  /** Runs whose effects on variables are gone. A message that was sent to the guest counts as one. */
  lostRuns: number;
  /** Variables that are gone, or are back with an earlier value. */
  lostNames: string[];
}

export interface ToolDefinition {
  name: string;
  description: string;
  inputSchema: object;
  outputSchema: object;
  /** As in MCP. */
  annotations?: { readOnlyHint: boolean; destructiveHint: boolean };
}

export interface ToolCallOptions {
  signal?: AbortSignal;
  /** Called with the output of run_code or bash while it is still running. */
  onOutput?(output: Output | OutputEdit): void;
}
