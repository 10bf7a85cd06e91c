export { type McpConnection, serveMcp } from "./server.js";
export type { ToolSelection } from "./tools.js";
export { type McpTransport, MessagePortTransport } from "./transport.js";
export { registerWebMcp, type WebMcpOptions } from "./web-mcp.js";
