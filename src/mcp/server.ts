import {
  fromJsonSchema,
  type JsonSchemaType,
  type jsonSchemaValidator,
  McpServer,
  type ServerContext,
  type Transport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import { version } from "../../package.json";
import { asyncDispose } from "../async/dispose.js";
import type { Output, OutputEdit } from "../protocol/outputs.js";
import { chartTypeOf } from "../protocol/pictures.js";
import { selectTools } from "../tools/select.js";
import { ProgressReporter } from "./progress.js";
import { toMcpResult } from "./result.js";
import type { ToolSelection, ToolSource } from "./tools.js";
import { type McpTransport, MessagePortTransport } from "./transport.js";

export interface McpConnection extends AsyncDisposable {
  /** Interrupts the calls under way and closes the transport. The sandbox stays open. */
  close(): Promise<void>;
}

/** Turns off the SDK's check of arguments. The sandbox makes its own, with errors that have a code and suit a model. */
const acceptAll: jsonSchemaValidator = {
  getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
};

function toSchema(schema: object) {
  return fromJsonSchema<object>(schema as JsonSchemaType, acceptAll);
}

async function call(sandbox: ToolSource, name: string, args: object, { mcpReq }: ServerContext) {
  const progressToken = mcpReq._meta?.progressToken;
  const notify = (params: object) =>
    // A failure means that the client has gone, and the abort signal then ends its call.
    mcpReq.notify({ method: "notifications/progress", params: { progressToken, ...params } }).catch(() => {});
  const progress = progressToken === undefined ? undefined : new ProgressReporter(notify);
  try {
    const charts: { mimeType: string; spec: unknown }[] = [];
    const onOutput = (output: Output | OutputEdit) => {
      progress?.add(output);
      const mimeType = "data" in output && chartTypeOf(output.data);
      if (mimeType) charts.push({ mimeType, spec: output.data[mimeType] });
    };
    const result = await toMcpResult(await sandbox.callTool(name, args, { signal: mcpReq.signal, onOutput }));
    // `_meta` reaches the client's app and not its model.
    return charts.length > 0 ? { ...result, _meta: { "sandtab/charts": charts } } : result;
  } finally {
    progress?.stop();
  }
}

/** Serves the sandbox's tools to the MCP client at the other end of a port or of any transport of the SDK. */
export async function serveMcp(
  sandbox: ToolSource,
  target: McpTransport | MessagePort,
  options: ToolSelection = {},
): Promise<McpConnection> {
  const tools = selectTools(sandbox.tools, options.tools);
  const createServer = () => {
    const server = new McpServer({ name: "sandtab", version }, { capabilities: { tools: { listChanged: false } } });
    for (const { name, description, inputSchema, outputSchema, annotations } of tools) {
      const definition = {
        description,
        annotations,
        inputSchema: toSchema(inputSchema),
        outputSchema: toSchema(outputSchema),
      };
      server.registerTool(name, definition, (args, context) => call(sandbox, name, args, context));
    }
    return server;
  };
  const transport = "postMessage" in target ? new MessagePortTransport(target) : target;
  // Despite its name this takes any transport. Unlike `server.connect`, it speaks the 2025 and the 2026 protocol.
  const { close } = serveStdio(createServer, { transport: transport as Transport });
  return { close, [asyncDispose]: close };
}
