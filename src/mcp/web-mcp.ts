import { selectTools } from "../tools/select.js";
import { toMcpResult } from "./result.js";
import type { ToolSelection, ToolSource } from "./tools.js";

export interface WebMcpOptions extends ToolSelection {
  /** Unregisters the tools, and interrupts their calls under way. */
  signal?: AbortSignal;
  /**
   * "data", the default, gives what `callTool` does. "mcp" gives MCP tool results, for a relay that passes them on as
   * they are.
   */
  results?: "data" | "mcp";
}

/** What we use of the WebMCP draft. */
interface ModelContext {
  registerTool(
    tool: {
      name: string;
      description: string;
      inputSchema: object;
      annotations: { untrustedContentHint: boolean; readOnlyHint?: boolean };
      execute(input: object, call?: { signal?: AbortSignal }): Promise<unknown>;
    },
    options: { signal: AbortSignal },
  ): Promise<void>;
}

/**
 * Offers the sandbox's tools to the browser's own agent. Experimental, as WebMCP is a draft. Resolves to false, having
 * registered nothing, where `document.modelContext` does not exist or `signal` has aborted.
 */
export async function registerWebMcp(sandbox: ToolSource, options: WebMcpOptions = {}): Promise<boolean> {
  const tools = selectTools(sandbox.tools, options.tools);
  const modelContext = (globalThis.document as { modelContext?: ModelContext } | undefined)?.modelContext;
  if (!modelContext || options.signal?.aborted) return false;

  const failed = new AbortController();
  const withSignal = (own: AbortSignal, other?: AbortSignal) => (other ? AbortSignal.any([own, other]) : own);
  const signal = withSignal(failed.signal, options.signal);
  try {
    for (const { name, description, inputSchema, annotations } of tools) {
      await modelContext.registerTool(
        {
          name,
          description,
          inputSchema,
          // Output, files and even the names of contexts may have been written by guest code.
          annotations: { untrustedContentHint: true, readOnlyHint: annotations?.readOnlyHint },
          async execute(input, call) {
            const answer = await sandbox.callTool(name, input, { signal: withSignal(signal, call?.signal) });
            return options.results === "mcp" ? toMcpResult(answer) : answer;
          },
        },
        { signal },
      );
    }
    return true;
  } catch (error) {
    // All or none: a name that the page has already taken must not leave half of the tools behind.
    failed.abort();
    if (options.signal?.aborted) return false;
    throw error;
  }
}
