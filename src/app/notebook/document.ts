import { computed, signal } from "@preact/signals";
import type { Completion, Context, ContextInfo, Help, Language } from "sandtab";
import { type Cell, type Notebook, serializeNotebook } from "sandtab/notebook";
import { hasCode } from "../../protocol/errors.js";
import { fetchAfterError, fetchForCode } from "../contents/for-code.js";
import { giveWayIfFull, subjectOf, VersionKeeper } from "../history/versions.js";
import { attempt } from "../notices/notices.js";
import { contexts, sandbox } from "../sandbox/sandbox.js";
import type { NotebookEntry, NotebookRecord, NotebookShell } from "../storage/database.js";
import { addNotebook, updateEntry } from "../storage/notebooks.js";
import { Autosave } from "./autosave.js";
import { CellList } from "./cell-list.js";
import { Loss, VARIABLES_LOST } from "./loss.js";
import { folderOf } from "./names.js";
import { installPins } from "./pins.js";
import { Runner } from "./runner.js";

/** An open notebook. It goes on running and saving while another is shown. */
export class NotebookDocument {
  readonly id: string;
  readonly language: Language;
  readonly entry;
  readonly cells: CellList;
  readonly runner: Runner;
  readonly autosave: Autosave;
  readonly versions: VersionKeeper;
  readonly loss = new Loss();
  readonly isStarting = signal(false);
  readonly contextInfo = computed((): ContextInfo | undefined =>
    contexts.value.find(({ id }) => id === this.entry.value.contextId),
  );
  /** Whether the context is running code, be it for this notebook or for another. */
  readonly isRunning = computed((): boolean => {
    const state = this.contextInfo.value?.state;
    return this.runner.isBusy.value || state === "running" || state === "waiting_input";
  });
  /** Whether timers, tasks, threads or shell jobs go on although their cells have ended. */
  readonly hasBackgroundWork = computed((): boolean => !this.isRunning.value && !!this.contextInfo.value?.hasWork);
  readonly isForking = signal(false);
  readonly #restarts = signal(0);
  /** Changes whenever the variables may have. */
  readonly variablesStamp = computed((): string =>
    [this.contextInfo.value?.id, this.runner.finishedRuns.value, this.#restarts.value].join(),
  );
  /** Changes when the notebook's context is replaced, stopped or restarted. */
  readonly contextStamp = computed((): string => [this.contextInfo.value?.id, this.#restarts.value].join());
  #widgetContext?: { stamp: string; handle: Promise<Context | undefined> };
  /** All but the cells. It changes only when the notebook's file or its pins do. */
  shell: NotebookShell;

  constructor(record: NotebookRecord, { cells, ...shell }: Notebook) {
    this.id = record.id;
    this.language = record.language;
    this.shell = shell;
    this.entry = signal<NotebookEntry>(record);
    this.cells = new CellList(cells);
    this.runner = new Runner(this.cells, {
      connect: () => this.connect(),
      folder: () => folderOf(this.entry.value.path ?? ""),
      prepare: (code) => fetchForCode(record.workspace, code, folderOf(this.entry.value.path ?? "")),
      onError: (error) => attempt(() => fetchAfterError(record.workspace, error)),
      onLoss: (recovery) => this.loss.report(recovery),
    });
    this.versions = new VersionKeeper(() => subjectOf(this.entry.value), record.updatedAt);
    const textOf = (kept: readonly Cell[]) => () => serializeNotebook({ ...this.shell, cells: [...kept] });
    this.autosave = new Autosave(
      {
        id: this.id,
        cells: () => this.cells.snapshot(),
        replaceCells: (merged) => this.cells.replace(merged),
        restore: (kept) => addNotebook(this.entry.value, { ...this.shell, cells: kept }),
        onSaved: (before, after) => this.versions.noteChange(textOf(before), textOf(after)),
        onFailed: (error) => giveWayIfFull(error, () => JSON.stringify(this.cells.snapshot()).length).catch(() => {}),
      },
      { revision: record.revision, cells },
    );
  }

  /** Tells of lost variables now, before a cell runs on old values. It wakes nothing. */
  async checkForLoss(): Promise<void> {
    const info = await (await this.existingContext())?.info();
    if (!this.runner.isBusy.value) this.loss.foresee(info?.recovery);
  }

  toNotebook(): Notebook {
    return { ...this.shell, cells: this.cells.snapshot() };
  }

  /** Puts back cells of an earlier version. Those that are not here now have no claim on today's variables. */
  restoreCells(cells: Cell[]): void {
    const present = new Set(this.cells.snapshot());
    this.runner.stop();
    this.cells.replace(cells);
    for (const cell of this.cells.all.value) if (!present.has(cell.data.value)) cell.disownValues();
  }

  update(changes: Partial<NotebookEntry>): Promise<void> {
    this.entry.value = { ...this.entry.value, ...changes };
    return updateEntry(this.id, changes);
  }

  /** The context that the notebook has, without making one. */
  async existingContext(): Promise<Context | undefined> {
    const { contextId } = this.entry.value;
    try {
      return contextId ? await sandbox.getContext(contextId) : undefined;
    } catch (error) {
      if (!hasCode(error, "CONTEXT_NOT_FOUND")) throw error;
    }
  }

  /** One handle for all widgets, so that their views agree. A new one has them ask again whether they still exist. */
  widgetContext(): Promise<Context | undefined> {
    const stamp = this.contextStamp.peek();
    if (this.#widgetContext?.stamp !== stamp) this.#widgetContext = { stamp, handle: this.existingContext() };
    return this.#widgetContext.handle;
  }

  async connect(): Promise<Context> {
    const existing = await this.existingContext();
    if (existing) return existing;
    const { name, language, workspace, contextId, stoppedContext } = this.entry.value;
    this.isStarting.value = true;
    try {
      // By default there is no time limit, since someone is there to press Stop.
      const { timeoutMs = Number.POSITIVE_INFINITY, memoryLimitMb } = stoppedContext ?? {};
      // A replacement has a key of its own, or it could find an earlier context of this notebook, with other limits.
      const key = stoppedContext ? `${this.id} after ${stoppedContext.id}` : this.id;
      const options = { key, name, language, workspace, timeoutMs, memoryLimitMb, network: [] };
      const context = await sandbox.createContext(options);
      const message = "The notebook's context was stopped, so it now runs in another, with no network.";
      if (contextId) this.loss.notice.value = { ...VARIABLES_LOST, message };
      await installPins(context, this.shell);
      await this.update({ contextId: context.id });
      return context;
    } finally {
      this.isStarting.value = false;
    }
  }

  /** Wakes a sleeping context ahead of its next run. That run reports a failure. */
  warmUp(): void {
    if (this.contextInfo.value?.state === "asleep") this.complete("", 0).catch(() => {});
  }

  /** Typing never starts a context, and never waits behind a run. */
  async complete(code: string, cursor: number): Promise<Completion | undefined> {
    if (this.runner.isBusy.value) return;
    return (await this.existingContext())?.complete(code, cursor);
  }

  /** As `complete`. The run under way may also be another tab's, or an agent's. */
  async help(expression: string): Promise<Help | null | "busy"> {
    if (this.runner.isBusy.value) return "busy";
    const context = await this.existingContext();
    if (!context) return null;
    const { state } = await context.info();
    return state === "running" || state === "waiting_input" ? "busy" : context.help(expression);
  }

  /** Stores cells and variables now, as also happens by itself. Says what became of the variables. */
  async save(): Promise<"saved" | "running" | "unsaved"> {
    this.runner.outputs.flush();
    await this.autosave.sync();
    const context = await this.existingContext();
    const state = (await context?.info())?.state;
    if (this.runner.isBusy.value || state === "running" || state === "waiting_input") return "running";
    if (state === "idle") await context?.checkpoint();
    return (await context?.info())?.unsavedRuns ? "unsaved" : "saved";
  }

  /** Ends the run or, if there is none, what earlier runs left going. */
  async stop(): Promise<void> {
    const background = !this.isRunning.value;
    if (this.runner.isBusy.value) this.runner.stop();
    else await (await this.existingContext())?.interrupt({ background });
  }

  async restart(): Promise<void> {
    this.runner.stop();
    const context = await this.existingContext();
    if (context) await context.restart();
    else await this.update({ contextId: undefined });
    this.runner.outputs.forgetRuns();
    this.noteNewWorker();
  }

  /** The variables have been replaced, by a restart or an undo. */
  noteNewWorker(): void {
    this.loss.dismiss();
    this.runner.lastBinder.value = undefined;
    this.#restarts.value++;
  }
}
