import { abortable } from "../async/signals.js";
import { download } from "../packages/download.js";
import { isWheelUrl } from "../packages/wheel-url.js";
import type { Context, Language, RunOptions, RunResult, Sandbox } from "../protocol/api.js";
import { messageOf, SandboxError } from "../protocol/errors.js";
import type { Completion } from "../protocol/kernel.js";
import { say } from "../render/words.js";
import { ask } from "./ask.js";
import { CellOutputs } from "./cell-outputs.js";
import { Attempts } from "./exercise/attempts.js";
import type { Attempt } from "./exercise/check.js";
import type { CellMarkup } from "./markup.js";
import type { Member, Outcome } from "./member.js";
import { sandboxFor } from "./sandboxes.js";
import type { CellView } from "./view.js";

const endings = () => ({
  error: say("Failed"),
  interrupt: say("Stopped"),
  timeout: say("Timed out"),
  memory: say("Out of memory"),
  crash: say("Crashed"),
});

/** Runs a group's cells in one sandbox context, which has a workspace of its own. */
export class CellRunner {
  readonly #fetched = new Set<string>();
  readonly #installed = new Set<string>();
  readonly #outputs = new CellOutputs();
  readonly #attempts: Attempts;
  readonly #unsubscribe: () => void;

  private constructor(
    private readonly sandbox: Sandbox,
    private readonly context: Context,
  ) {
    this.#attempts = new Attempts(context);
    this.#unsubscribe = sandbox.on("output", ({ contextId, executionCount, output }) => {
      if (contextId === context.id && executionCount !== undefined) this.#outputs.showLate(executionCount, output);
    });
  }

  static async start(cells: CellMarkup[]): Promise<CellRunner> {
    const sandbox = await sandboxFor(cells);
    const context = await sandbox.createContext({
      name: "cell",
      language: cells[0]?.language as Language,
      temporary: true,
      // Only a new context takes wheels by URL. Other packages wait for the cell that names them.
      packages: [...new Set(cells.flatMap(({ packages }) => packages.filter(isWheelUrl)))],
    });
    return new CellRunner(sandbox, context);
  }

  /** Installs the packages and fetches the files that a cell names. A file is fetched once, so code's changes to it last. */
  async prepare({ packages, files }: CellMarkup, view: CellView, signal: AbortSignal): Promise<void> {
    const missing = packages.filter((name) => !isWheelUrl(name) && !this.#installed.has(name));
    if (missing.length > 0) {
      view.status = say("Loading {name}…", { name: missing.join(", ") });
      await abortable(this.context.install(missing, { signal }), signal);
      for (const name of missing) this.#installed.add(name);
    }
    await Promise.all(files.filter((file) => !this.#fetched.has(file)).map((file) => this.#fetch(file, signal)));
  }

  /**
   * Whether the worker was replaced and some variables did not come back, as JavaScript's generators do not after sleep.
   * A loss is reported with the next run's result, so an empty run finds it out before any cell meets it.
   */
  async hasLostVariables(signal: AbortSignal): Promise<boolean> {
    if ((await this.context.info()).state === "idle") return false;
    return (await this.context.run("", { signal })).recovery !== undefined;
  }

  /**
   * Shows the run in `view`, as it happens. That is another cell's view when `cell` is a hidden setup cell. With `stdin`,
   * the reader is asked nothing.
   */
  async run(cell: Member, code: string, view: CellView, options: RunOptions): Promise<RunResult> {
    const { end, asking, answered, ...callbacks } = this.#outputs.begin(cell, view, this.context);
    const ended = new AbortController();
    const showRunning = () => {
      view.status = say("Running…");
    };
    const unsubscribe = this.sandbox.on("progress", ({ contextId = this.context.id, label, loaded, total }) => {
      if (contextId !== this.context.id) return;
      if (loaded === total) showRunning();
      else view.status = say("Loading {name}…", { name: label });
    });
    const onInput: RunOptions["onInput"] = async (prompt, details) => {
      view.status = say("Waiting for input");
      asking(prompt);
      const line = await ask(view, prompt, details?.secret === true, ended.signal);
      if (line === null) return null;
      answered(prompt, details?.secret ? "········" : line);
      showRunning();
      return line;
    };
    showRunning();
    try {
      await this.#attempts.begin(cell, code);
      const result = await this.context.run(code, {
        timeoutMs: cell.markup.timeoutMs,
        ...options,
        ...callbacks,
        ...(!options.stdin && { onInput }),
      });
      end(result.outputs);
      view.status = result.success
        ? say("Done in {time}", { time: formatDuration(result.durationMs) })
        : endings()[result.abortReason ?? "error"];
      view.problem = result.recovery?.message ?? "";
      await this.#attempts.end(cell);
      return result;
    } catch (error) {
      view.status = "";
      throw error;
    } finally {
      ended.abort();
      unsubscribe();
    }
  }

  async judge(attempt: Omit<Attempt, "context">): Promise<Outcome> {
    const { judgeAttempt } = await import("./exercise/check.js");
    return judgeAttempt({ ...attempt, context: this.context });
  }

  /** A context that sleeps is left asleep. */
  async complete(code: string, cursor: number): Promise<Completion | undefined> {
    if ((await this.context.info()).state === "idle") return this.context.complete(code, cursor);
  }

  /** Shows no more output of a cell that has left the group. */
  forget(cell: Member): void {
    this.#outputs.forget(cell);
    this.#attempts.forget(cell);
  }

  close(): Promise<void> {
    this.#unsubscribe();
    return this.context.stop();
  }

  async #fetch(file: string, signal: AbortSignal): Promise<void> {
    const [, path, link = file] = file.match(/^([^=?:]+)=(.+)$/) ?? [];
    const { href, pathname } = new URL(link, document.baseURI);
    const data = await download(href, { signal }).catch((cause) => {
      throw new SandboxError("FILE_NOT_FOUND", `${href} ${messageOf(cause)}`, { cause });
    });
    const name = path ?? decodeURIComponent(pathname.slice(pathname.lastIndexOf("/") + 1));
    await this.context.files.write(name, data);
    this.#fetched.add(file);
  }
}

function formatDuration(ms: number): string {
  return ms < 1000 ? `${Math.ceil(ms)} ms` : `${(ms / 1000).toFixed(1)} s`;
}
