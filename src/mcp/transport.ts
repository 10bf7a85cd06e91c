/** The part of the MCP SDK's `Transport` that we use, spelled out so that our types need no other package. */
export interface McpTransport {
  start(): Promise<void>;
  send(message: object, options?: object): Promise<void>;
  close(): Promise<void>;
  onmessage?(message: object, extra?: object): void;
  onerror?(error: Error): void;
  onclose?(): void;
}

/** Carries JSON-RPC messages over a port, one object a message. It serves either end: a client can connect with it. */
export class MessagePortTransport implements McpTransport {
  onmessage?(message: object, extra?: object): void;
  onerror?(error: Error): void;
  onclose?(): void;
  readonly #port: MessagePort;
  readonly #listening = new AbortController();

  constructor(port: MessagePort) {
    this.#port = port;
  }

  async start(): Promise<void> {
    const { signal } = this.#listening;
    this.#port.addEventListener("message", ({ data }) => this.#receive(data), { signal });
    // Only some engines tell a port that its other end has gone.
    this.#port.addEventListener("close", () => void this.close(), { signal });
    this.#port.start();
  }

  async send(message: object): Promise<void> {
    if (this.#listening.signal.aborted) throw new Error("The MCP transport is closed.");
    this.#port.postMessage(message);
  }

  async close(): Promise<void> {
    if (this.#listening.signal.aborted) return;
    this.#listening.abort();
    this.#port.close();
    this.onclose?.();
  }

  /** The SDK checks the rest of a message's shape. */
  #receive(data: { jsonrpc?: unknown } | null): void {
    if (data?.jsonrpc === "2.0") this.onmessage?.(data);
    else this.onerror?.(new Error("The port received something that is not a JSON-RPC message."));
  }
}
