import { warnOnFailure } from "../async/dispose.js";
import { loadOnce } from "../async/load-once.js";
import { ignore } from "../async/signals.js";
import type { Context, Language, Sandbox } from "../protocol/api.js";
import { SandboxError } from "../protocol/errors.js";
import { createSandbox } from "./open.js";

/** The context of a `SandboxTool`, apart from the tool so that it can be freed once the tool is collected. */
export class ToolResources {
  readonly #own = loadOnce(() => this.#make());
  #closed = false;

  constructor(
    private readonly given: { context?: Context; sandbox?: Sandbox },
    private readonly language: Language,
  ) {}

  get makesContext(): boolean {
    return !this.given.context;
  }

  async context(): Promise<Context> {
    if (this.#closed) throw new SandboxError("SANDBOX_CLOSED", "The tool is closed");
    if (this.given.context) return this.given.context;
    return (await this.#own()).context;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await (await this.#own.begun()?.catch(ignore))?.free();
  }

  async #make(): Promise<{ context: Context; free(): Promise<void> }> {
    const sandbox =
      this.given.sandbox ?? (await createSandbox({ name: "sandtab-tool", persist: false, learn: "stored" }));
    const isOurs = sandbox !== this.given.sandbox;
    try {
      const context = await sandbox.createContext({ name: "SandboxTool", language: this.language, temporary: true });
      return { context, free: () => (isOurs ? sandbox.close() : warnOnFailure(context.stop())) };
    } catch (error) {
      if (isOurs) await sandbox.close();
      throw error;
    }
  }
}
