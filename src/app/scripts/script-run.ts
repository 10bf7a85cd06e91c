import { signal } from "@preact/signals";
import type { Context, Language, Output, OutputEdit, RunOptions, RunResult } from "sandtab";
import { CappedOutputs } from "sandtab/render";
import { abortable, ignore } from "../../async/signals.js";
import { echoOf, isEnding } from "../../outputs/answers.js";
import { fetchAfterError, fetchForCode } from "../contents/for-code.js";
import { baseName, folderOf, MAX_NAME_CHARS } from "../notebook/names.js";
import { Paced } from "../notebook/paced.js";
import { Questions } from "../notebook/questions.js";
import { plainMessage } from "../notices/plain-words.js";
import { sandbox } from "../sandbox/sandbox.js";
import { saveEverything } from "../saving/unsaved-work.js";

export interface Script {
  workspace: string;
  path: string;
  language: Language;
  code: string;
  steps: boolean;
}

const SHOW_MS = 30;

const ENDINGS = {
  error: "Failed",
  interrupt: "Stopped",
  timeout: "Timed out",
  memory: "Out of memory",
  crash: "Crashed",
};

/** JavaScript runs as a cell, which is Node's main script here. A cell cannot export, so a module is imported instead. */
function mainCodeOf({ path, language, code }: Script): string {
  const isModule = language !== "python" && /^\s*export\b/m.test(code);
  return isModule ? `await import(${JSON.stringify(`./${baseName(path)}`)})` : code;
}

/** One run of a script, in a context of its own, and what is typed at its prompt afterwards. */
export class ScriptRun {
  readonly outputs = signal<readonly Output[]>([]);
  readonly status = signal("");
  readonly isBusy = signal(false);
  readonly context = signal<Context>();
  readonly questions = new Questions();
  readonly prompt: string;
  readonly #shown = new CappedOutputs();
  readonly #showing = new Paced(SHOW_MS, () => {
    this.outputs.value = this.#shown.toArray();
  });
  readonly #starting: Promise<Context>;
  readonly #unsubscribe = sandbox.on("output", ({ contextId, output }) => {
    if (contextId === this.context.peek()?.id) this.#push(output);
  });
  #stop = new AbortController();

  constructor(readonly script: Script) {
    this.prompt = script.language === "python" ? ">>>" : ">";
    this.#starting = this.#start();
    void this.#run(mainCodeOf(script), { script: script.path, steps: script.steps, untilIdle: true });
  }

  /** Runs a line with the variables that the script left. */
  evaluate(line: string): void {
    const last = this.#shown.toArray().at(-1);
    const gap = last?.output_type === "stream" && !last.text.endsWith("\n") ? "\n" : "";
    this.#push({ output_type: "stream", name: "stdout", text: `${gap}\x1b[1m${this.prompt} ${line}\x1b[0m\n` });
    void this.#run(line, {});
  }

  /** Also ends the timers, threads and processes that the script left. */
  stop(): void {
    this.#stop.abort();
    this.context.peek()?.interrupt({ background: true }).catch(ignore);
  }

  close(): void {
    this.#stop.abort();
    this.#unsubscribe();
    this.#starting.then((context) => context.stop()).catch(ignore);
  }

  async #start(): Promise<Context> {
    const { workspace, path, language, code } = this.script;
    await saveEverything();
    await fetchForCode(workspace, code, folderOf(path));
    this.context.value = await sandbox.createContext({
      name: baseName(path).slice(0, MAX_NAME_CHARS),
      language,
      workspace,
      temporary: true,
      network: [],
      // Someone is there to press Stop.
      timeoutMs: Number.POSITIVE_INFINITY,
    });
    return this.context.value;
  }

  async #run(code: string, options: RunOptions): Promise<void> {
    this.#stop = new AbortController();
    const { signal } = this.#stop;
    this.isBusy.value = true;
    this.status.value = "Starting";
    try {
      const context = await abortable(this.#starting, signal);
      const result = await context.run(code, {
        ...options,
        signal,
        folder: folderOf(this.script.path),
        onStart: () => {
          this.status.value = "Running";
        },
        // How the run ended is taken from its result, which has that even if the worker is gone.
        onOutput: (output) => isEnding(output) || this.#push(output),
        onInput: async (prompt, details) => {
          this.#showing.flush();
          const answer = await this.questions.ask(prompt, details?.secret);
          this.#push(echoOf(this.#shown.toArray(), prompt, details?.secret ? "········" : (answer ?? "")));
          return answer;
        },
      });
      this.#end(result, options.script !== undefined);
    } catch (error) {
      this.status.value = signal.aborted ? ENDINGS.interrupt : plainMessage(error);
    } finally {
      this.#showing.flush();
      this.questions.close();
      this.isBusy.value = false;
    }
  }

  #end({ success, abortReason = "error", error, outputs, recovery }: RunResult, isScript: boolean): void {
    for (const output of outputs.filter(isEnding)) if (!isScript || output.output_type === "error") this.#push(output);
    this.status.value = recovery?.message ?? (success ? "Finished" : ENDINGS[abortReason]);
    if (error) fetchAfterError(this.script.workspace, error).catch(ignore);
  }

  #push(output: Output | OutputEdit): void {
    this.#shown.apply(output);
    this.#showing.request();
  }
}
