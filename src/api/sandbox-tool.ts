import { actionSchemas } from "virtual:tool-definitions";
import * as z from "zod/mini";
import { warnOnFailure } from "../async/dispose.js";
import { freeWhenCollected, keepAlive } from "../async/finalize.js";
import { loadOnce } from "../async/load-once.js";
import { ignore } from "../async/signals.js";
import { contextErrorCodes, languageSchema } from "../context/options.js";
import { DEFAULT_LANGUAGE, languages } from "../languages.js";
import type { Context, Language, Sandbox, ToolDefinition } from "../protocol/api.js";
import { validate } from "../protocol/validate.js";
import { asFailure } from "../tools/result.js";
import { ToolResources } from "./tool-resources.js";

const loadActions = loadOnce(() => import("../tools/actions.js"));

export interface SandboxToolOptions {
  context?: Context;
  sandbox?: Sandbox;
  language?: Language;
}

export interface SandboxToolInput {
  /** Open to new members. */
  action: "execute_code" | "create_file" | "read_file" | "list_files" | "get_status";
  content?: string;
  filename?: string;
}

/**
 * One agent tool over one context, so that a model sees nothing else. Without `context` it makes its own at first use,
 * never stored. `close()`, `using` or `await using` frees what it made and nothing that it was given.
 */
export class SandboxTool implements Disposable, AsyncDisposable {
  readonly definition: ToolDefinition;
  readonly #resources: ToolResources;
  #onClosed: (() => void) | undefined;

  constructor(options: SandboxToolOptions = {}) {
    const { language } = validate(
      z.object({ language: z.optional(languageSchema) }),
      options,
      "options",
      contextErrorCodes,
    );
    this.#resources = new ToolResources(options, language ?? DEFAULT_LANGUAGE);
    const label =
      language || !options.context
        ? `${languages[language ?? DEFAULT_LANGUAGE].label} code`
        : "code (get_status tells the language)";
    const description =
      `Run ${label} in a private sandbox, and work with its files. execute_code runs \`content\` like a notebook cell: variables ` +
      "persist and the last expression is the result. create_file writes `content` to `filename`, read_file reads it, " +
      "list_files lists the working directory (/mnt/data), and get_status describes the sandbox.";
    this.definition = { name: "sandbox", description, ...actionSchemas };
  }

  /** Never throws: a failure is `{ error, code }`. */
  async invoke(input: SandboxToolInput): Promise<Record<string, unknown>> {
    const resources = this.#resources;
    try {
      if (resources.makesContext)
        this.#onClosed ??= freeWhenCollected(this, "SandboxTool", resources.close.bind(resources));
      return await keepAlive(this, async () => (await loadActions()).perform(resources, input));
    } catch (error) {
      return asFailure(error);
    }
  }

  close(): Promise<void> {
    this.#onClosed?.();
    this.#onClosed = ignore;
    return this.#resources.close();
  }

  [Symbol.dispose](): void {
    void warnOnFailure(this.close());
  }

  [Symbol.asyncDispose](): Promise<void> {
    return warnOnFailure(this.close());
  }
}
