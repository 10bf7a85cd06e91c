import type { Context, ExecOptions, ExecResult, RunOptions, RunResult } from "../protocol/api.js";
import type { Exchange } from "../protocol/link.js";
import type { Question } from "../remote/messages.js";

/** A Context handle that the embed holds for the page, with the page's callbacks attached in place of their stand-ins. */
export class ServedContext {
  /** Guest code calls the page's functions only during a run of the handle, so any of these can carry the question. */
  readonly #runs = new Set<Required<Exchange>>();
  #context!: Context;

  /** `make` gets the page's context options, with `functions` that work. */
  static async from(options: unknown, make: (options: never) => Promise<Context>): Promise<ServedContext> {
    const served = new ServedContext();
    const functions = (options as { functions?: unknown } | null | undefined)?.functions;
    const callPage = (name: string) => async (value: unknown) => {
      const [run] = served.#runs;
      return JSON.parse(String((await run?.ask({ kind: "call", name, value } satisfies Question)) ?? null));
    };
    attach(functions, callPage);
    // A described function is an object, with a `run`.
    for (const [name, field] of Object.entries(Object(functions))) attach(field, () => callPage(name));
    served.#context = await make(options as never);
    return served;
  }

  get context(): Context {
    return this.#context;
  }

  async run(code: unknown, options: unknown, exchange: Required<Exchange>): Promise<RunResult> {
    const onInput = (prompt: string, details?: object) =>
      exchange.ask({ kind: "input", prompt, ...details } satisfies Question);
    attach(options, (name) => (name === "onInput" ? onInput : exchange.note));
    this.#runs.add(exchange);
    try {
      return await this.#context.run(code as string, options as RunOptions);
    } finally {
      this.#runs.delete(exchange);
    }
  }

  exec(command: unknown, options: unknown, { note, ask }: Required<Exchange>): Promise<ExecResult> {
    attach(options, (name) => (name === "onInput" ? () => ask(null) : note));
    return this.#context.exec(command as string, options as ExecOptions);
  }
}

/** Replaces each function among an object's fields. All else stays, for the sandbox to accept or refuse. */
function attach(object: unknown, replacement: (name: string) => unknown): void {
  if (typeof object !== "object" || object === null) return;
  for (const [name, field] of Object.entries(object)) {
    if (typeof field === "function") Object.defineProperty(object, name, { value: replacement(name) });
  }
}
