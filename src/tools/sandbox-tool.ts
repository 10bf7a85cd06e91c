import * as z from "zod/mini";
import { ignore } from "../async/signals.js";
import { DEFAULT_LANGUAGE, languages } from "../languages.js";
import type { Context, Language, Sandbox, ToolDefinition } from "../protocol/api.js";
import { SandboxError } from "../protocol/errors.js";
import { validate } from "../protocol/validate.js";
import { warnOnFailure } from "../sandbox/dispose.js";
import { freeWhenCollected, keepAlive } from "../sandbox/finalize.js";
import { contextErrorCodes, languageSchema } from "../sandbox/options.js";
import { DEFAULT_TIMEOUT_S } from "./context-tools.js";
import { listFiles, readFile, writeFile } from "./file-tools.js";
import { MODEL_TEXT_CHARS, runForModel } from "./model-output.js";
import { asFailure, definitionOf, optional, type ToolResult, withoutNulls } from "./tool.js";
import { ToolResources } from "./tool-resources.js";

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

const inputSchema = z.object({
  action: z.enum(["execute_code", "create_file", "read_file", "list_files", "get_status"]),
  content: optional(z.string(), "The code for execute_code, or the text for create_file."),
  filename: optional(z.string(), "For create_file and read_file, relative to the working directory."),
});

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
      "list_files lists the working directory, and get_status describes the sandbox.";
    this.definition = definitionOf("sandbox", { description, input: inputSchema, output: z.looseObject({}) });
  }

  /** Never throws: a failure is `{ error, code }`. */
  async invoke(input: SandboxToolInput): Promise<Record<string, unknown>> {
    const resources = this.#resources;
    try {
      const checked = validate(inputSchema, withoutNulls(input), "input");
      if (resources.makesContext)
        this.#onClosed ??= freeWhenCollected(this, "SandboxTool", resources.close.bind(resources));
      return await keepAlive(this, () => perform(resources, checked));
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

async function perform(resources: ToolResources, input: SandboxToolInput): Promise<ToolResult> {
  const required = (name: "content" | "filename"): string => {
    const value = input[name];
    if (value === undefined) throw new SandboxError("INVALID_PARAMS", `${name}: required for ${input.action}`);
    return value;
  };
  switch (input.action) {
    case "execute_code": {
      const code = required("content");
      const options = { timeoutMs: DEFAULT_TIMEOUT_S * 1000, maxOutputChars: MODEL_TEXT_CHARS };
      return runForModel(await (await resources.context()).run(code, options));
    }
    case "create_file": {
      const [filename, content] = [required("filename"), required("content")];
      return { success: true, ...(await writeFile((await resources.context()).files, filename, content)) };
    }
    case "read_file": {
      const filename = required("filename");
      return { success: true, ...(await readFile((await resources.context()).files, filename)) };
    }
    case "list_files":
      return { success: true, ...(await listFiles((await resources.context()).files)) };
    case "get_status": {
      const { id, language, status, state, abortedLastRun } = await (await resources.context()).info();
      return { success: true, context_id: id, language, status, state, aborted_last_run: abortedLastRun };
    }
  }
}
