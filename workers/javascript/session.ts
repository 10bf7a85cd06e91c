import type { TaskOutcome } from "../../src/protocol/kernel.js";
import type { Outputs } from "../shared/outputs.js";
import { displayBundleOf } from "./display.js";
import { Form } from "./forms.js";
import { inherits } from "./inspect.js";
import type { ModuleLoader } from "./modules/loader.js";
import { toJson } from "./sandtab-module.js";
import type { Supervisor } from "./supervisor.js";

type AnyGenerator = Generator<unknown, unknown, unknown> | AsyncGenerator<unknown, unknown, unknown>;
type Step = { method: "next" | "throw" | "return"; value?: unknown };
type Standing = NonNullable<TaskOutcome["session"]>;

const GENERATORS: object[] = [function* () {}, async function* () {}].map((it) => Object.getPrototypeOf(it.prototype));

function isGenerator(value: unknown): value is AnyGenerator {
  return GENERATORS.some((prototype) => inherits(value, prototype));
}

/** Drives a session's function from one form to the next. */
export class SessionRunner {
  /** The generators paused at the current form, innermost last. */
  #paused: AnyGenerator[] | undefined;

  constructor(
    private readonly output: Outputs,
    private readonly supervisor: Supervisor,
  ) {}

  async start(loader: ModuleLoader, filePath: string, funcName: string, paramsJson: string): Promise<Standing> {
    const { owner } = this.supervisor;
    this.#paused = undefined;
    const { exports } = await loader.load(`./${filePath}`);
    const main = exports[funcName] ?? (funcName === "main" ? exports.default : undefined);
    if (typeof main !== "function") {
      throw new TypeError(`${filePath} does not export a function named ${JSON.stringify(funcName)}`);
    }
    const value = this.supervisor.resume(owner, await main(JSON.parse(paramsJson)));
    return isGenerator(value) ? this.#drive([value], { method: "next" }) : completed(value);
  }

  async resume(answersJson: string): Promise<Standing> {
    const stack = this.#take();
    if (!stack) {
      throw new Error(
        "This session's generator is gone: JavaScript cannot save one, and its worker was replaced. " +
          "Start the session again with its inputs",
      );
    }
    return this.#drive(stack, { method: "next", value: JSON.parse(answersJson) });
  }

  /**
   * Closes the paused generators, innermost first, so that their `finally` blocks run. One that yields a form there is
   * abandoned.
   */
  async cancel(): Promise<Standing> {
    let step: Step = { method: "return" };
    for (const generator of this.#take()?.reverse() ?? []) {
      step = await this.#drive([generator], step, true).then(
        (): Step => ({ method: "return" }),
        (error): Step => ({ method: "throw", value: error }),
      );
    }
    if (step.method === "throw") throw step.value;
    return { status: "completed" };
  }

  #take(): AnyGenerator[] | undefined {
    const stack = this.#paused;
    this.#paused = undefined;
    return stack;
  }

  /** A generator that is yielded runs as if by `yield*`. */
  async #drive(stack: AnyGenerator[], first: Step, cancelling = false): Promise<Standing> {
    const { owner } = this.supervisor;
    let step = first;
    for (let generator = stack.at(-1); generator; generator = stack.at(-1)) {
      this.supervisor.resume(owner, undefined);
      let result: IteratorResult<unknown>;
      try {
        result = await generator[step.method](step.value);
      } catch (error) {
        stack.pop();
        step = { method: "throw", value: error };
        continue;
      }
      const { done, value } = this.supervisor.resume(owner, result);
      if (done) {
        stack.pop();
        step = { method: "next", value };
      } else if (value instanceof Form && !cancelling) {
        const formJson = toJson(value, "The form") ?? "";
        this.#paused = stack;
        return { status: "waiting", formJson };
      } else if (isGenerator(value)) {
        stack.push(value);
        step = { method: "next" };
      } else step = value instanceof Form ? { method: "return" } : this.#show(value);
    }
    if (step.method === "throw") throw step.value;
    return completed(step.value);
  }

  /** A value that cannot be shown is an error at its `yield`. */
  #show(value: unknown): Step {
    try {
      if (value !== undefined && value !== null) this.output.display(displayBundleOf(value));
      return { method: "next" };
    } catch (error) {
      return { method: "throw", value: error };
    }
  }
}

function completed(result: unknown): Standing {
  return { status: "completed", resultJson: toJson(result, "The session's result") };
}
