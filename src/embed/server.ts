import * as z from "zod/mini";
import { deleteSandbox, openSandbox } from "../api/open.js";
import { asyncDispose } from "../async/dispose.js";
import { onAbort } from "../async/signals.js";
import type { Context, Sandbox } from "../protocol/api.js";
import { sandboxNameSchema } from "../protocol/arguments.js";
import { SandboxError } from "../protocol/errors.js";
import type { Exchange } from "../protocol/link.js";
import { validate } from "../protocol/validate.js";
import { requestSchema } from "../remote/messages.js";
import { unpack } from "../remote/stand-ins.js";
import { confinedSettings, type Page, storageName } from "./confine.js";
import { ServedContext } from "./served-context.js";

const argsSchema = z.array(z.unknown()).check(z.maxLength(2));

/** One page's sandbox. The page is not trusted: it reaches the listed methods of the public interface, and no more. */
export class Server {
  readonly #handles = new Map<number, ServedContext>();
  #isOpening = false;
  #opened: Sandbox | undefined;

  constructor(
    private readonly page: Page,
    private readonly sitePackages: string | undefined,
  ) {}

  /** It reaches the sandbox before its first `await`, so calls keep their order. */
  async serve(given: unknown, exchange: Required<Exchange>): Promise<unknown> {
    const request = validate(requestSchema, given, "request");
    const args = "args" in request ? validate(argsSchema, unpack(request.args, exchange.signal), "args") : [];
    const [first, second] = args;
    switch (request.to) {
      case "open":
        return this.#open(first);
      case "delete":
        return deleteSandbox(await storageName(this.page.origin, validate(sandboxNameSchema, first, "name")));
      case "sandbox":
        return invoke(this.#sandbox, request.method, args);
      case "sessions":
        return invoke(this.#sandbox.sessions, request.method, args);
      case "archive":
        return invoke(this.#sandbox.archive, request.method, args);
      case "files":
        return invoke(this.#sandbox.files(request.workspace), request.method, args);
      case "createContext":
        return this.#hold(request.newHandle, first, (options) => this.#sandbox.createContext(options));
      case "getContext":
        return this.#hold(request.newHandle, second, (options) => this.#sandbox.getContext(first as string, options));
      case "fork":
        return this.#hold(request.newHandle, first, (options) => this.#handle(request).context.fork(options));
      case "run":
        return this.#handle(request).run(first, second, exchange);
      case "exec":
        return this.#handle(request).exec(first, second, exchange);
      case "context":
        return invoke(this.#handle(request).context, request.method, args);
      case "contextFiles":
        return invoke(this.#handle(request).context.files, request.method, args);
      case "dispose":
        return this.#handle(request).context[asyncDispose]();
      case "release":
        return void this.#handles.delete(request.handle);
      case "send": {
        const { topic, json, buffers } = request;
        return this.#handle(request).context.send(topic, parseData(json), buffers as Uint8Array[]);
      }
      case "hear": {
        const listener = (...message: unknown[]) => exchange.note(message);
        return untilAborted(exchange.signal, this.#handle(request).context.on(request.topic, listener));
      }
      case "listen":
        return untilAborted(exchange.signal, this.#sandbox.on(request.event as never, exchange.note));
    }
  }

  get #sandbox(): Sandbox {
    if (this.#opened) return this.#opened;
    throw new SandboxError("SANDBOX_CLOSED", "No sandbox is open on this connection");
  }

  async #open(options: unknown): Promise<void> {
    if (this.#isOpening) throw new SandboxError("INVALID_PARAMS", "A connection opens only one sandbox");
    this.#isOpening = true;
    this.#opened = await openSandbox(await confinedSettings(options, this.page, this.sitePackages));
  }

  #handle({ handle }: { handle: number }): ServedContext {
    const served = this.#handles.get(handle);
    if (served) return served;
    throw new SandboxError("CONTEXT_NOT_FOUND", `This connection has no context handle ${handle}`);
  }

  /** Gives the context's id. */
  async #hold(handle: number, options: unknown, make: (options: never) => Promise<Context>): Promise<string> {
    const served = await ServedContext.from(options, make);
    this.#handles.set(handle, served);
    return served.context.id;
  }
}

async function untilAborted(signal: AbortSignal, unsubscribe: () => void): Promise<void> {
  await new Promise<void>((resolve) => onAbort(signal, resolve));
  unsubscribe();
}

function parseData(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    throw new SandboxError("INVALID_PARAMS", "data: expected JSON");
  }
}

function invoke<M extends string>(
  target: Record<M, (...args: never[]) => unknown>,
  method: M,
  args: unknown[],
): unknown {
  return target[method](...(args as never[]));
}
