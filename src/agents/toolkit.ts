import type { Context, Sandbox, ToolCallOptions, ToolDefinition } from "../protocol/api.js";
import { SandboxError } from "../protocol/errors.js";
import { partsOf, SAFE_SIDE, withFittedPictures } from "../tools/pictures.js";
import { asFailure, type ToolResult } from "../tools/result.js";
import { selectTools } from "../tools/select.js";
import { type AiSdkTool, clientTools } from "./ai-sdk.js";
import { Deliveries } from "./deliveries.js";
import type { Call, Spelling } from "./dialects/dialect.js";
import { type Dialect, type DialectMessage, type DialectTool, dialects } from "./dialects/index.js";
import { download, linkedFiles, upload } from "./files.js";
import { decodeArguments, mapValues, type Portable } from "./schemas.js";
import { sourceOf } from "./sources.js";

export interface ToolkitOptions {
  /** Names of the tools to offer. All of a sandbox's by default, and `run_code` alone for a context. */
  tools?: readonly string[];
  /** Set it to false for a model that lacks its provider's own shell and editor: `bash` and `edit` are then functions. */
  providerTools?: boolean;
}

export interface Toolkit {
  /** The tools in no provider's dialect, as plain JSON. A server makes its `clientTools` from these. */
  readonly tools: readonly ToolDefinition[];
  /** For the system prompt: what the shell has and lacks, which a provider's own tool has no place for. Else empty. */
  readonly instructions: string;
  /** The request's `tools`, as they are. */
  definitions<D extends Dialect>(dialect: D): DialectTool<D>[];
  /**
   * Carries out the tool calls of one model turn in order, as the provider's SDK gave them, and returns what to append
   * to the conversation, with pictures as pictures. Parts of the turn that are no calls are passed over. Whatever the
   * model sent, it never throws.
   */
  answer<D extends Dialect>(
    dialect: D,
    calls: readonly object[] | null | undefined,
    options?: ToolCallOptions,
  ): Promise<DialectMessage<D>[]>;
  /** The `tools` of the AI SDK's generateText and streamText. */
  aiSdk(options?: Pick<ToolCallOptions, "onOutput">): Record<string, AiSdkTool>;
  /** Carries out a call that the AI SDK passed to `onToolCall`, and gives its output. Never throws. */
  call(call: { toolCallId?: string; toolName: string; input: unknown }, options?: ToolCallOptions): Promise<ToolResult>;
  /** Stores a file, and gives the path to tell the model: "/mnt/data/sales.csv", or "…/sales (2).csv" if that is taken. */
  upload(file: Blob, name?: string): Promise<string>;
  /** The file behind a link such as "sandbox:/mnt/data/report.xlsx". */
  download(link: string): Promise<File>;
  /** The files that a reply links to. Links to files that do not exist are passed over. */
  linkedFiles(reply: string | null | undefined): Promise<File[]>;
}

/**
 * For a sandbox, its tools. For a context, `run_code`, and if they are named, `bash`, `edit` and others. Such a
 * context is a chat, and so gets a workspace of its own unless it was made with a named one.
 */
export function toolkit(from: Sandbox | Context, options: ToolkitOptions = {}): Toolkit {
  const source = sourceOf(from);
  const tools = selectTools(source.tools, options.tools ?? source.usualTools);
  const deliveries = new Deliveries(from.profile.storedAs);
  const instructions = (tools.some(({ name }) => name === "bash") && source.shell) || "";

  /** A provider's own tools have no argument for a context, so a sandbox's stay functions. */
  function define<Tool>({ define, own }: Spelling<object, Tool, unknown>): Tool[] {
    if (!own || !source.contextId || options.providerTools === false) return define(tools);
    return tools.flatMap((tool) => {
      if (own[tool.name]) return structuredClone(own[tool.name]) as Tool;
      if (tool.name !== "run_code" || !instructions) return define([tool]);
      // The model learns of its shell here, even if the system prompt says nothing.
      const { properties, ...schema } = tool.inputSchema as Portable;
      const code = {
        ...properties?.code,
        description: `${properties?.code?.description}\nThe shell tool: ${instructions}`,
      };
      return define([{ ...tool, inputSchema: { ...schema, properties: { ...properties, code } } }]);
    });
  }

  async function perform(call: Call, maxSide: number, options?: ToolCallOptions): Promise<ToolResult> {
    try {
      const { name, input, form } = call;
      const tool = tools.find((it) => it.name === name);
      if (!tool)
        throw new Error(
          `There is no tool ${JSON.stringify(name)}. There are: ${tools.map((it) => it.name).join(", ")}`,
        );
      const args = (decodeArguments(tool.inputSchema, input) ?? {}) as Record<string, unknown>;
      const run = () => source.callTool(form ?? name, args, options);
      const target = targetOf(name, args, source.contextId);
      const result = await deliveries.once({ ...call, input: args }, target, run, options?.signal);
      return await withFittedPictures(result, maxSide);
    } catch (error) {
      return asFailure(error);
    }
  }

  const call: Toolkit["call"] = ({ toolCallId: id, toolName: name, input }, options) =>
    perform({ id, name, input }, SAFE_SIDE, options);

  return {
    tools,
    instructions,
    definitions: (dialect) => define(spellingOf(dialect)),
    async answer(dialect, calls, options) {
      const spelling = spellingOf(dialect);
      const read = [calls ?? []].flat().flatMap((item) => spelling.read(Object(item)) ?? []);
      const answers = await Promise.all(
        read.map(async (call) => ({ call, ...partsOf(await perform(call, spelling.maxSide, options)) })),
      );
      return answers.length > 0 ? spelling.write(answers) : [];
    },
    aiSdk: ({ onOutput } = {}) =>
      mapValues(clientTools(tools), (tool, toolName) => ({
        ...tool,
        execute: (input, { toolCallId, abortSignal: signal } = {}) =>
          call({ toolCallId, toolName, input }, { signal, onOutput }),
      })),
    call,
    upload: async (file, name) => upload(await source.files(), file, name),
    download: async (link) => download(await source.files(), link),
    linkedFiles: async (reply) => linkedFiles(await source.files(), reply ?? ""),
  };
}

/** What a call changes that outlives the page, if doing it twice could do harm. */
function targetOf(name: string, args: Record<string, unknown>, contextId = args.context_id): unknown {
  if (name === "bash" || (name === "edit" && args.command !== "view")) return contextId || "shell";
  return { run_code: contextId, undo_run: contextId, resume_session: args.session_id }[name];
}

function spellingOf<D extends Dialect>(dialect: D): Spelling<object, DialectTool<D>, DialectMessage<D>> {
  if (Object.hasOwn(dialects, dialect)) return dialects[dialect] as never;
  throw new SandboxError("INVALID_PARAMS", `dialect: expected one of ${Object.keys(dialects).join(", ")}`);
}
